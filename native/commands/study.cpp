// `varfed study new` and `varfed study check`.
#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "federate/membership.hpp"
#include "io/file.hpp"
#include "learning_options.hpp"
#include "output_file.hpp"
#include "pack/pack.hpp"
#include "study/files.hpp"
#include "study/first_release.hpp"
#include "study/site_store.hpp"

namespace varfed::native {
namespace {

constexpr double milliseconds_a_day = 86'400'000;

/// A .pub file, or the line that is in one.
federate::PublicIdentity open_public_key(const std::string& given) {
  if (trim(given).starts_with("varfed-key-1:"))
    return federate::read_public_key(given, quote(given));
  return federate::read_public_key(as_text(io::read_file(given, federate::largest_key_file)),
                                   given);
}

class StudyNew : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"MEMBER", &members_, "The public key (.pub) of each other site with data"},
        {"--key", &key_path_, "Your secret key, which signs the study (default: site.key)", "KEY"},
        store_.folder_option(),
        {"--coordinator", &coordinators_, "A member without data, who may be you", "PUB"},
        {"--aggregator", &terms_.aggregator, "Its address (default: " + terms_.aggregator + ")",
         "URL"},
        {"--pack", &packs_, "The pack that sites make features with; one for each build", "PACK"},
        {"--data", &data_.paths, "Labelled data that shows the classes and features to use",
         "DATA"},
        {"--name", &terms_.name, "What members will see (default: the file's name)", "NAME"},
        {"-o,--output", &output_, "The study file (default: study.json)", "STUDY"},
        {"--epsilon", &epsilon_, "The privacy budget (default: 3)", "E", false, {{0.01, 1000}}},
        {"--delta", &delta_, "The budget's δ (default: 1e-6)", "D", false, {{1e-30, 1e-3}}},
        {"--no-noise", &no_noise_, "Let members see exact sums, which can expose a patient"},
        {"--colluders", &colluders_, "How many may collude (default: 1)", "C", false, {{1, 98}}},
        {"--days", &days_, "Until the deadline (default: 30)", "DAYS", false, {{1e-6, 3650}}}};
    for (const auto& more : {learning_.options(), data_.row_options(), data_.feature_options()}) {
      std::ranges::copy_if(more, std::back_inserter(all),
                           [](const Option& option) { return option.names != "--pack"; });
    }
    return all;
  }

  void run() override {
    if (members_.empty())
      throw UsageError("name the other members' public keys, such as b.pub c.pub");
    if (packs_.empty() && data_.paths.empty()) {
      throw UsageError("say what to train on, with --pack or with --data for a feature table");
    }
    if (no_noise_ && (epsilon_ || delta_))
      throw UsageError("--no-noise takes no --epsilon or --delta");
    refuse_existing(output_);
    federate::parse_address(terms_.aggregator);
    const federate::LearningChoice choice = learning_.choice();
    federate::terms_of(choice,
                       !no_noise_);  // A mistake should show before the passphrase is asked for.
    terms_.budget = {epsilon_.value_or(privacy::Budget{}.epsilon),
                     delta_.value_or(privacy::Budget{}.delta)};
    if (no_noise_) terms_.budget.reset();
    terms_.colluders = static_cast<size_t>(colluders_);
    terms_.deadline = time_now() + static_cast<federate::Time>(days_ * milliseconds_a_day);
    if (terms_.name.empty()) terms_.name = std::filesystem::path(output_).stem();
    choose_members();
    const federate::Identity creator = open_key(key_path_);
    choose_learning(choice);

    const std::string file =
        federate::create_study(terms_, creator, privacy::system_entropy(), choice.start_model);
    const federate::Study study = federate::read_study(file, output_);
    store_.open(key_path_, creator.public_half());
    if (study.members[study.creator].has_data) store_.ledger().check_room(study);
    say(federate::consent_text(study));
    write_file(output_, as_bytes(file));
    say(text("Wrote {}. Send it to every member, and to whoever runs the aggregator.", output_));
  }

 private:
  void choose_members() {
    for (const std::string& given : coordinators_)
      terms_.members.push_back({open_public_key(given), false});
    const auto coordinators = terms_.members;
    for (const std::string& given : members_) {
      const federate::PublicIdentity owner = open_public_key(given);
      // So that *.pub may name a coordinator too.
      if (std::ranges::count(coordinators, owner.key, &federate::StudyMember::key) == 0) {
        terms_.members.push_back({owner});
      }
    }
  }

  void choose_learning(const federate::LearningChoice& choice) {
    std::vector<pack::Pack> packs;
    for (const std::string& path : packs_) packs.push_back(pack::open_pack(path));
    if (!packs_.empty()) data_.pack_path = packs_.front();
    federate::ExampleRows example;
    if (!data_.paths.empty()) example = [this] { return data_.read().datasets; };
    federate::set_learning(
        terms_, federate::plan_learning(choice, !no_noise_, packs, data_.parsed(), example), packs);
  }

  federate::StudyTerms terms_{.aggregator = "ws://127.0.0.1:8470"};
  std::vector<std::string> members_;
  std::vector<std::string> coordinators_;
  std::vector<std::string> packs_;
  std::string key_path_ = "site.key";
  std::string output_ = "study.json";
  std::optional<double> epsilon_;
  std::optional<double> delta_;
  bool no_noise_ = false;
  int64_t colluders_ = 1;
  double days_ = 30;
  SiteStore store_;
  LearningOptions learning_;
  DataOptions data_;
};

