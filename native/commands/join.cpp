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
#include "study/connection.hpp"
#include "study/files.hpp"
#include "study/site_store.hpp"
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

/// Says each change once, and keeps a line of progress.
class Commentary {
 public:
  Commentary(const federate::Study& study, size_t planned_sums)
      : study_(study), planned_(planned_sums) {}

  /// `cause` is why the last connection could not be made, if it could not.
  void follow(const federate::SiteStatus& status, std::string_view cause) {
    say_if_new(notice_, status.notice);
    if (status.phase >= federate::SitePhase::finished) return;
    say_if_new(message_, cause.empty() ? status.message : text("{} ({})", status.message, cause));
    say_if_new(advice_, status.advice);
    if (status.phase == federate::SitePhase::connecting) return;
    const std::string spending =
        text("; ε spent {:.2f}; {} spare sums left", status.epsilon_spent, status.spares);
    show_progress(text("Round {} of at most {}; {} of {} members online{}", status.round, planned_,
                       status.online.size(), study_.members.size(), study_.budget ? spending : ""));
  }

 private:
  static void say_if_new(std::string& last, const std::string& line) {
    if (std::exchange(last, line) != line && !line.empty()) say(line);
  }

  const federate::Study& study_;
  size_t planned_;
  std::string message_;
  std::string advice_;
  std::string notice_;
};

class Join : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"STUDY", &study_path_, "The study file", "", true},
        {"--key", &key_path_, "Your secret key (default: site.key)", "KEY"},
        {"--data", &data_.paths, "Your labelled table or VCF; a coordinator has none", "DATA"},
        {"-o,--output", &output_, "The model (default: beside the study file)", "MODEL"},
        {"--start", &start_path_, "The model that the study starts from, unless it is bundled",
         "MODEL"},
        {"--accept", &accepted_, "Agree, unattended, to the study with this fingerprint", "PRINT"},
        {"--allow-no-noise", &allow_no_noise_, "Take part although the study adds no noise"},
        {"--protect-rows", &protect_rows_,
         "Let the noise protect singly the rows that name no patient"},
        site_store_.folder_option(),
        {"--sent", &sent_path_, "List everything that this run sent", "TSV"},
        {"--ca", &authorities_, "Trust this authority for the aggregator's certificate", "PEM"},
        threads_option(threads_)};
    for (Option& option : site_store_.limit_options()) all.push_back(std::move(option));
    for (Option& option : data_.row_options()) all.push_back(std::move(option));
    return all;
  }

  void run() override {
    const federate::Study study = open_study(study_path_);
    check_paths();
    const federate::Identity identity = open_key(key_path_);
    const bool has_data = study.members[study.find(identity.public_half())].has_data;
    if (has_data == data_.paths.empty()) {
      throw UsageError("the study lists {} as {}", identity.name,
                       has_data ? "a site with data, so give --data"
                                : "a member without data, so leave out --data");
    }
    site_store_.open(key_path_, identity.public_half());
    StudyStore store(site_store_, study);
    federate::Membership member({.study = study,
                                 .identity = identity,
                                 .ledger = site_store_.ledger(),
                                 .record = store.record(),
                                 .log = &store.log(),
                                 .allow_no_noise = allow_no_noise_,
                                 .protect_rows = protect_rows_,
                                 .read_rows = [&] { return read_site_data(study, data_); },
                                 .start = open_start(start_path_),
                                 .now = time_now(),
                                 .entropy = privacy::system_entropy(),
                                 .parallel = thread_pool(threads_)});
    if (member.needs_consent() || !accepted_.empty()) ask_consent(study, member);
    change_ledger([&](federate::Ledger& ledger) { store.keep({.store = member.agree(ledger)}); });

    federate::StudySite& site = member.site();
    Commentary commentary(study, member.learning().planned_sums());
    const auto report = [&](std::string_view cause) { commentary.follow(site.status(), cause); };
    report("");
    run_site(site, study.aggregator, authorities_,
             {[&](const federate::SiteStep& step) { store.keep(step); }, report});
    change_ledger([&](federate::Ledger& ledger) { member.release_unspent(ledger); });
    if (site.status().round != 0)
      say(text("This site's copy of the log is {}.", store.log().name()));
    finish(member);
  }

 private:
  void check_paths() {
    if (output_.empty()) output_ = beside(study_path_, ".vfmodel");
    std::vector<std::string> inputs = data_.inputs();
    inputs.insert(inputs.end(), {study_path_, key_path_, authorities_, start_path_});
    for (const std::string& path : {output_, sent_path_}) {
      if (path.empty()) continue;
      refuse_to_overwrite(path, inputs);
      const OutputFile writable(path);
    }
    if (!authorities_.empty()) const io::FileSource readable(authorities_);
  }

  void change_ledger(const std::function<void(federate::Ledger&)>& change) const {
    const double before = site_store_.ledger().epsilon();
    const federate::Ledger ledger = site_store_.update_ledger(change);
    if (ledger.epsilon() == before) return;
    say(text("The ledger {} now holds ε = {:.3g} of this site's {}.", site_store_.ledger_path(),
             ledger.epsilon(), ledger.limits.total_epsilon));
  }

  void ask_consent(const federate::Study& study, const federate::Membership& member) const {
    say(federate::consent_text(study));
    if (member.has_data() && member.needs_consent()) say_findings(member.learning());
    if (member.pays_again()) {
      say("This site has agreed to this study before, but its record of what it sent is not here. "
          "Joining again reserves the budget a second time.");
    }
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

  void finish(federate::Membership& member) const {
    const federate::SiteStatus& status = member.site().status();
    if (!sent_path_.empty()) write_file(sent_path_, as_bytes(sent_table(member.site().sent())));
    if (!member.has_result()) {
      if (status.round != 0 && output_ != "-") {
        const std::string path = beside(output_, ".unfinished.vfmodel");
        write_file(path, model::save_model(member.learning().model()));
        say(text("The last good model{} is in {}.",
                 member.learning().usable() ? "" : ", which is not calibrated,", path));
      }
      throw Error("{} {}", status.message, status.advice);
    }
    const Bytes model = model::save_model(member.learning().model());
    write_file(output_, model);
    say(text("{} Wrote model {} to {}.", status.message, model::model_hash(model).substr(0, 16),
             output_));
    if (member.has_data()) say(federate::comparison_text(member.learning().compare()));
  }

  std::string study_path_;
  std::string key_path_ = "site.key";
  std::string output_;
  std::string start_path_;
  std::string accepted_;
  std::string sent_path_;
  std::string authorities_;
  bool allow_no_noise_ = false;
  bool protect_rows_ = false;
  SiteStore site_store_;
  int64_t threads_ = available_cores();
  DataOptions data_;
};

const Listed<Join> listed(100, "join", "Take part in a study, and get its model");

}  // namespace
}  // namespace varfed::native
