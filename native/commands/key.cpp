// `varfed key new`, `varfed key show` and `varfed ledger`.
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "console.hpp"
#include "output_file.hpp"
#include "study/files.hpp"
#include "study/site_store.hpp"

namespace varfed::native {
namespace {

std::string host_name() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

class KeyNew : public Command {
 public:
  std::vector<Option> options() override {
    return {
        {"--name", &name_, "Your institution, as others will see it (default: this host)", "NAME"},
        {"-o,--output", &output_, "The secret key (default: site.key)", "KEY"},
        {"--passphrase", &locked_, "Encrypt it with a passphrase, typed or in VARFED_PASSPHRASE"}};
  }

  void run() override {
    const std::string public_path = beside(output_, ".pub");
    if (output_ == "-" || output_ == public_path) {
      throw UsageError("-o names the secret key's file, such as site.key");
    }
    refuse_existing(output_);
    refuse_existing(public_path);
    const federate::Identity identity =
        federate::new_identity(trim(name_), privacy::system_entropy());
    const std::string passphrase = locked_ ? ask_passphrase(output_, true) : "";
    if (locked_) privacy::check_passphrase(passphrase);
    const std::string line = federate::write_public_key(identity.public_half()) + "\n";
    write_file(output_,
               as_bytes(federate::write_key_file(identity, passphrase, privacy::system_entropy())),
               OutputFile::Care::secret);
    write_file(public_path, as_bytes(line));
    say(text(
        "Wrote the secret key of {} to {}. Keep a copy of it somewhere safe.\n"
        "Send {} to the study's creator. Its fingerprint is {}.",
        identity.name, output_, public_path, federate::fingerprint(identity.public_half().key)));
    print(line);
  }

 private:
  std::string name_ = host_name();
  std::string output_ = "site.key";
  bool locked_ = false;
};

class KeyShow : public Command {
 public:
  std::vector<Option> options() override { return {{"KEY", &path_, "A secret key", "", true}}; }

  void run() override {
    const federate::PublicIdentity owner = open_public_half(path_);
    say(text("Fingerprint: {}", federate::fingerprint(owner.key)));
    print(federate::write_public_key(owner) + "\n");
  }

 private:
  std::string path_;
};

class LedgerCommand : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"--key", &key_path_, "Your secret key (default: site.key)", "KEY"},
        store_.folder_option(),
        {"--withdraw", &withdrawn_, "Leave a study for good, and release what it has not spent",
         "STUDY"},
        {"--restore", &saved_, "Add what a saved copy of this key's ledger holds", "LEDGER"}};
    for (Option& option : store_.limit_options()) all.push_back(std::move(option));
    return all;
  }

  void run() override {
    const federate::PublicIdentity owner = open_public_half(key_path_);
    store_.open(key_path_, owner);
    if (!saved_.empty()) {
      store_.update_ledger(
          [&](federate::Ledger& ledger) { ledger.merge(open_ledger(saved_, owner)); });
    }
    if (!withdrawn_.empty()) {
      const federate::Study study = open_study(withdrawn_);
      const StudyStore locked(store_, study);
      const auto record = federate::read_site_record(locked.record(), study, study.find(owner));
      store_.update_ledger([&](federate::Ledger& ledger) { ledger.close(study, record); });
    }
    if (store_.sets_limits()) store_.update_ledger([](federate::Ledger& /*with_limits*/) {});
    show(store_.ledger());
  }

 private:
  static void show(const federate::Ledger& ledger) {
    std::string table = "agreed\tepsilon\tstate\tpatient_column\tstudy\n";
    for (const auto& [study, name, agreed, rho, unit, closed] : ledger.reservations) {
      table += text(
          "{}\t{}\t{}\t{}\t{}\n", federate::format_time(agreed),
          rho ? text("{:.3g}", privacy::epsilon_for(*rho, federate::ledger_delta)) : "no noise",
          closed ? "spent" : "reserved", unit.patient_column.empty() ? "." : unit.patient_column,
          name);
    }
    print(table);
    const federate::SiteLimits& limits = ledger.limits;
    say(
        text("The ledger holds ε = {:.3g} of {}. Budgets grow more slowly than their sum: two of 3 "
             "make 4.41.\n"
             "A study may have ε up to {}, and no sum of fewer than {} sites.",
             ledger.epsilon(), limits.total_epsilon, limits.largest_epsilon, limits.least_cohort));
  }

  std::string key_path_ = "site.key";
  std::string withdrawn_;
  std::string saved_;
  SiteStore store_;
};

const Listed<LedgerCommand> ledger(72, "ledger", "Show or change a key's privacy ledger");
const Listed<KeyNew> key_new(70, "key new", "Make this institution's key for studies");
const Listed<KeyShow> key_show(71, "key show", "Print a key's public half");

}  // namespace
}  // namespace varfed::native
