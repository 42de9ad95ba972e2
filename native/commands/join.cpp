// `varfed join`.
#include <algorithm>
#include <iostream>
#include <utility>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "federate/membership.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
#include "study/attend.hpp"
#include "study/files.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

std::string sent_table(const std::vector<federate::Sent>& sent) {
  std::string table = "time\tround\tattempt\tbytes\twhat\n";
  for (const auto& [time, what, round, attempt, bytes] : sent) {
    table +=
        text("{}\t{}\t{}\t{}\t{}\n", federate::format_time(time), round + 1, attempt, bytes, what);
  }
  return table;
}

class Join : public Command {
 public:
  std::vector<Option> options() override {
    const auto limit = [](std::string name, auto& target, std::string_view help, double least) {
      return Option{std::move(name),
                    &target,
                    text("{}; the ledger keeps it", help),
                    "N",
                    false,
                    {{least, least < 1 ? 1e6 : federate::most_sites}}};
    };
    std::vector<Option> all = {
        {"STUDY", &study_path_, "The study file", "", true},
        {"--key", &key_path_, "Your secret key (default: site.key)", "KEY"},
        {"--data", &data_.paths, "Your labelled table or VCF; a coordinator has none", "DATA"},
        {"-o,--output", &output_, "The model (default: beside the study file)", "MODEL"},
        {"--accept", &accepted_, "Agree, unattended, to the study with this fingerprint", "PRINT"},
        {"--allow-no-noise", &allow_no_noise_, "Take part although the study adds no noise"},
        limit("--least-cohort", least_cohort_, "Refuse sums of fewer sites (3)", 3),
        limit("--largest-epsilon", largest_epsilon_, "Refuse a study with a larger ε (8)", 0.01),
        limit("--total-epsilon", total_epsilon_, "The most ε over all studies (10)", 0.01),
        {"--state", &state_, "The folder of this key's ledger (default: beside the key)", "FOLDER"},
        {"--sent", &sent_path_, "List everything that this run sent", "TSV"},
        {"--ca", &authorities_, "Trust this authority for the aggregator's certificate", "PEM"},
        threads_option(threads_)};
    for (Option& option : data_.row_options()) all.push_back(std::move(option));
    return all;
  }

  void run() override {
    const federate::Study study = open_study(study_path_);
    federate::check_version(study);
    check_paths();
    const federate::Identity identity = open_key(key_path_);
    const bool has_data = study.members[study.find(identity.public_half())].has_data;
    if (has_data == data_.paths.empty()) {
      throw UsageError("the study lists {} as {}", identity.name,
                       has_data ? "a site with data, so give --data"
                                : "a member without data, so leave out --data");
    }
    SiteStore store(
        state_.empty() ? SiteStore::usual_folder(key_path_, identity.public_half()) : state_,
        study);
    // Everything that could fail is tried before the budget is reserved for good.
    federate::Ledger ledger = store.ledger();
    const bool agreed_before = ledger.holds(study);
    if (has_data) reserve(ledger, study);
    federate::Membership member(
        study, identity, ledger,
        has_data ? read_site_data(study, data_) : std::vector<dataset::Dataset>(), store.stored(),
        privacy::system_entropy(), thread_pool(threads_));
    if (!agreed_before || !accepted_.empty()) ask_consent(study);
    if (has_data) store.update_ledger([&](federate::Ledger& stored) { reserve(stored, study); });
    if (has_data && study.budget) {
      say(text("With this study, the ledger {} holds ε = {:.3g} of this site's {}.",
               store.ledger_path(), ledger.epsilon(), ledger.limits.total_epsilon));
    }
    attend(member.site, study, member.learning.planned_sums(), store, authorities_);
    finish(member, has_data);
  }

 private:
  void check_paths() {
    if (output_.empty()) output_ = beside(study_path_, ".vfmodel");
    std::vector<std::string> inputs = data_.inputs();
    inputs.insert(inputs.end(), {study_path_, key_path_, authorities_});
    for (const std::string& path : {output_, sent_path_}) {
      if (path.empty()) continue;
      refuse_to_overwrite(path, inputs);
      const OutputFile writable(path);
    }
    if (!authorities_.empty()) const io::FileSource readable(authorities_);
  }

  void reserve(federate::Ledger& ledger, const federate::Study& study) const {
    federate::SiteLimits& limits = ledger.limits;
    limits.least_cohort = least_cohort_.value_or(limits.least_cohort);
    limits.largest_epsilon = largest_epsilon_.value_or(limits.largest_epsilon);
    limits.total_epsilon = total_epsilon_.value_or(limits.total_epsilon);
    if (!study.budget && !allow_no_noise_ && !ledger.limits_for(study).allow_no_noise) {
      throw Error(
          "this study adds no noise, so its sums can expose a patient; read `varfed study check`, "
          "and give --allow-no-noise to take part all the same");
    }
    ledger.reserve(study, time_now(), allow_no_noise_);
  }

  void ask_consent(const federate::Study& study) const {
    say(federate::consent_text(study));
    if (!accepted_.empty()) {
      if (federate::is_fingerprint_of(accepted_, study.hash)) return;
      throw Error("--accept: {} is not this study's fingerprint; nothing was sent",
                  quote(accepted_));
    }
    say("Take part on these terms? Type yes or no:");
    std::string answer;
    if (!std::getline(std::cin, answer)) {
      throw Error("no answer, so nothing was sent; to agree unattended, give --accept {}",
                  federate::fingerprint(study.hash));
    }
    answer = to_lower(trim(answer));
    if (answer != "yes" && answer != "y") throw Error("you did not agree, so nothing was sent");
  }

  void finish(const federate::Membership& member, bool has_data) const {
    const federate::SiteStatus& status = member.site.status();
    if (!sent_path_.empty()) write_file(sent_path_, as_bytes(sent_table(member.site.sent())));
    if (status.phase == federate::SitePhase::stopped) {
      if (status.round != 0 && output_ != "-") {
        const std::string path = beside(output_, ".unfinished.vfmodel");
        write_file(path, model::save_model(member.learning.model()));
        say(text("The last good model, which is not calibrated, is in {}.", path));
      }
      throw Error("{}", status.message);
    }
    const Bytes model = model::save_model(member.learning.model());
    write_file(output_, model);
    say(text("{} Wrote model {} to {}.", status.message, model::model_hash(model).substr(0, 16),
             output_));
    if (has_data) say(federate::comparison_text(member.learning.compare()));
  }

  std::string study_path_;
  std::string key_path_ = "site.key";
  std::string output_;
  std::string accepted_;
  std::string state_;
  std::string sent_path_;
  std::string authorities_;
  bool allow_no_noise_ = false;
  std::optional<int64_t> least_cohort_;
  std::optional<double> largest_epsilon_;
  std::optional<double> total_epsilon_;
  int64_t threads_ = available_cores();
  DataOptions data_;
};

const Listed<Join> listed(100, "join", "Take part in a study, and get its model");

}  // namespace
}  // namespace varfed::native
