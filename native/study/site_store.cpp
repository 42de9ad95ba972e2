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

fs::path made(const std::string& folder) {
  if (!fs::is_directory(folder) && (mkdir(folder.c_str(), 0700) != 0 || !sync_folder_of(folder))) {
    throw Error("cannot make {} for this site's ledger: {}; --state names another folder", folder,
                std::generic_category().message(errno));
  }
  return folder;
}

}  // namespace

std::string SiteStore::usual_folder(const std::string& key_path,
                                    const federate::PublicIdentity& owner) {
  const fs::path key = fs::is_symlink(key_path) ? fs::canonical(key_path) : fs::path(key_path);
  return key.parent_path() / text("varfed-site-{}", privacy::to_hex(owner.key).substr(0, 8));
}

SiteStore::SiteStore(const std::string& folder, const federate::Study& study)
    : ledger_path_(made(folder) / "ledger.json"),
      records_(fs::path(folder) /
               text("{}.record", federate::fingerprint(study.hash).substr(0, name_length))) {
  records_.cut_to(federate::scan_journal(records_, [this](ByteView record, uint64_t /*end*/) {
    stored_.assign(record.begin(), record.end());
  }));
}

federate::Ledger SiteStore::ledger() const {
  if (!fs::exists(ledger_path_)) return {};
  return federate::read_ledger(as_text(io::read_file(ledger_path_, largest_ledger)), ledger_path_);
}

federate::Ledger SiteStore::update_ledger(
    const std::function<void(federate::Ledger&)>& change) const {
  const JournalFile lock(ledger_path_ + ".lock", JournalFile::IfHeld::wait);
  federate::Ledger changed = ledger();
  change(changed);
  write_file(ledger_path_, as_bytes(federate::write_ledger(changed)), OutputFile::Care::secret);
  return changed;
}

void SiteStore::store(ByteView record) { records_.append(federate::frame_record(record)); }

}  // namespace varfed::native