class StudyCheck : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = {
        {"STUDY", &study_path_, "The study file (default: study.json)"},
        {"--key", &key_path_, "Check that this key is a member's", "KEY"},
        {"--data", &data_.paths, "Check that this data fits the study", "DATA"},
        {"--start", &start_path_, "The model that the study starts from, unless it is bundled",
         "MODEL"},
        {"--log", &log_path_, "Audit the aggregator's log; needs --key", "LOG"},
        {"-o,--output", &output_, "Write the model that the log gives", "MODEL"}};
    for (Option& option : data_.row_options()) all.push_back(std::move(option));
    return all;
  }

  void run() override {
    if (!log_path_.empty() && key_path_.empty()) throw UsageError("--log needs a member's --key");
    if (!output_.empty() && log_path_.empty()) throw UsageError("-o needs --log");
    refuse_to_overwrite(output_, {study_path_, key_path_, log_path_, start_path_});
    const federate::Study study = open_study(study_path_);
    if (output_ != "-") print(federate::consent_text(study));
    if (!data_.paths.empty()) {
      const federate::StudyLearning fits(federate::learning_plan(study, open_start(start_path_)),
                                         read_site_data(study, data_).datasets);
      say_findings(fits);
      say("The data fits the study.");
    }
    if (key_path_.empty()) return;
    const federate::Identity member = open_key(key_path_);
    study.open_key(member);
    say(text("{} is a member, and can open the study's key.", member.name));
    if (!log_path_.empty()) audit(study, member);
  }

 private:
  void audit(const federate::Study& study, const federate::Identity& member) const {
    federate::StudyLearning learning(
        with_start_of_first_release(federate::learning_plan(study, open_start(start_path_))), {});
    federate::Replay replay(study, member, federate::site_learning(learning));
    replay.apply_all(io::FileRangeSource(log_path_));
    if (!replay.ended()) {
      throw Error("{} is sound for {} rounds, but lacks the study's signed end", log_path_,
                  replay.head().rounds);
    }
    Bytes model;
    try {
      model = model::save_model(learning.model());
    } catch (const Error& lacking_start) {
      throw Error("the log is sound, but {}", lacking_start.what());
    }
    say(text("The log is sound: {} rounds, which give model {}.", replay.head().rounds,
             model::model_hash(model).substr(0, 16)));
    if (!output_.empty()) write_file(output_, model);
  }

  std::string study_path_ = "study.json";
  std::string key_path_;
  std::string log_path_;
  std::string start_path_;
  std::string output_;
  DataOptions data_;
};

const Listed<StudyNew> study_new(80, "study new", "Write and sign a study file");
const Listed<StudyCheck> study_check(81, "study check", "Show a study's terms, or audit its log");

}  // namespace
}  // namespace varfed::native
