#include "study/site_store.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "base/error.hpp"
#include "federate/journal.hpp"
#include "io/file.hpp"
#include "output_file.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

constexpr size_t largest_ledger = 16 << 20;
/// A study's files are named by eight groups of its fingerprint. What is in them binds all of it.
constexpr size_t name_length = 39;

}  // namespace

federate::Ledger open_ledger(const std::string& path, const federate::PublicIdentity& owner) {
  return federate::read_ledger(as_text(io::read_file(path, largest_ledger)), path, owner);
}

Option SiteStore::folder_option() {
  return {"--state", &folder_, "The folder of this key's ledger (default: beside the key)",
          "FOLDER"};
}

std::vector<Option> SiteStore::limit_options() {
  const auto limit = [](std::string name, auto& target, std::string_view help, double least) {
    return Option{std::move(name),
                  &target,
                  text("{}; the ledger keeps it", help),
                  "N",
                  false,
                  {{least, least < 1 ? 1e6 : federate::most_sites}}};
  };
  return {limit("--least-cohort", least_cohort_, "Refuse sums of fewer sites (3)", 3),
          limit("--largest-epsilon", largest_epsilon_, "Refuse a study with a larger ε (8)", 0.01),
          limit("--total-epsilon", total_epsilon_, "The most ε over all studies (10)", 0.01)};
}

void SiteStore::open(const std::string& key_path, const federate::PublicIdentity& owner) {
  owner_ = owner;
  if (!folder_.empty()) return;
  const fs::path key = fs::is_symlink(key_path) ? fs::canonical(key_path) : fs::path(key_path);
  folder_ = key.parent_path() / text("varfed-site-{}", privacy::to_hex(owner.key).substr(0, 8));
}

void SiteStore::make_folder() const {
  if (fs::is_directory(folder_) || (mkdir(folder_.c_str(), 0700) == 0 && sync_folder_of(folder_)))
    return;
  throw Error("cannot make {} for this site's ledger: {}; --state names another folder", folder_,
              std::generic_category().message(errno));
}

federate::Ledger SiteStore::ledger() const {
  federate::Ledger ledger{owner_.key};
  if (fs::exists(ledger_path())) ledger = open_ledger(ledger_path(), owner_);
  federate::SiteLimits& limits = ledger.limits;
  limits.least_cohort = least_cohort_.value_or(limits.least_cohort);
  limits.largest_epsilon = largest_epsilon_.value_or(limits.largest_epsilon);
  limits.total_epsilon = total_epsilon_.value_or(limits.total_epsilon);
  return ledger;
}

federate::Ledger SiteStore::update_ledger(
    const std::function<void(federate::Ledger&)>& change) const {
  make_folder();
  const JournalFile lock(ledger_path() + ".lock", JournalFile::IfHeld::wait);
  federate::Ledger changed = ledger();
  change(changed);
  write_file(ledger_path(), as_bytes(federate::write_ledger(changed)), OutputFile::Care::secret);
  return changed;
}

std::string SiteStore::path_for(const federate::Study& study, std::string_view ending) const {
  make_folder();
  return text("{}/{}{}", folder_, federate::fingerprint(study.hash).substr(0, name_length), ending);
}

StudyStore::StudyStore(const SiteStore& site, const federate::Study& study)
    : records_(site.path_for(study, ".record")), log_(site.path_for(study, ".vflog")) {
  records_.cut_to(federate::scan_journal(records_, [this](ByteView record, uint64_t /*end*/) {
    record_.assign(record.begin(), record.end());
  }));
  log_.cut_to(federate::scan_journal(log_, [](ByteView /*record*/, uint64_t /*end*/) {}));
}

void StudyStore::keep(const federate::SiteStep& step) {
  if (!step.log.empty()) log_.append(step.log);
  if (!step.store.empty()) records_.append(federate::frame_record(step.store));
}

}  // namespace varfed::native
