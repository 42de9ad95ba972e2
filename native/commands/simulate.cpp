#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "data_options.hpp"
#include "evaluate/data_checks.hpp"
#include "federate/simulation.hpp"
#include "federate/study.hpp"
#include "learning_options.hpp"
#include "output_file.hpp"
#include "pack/pack.hpp"
#include "research/runner.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

class Simulate : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = study_options();
    all.push_back(
        {"-o,--output", &output_, "The model to write, or an experiment's report", "OUT", true});
    all.push_back(threads_option(threads_));
    for (Option& option : experiment_.options()) all.push_back(std::move(option));
    return all;
  }

  void run() override {
    if (experiment_.chosen(study_options(), Simulate().study_options())) {
      experiment_.run(output_, threads_);
      return;
    }
    if (data_.paths.empty()) throw UsageError("give DATA, or --experiment");
    if (data_.labelled.site_column.empty()) throw UsageError("--site-column is required");
    if (no_noise_ && (epsilon_ || delta_))
      throw UsageError("--no-noise takes no --epsilon or --delta");
    const federate::LearningChoice choice = learning_.choice();
    federate::terms_of(choice, !no_noise_);  // A mistake should show before the data is read.
    std::vector<std::string> inputs = data_.inputs();
    if (choice.start_model) inputs.push_back(choice.start);
    refuse_to_overwrite(output_, inputs);
    OutputFile output(output_);

    std::vector<dataset::Dataset> rows;
    const federate::LearningPlan plan = make_plan(choice, rows);
    std::vector<federate::SimulatedSite> sites = largest_sites(rows);
    std::vector<std::string> names;
    for (const federate::SimulatedSite& site : sites) names.push_back(site.name);
    const auto watch = [](const learn::Sum&, size_t made, size_t planned) {
      show_progress(text("sum {} of at most {}", made, planned));
    };
    const auto members = federate::simulate(plan, std::move(sites), {thread_pool(threads_), watch});

    const Bytes file = model::save_model(members.front()->model());
    output.write(file);
    report(members, names, plan.budget);
    output.commit();
    say(text("wrote model {}", model::model_hash(file).substr(0, 16)));
  }

 private:
  std::vector<Option> study_options() {
    std::vector<Option> all = {
        {"DATA", &data_.paths, "Labelled tables or VCFs that name each row's site"},
        {"--epsilon", &epsilon_, "The privacy budget; 3 unless given", "E", false, {{0.01, 1000}}},
        {"--delta", &delta_, "The budget's δ; 0.000001 unless given", "D", false, {{1e-15, 0.01}}},
        {"--no-noise", &no_noise_, "Make exact sums"},
        {"--colluders",
         &colluders_,
         "How many members may collude; 1 unless given",
         "C",
         false,
         {{1, 98}}},
        {"--compare", &compare_, "Show each site's own model beside the shared and bundled ones"},
        {"--seed", &seed_, "For the noise and all else that is drawn", "N", false, {{0, 1e15}}}};
    for (const auto& more : {learning_.options(), data_.row_options(), data_.filter_options(),
                             data_.feature_options()}) {
      all.insert(all.end(), more.begin(), more.end());
    }
    return all;
  }

  /// Also reads the `rows` that the plan is for.
  federate::LearningPlan make_plan(const federate::LearningChoice& choice,
                                   std::vector<dataset::Dataset>& rows) {
    data_.filters.seed = static_cast<uint64_t>(seed_);
    data_.labelled.noised = !no_noise_;
    std::vector<pack::Pack> packs;
    if (!data_.pack_path.empty()) packs.push_back(pack::open_pack(data_.pack_path));
    federate::LearningPlan plan = federate::plan_learning(choice, !no_noise_, packs, data_.parsed(),
                                                          [&] { return rows = trainable_rows(); });
    if (plan.terms.is_correction()) {
      data_.labelled.schemas = plan.classes;
      data_.classes = {"coding"};
      rows = data_.read().datasets;
    }
    plan.seed = data_.filters.seed;
    plan.budget = {epsilon_.value_or(plan.budget.epsilon), delta_.value_or(plan.budget.delta)};
    plan.colluders = static_cast<size_t>(colluders_);
    return plan;
  }

  /// Each class that the sites' rows together could train from scratch.
  std::vector<dataset::Dataset> trainable_rows() const {
    std::vector<dataset::Dataset> usable;
    for (const dataset::Dataset& all : data_.read().datasets) {
      dataset::Dataset data =
          dataset::rows_where(all, [&](uint32_t row) { return !all.info[row].site.empty(); });
      const std::string_view name = name_of(data.variant_class);
      if (data.size() < all.size()) {
        say(text("left out {} {} rows that name no site", all.size() - data.size(), name));
      }
      if (const auto reason = evaluate::reason_not_to_train(data)) {
        say(text("warning: {} variants are left out: {}", name, *reason));
        continue;
      }
      for (const std::string& leak : evaluate::label_leaks(data)) say("warning: " + leak);

      usable.push_back(std::move(data));
    }
    if (usable.empty()) throw Error("the sites have too few labelled rows to train on");
    return usable;
  }

  /// As many as a study may have, in the order of their names.
  static std::vector<federate::SimulatedSite> largest_sites(
      const std::vector<dataset::Dataset>& rows) {
    std::vector<federate::SimulatedSite> sites = federate::sites_of(rows);
    if (sites.size() <= federate::most_sites) return sites;
    say(text("the data names {} sites, so the largest {} take part", sites.size(),
             federate::most_sites));
    std::ranges::stable_sort(sites, std::greater(), &federate::SimulatedSite::rows);
    sites.resize(federate::most_sites);
    std::ranges::sort(sites, {}, &federate::SimulatedSite::name);
    return sites;
  }

  void report(const std::vector<std::unique_ptr<federate::StudyLearning>>& members,
              const std::vector<std::string>& names, const privacy::Budget& budget) const {
    const federate::StudyLearning& first = *members.front();
    say(text("{} sites made {} sums {}", members.size(), first.sums_absorbed(),
             no_noise_ ? "without noise"
                       : text("with noise for ε = {} and δ = {}", budget.epsilon, budget.delta)));
    for (const federate::SiteComparison& each : first.compare(false)) {
      if (each.all_sites)
        say(text("held-out AUC over all sites, {}: {:.3f}", name_of(each.variant_class),
                 *each.all_sites));
      if (!each.held_out && !compare_) say(each.advice);
    }
    if (!compare_) return;
    std::vector<std::string> tables(members.size());
    thread_pool(threads_)(members.size(), [&](size_t site) {
      tables[site] = text("{}\n{}\n\n", quote(names[site]),
                          federate::comparison_text(members[site]->compare()));
    });
    (output_ == "-" ? say : print)(join(tables, ""));
  }

  DataOptions data_;
  LearningOptions learning_;
  ExperimentRunner experiment_;
  std::optional<double> epsilon_;
  std::optional<double> delta_;
  bool no_noise_ = false;
  bool compare_ = false;
  int64_t colluders_ = 1;
  int64_t seed_ = 1;
  int64_t threads_ = available_cores();
  std::string output_;
};

const Listed<Simulate> simulate_command(32, "simulate",
                                        "Rehearse a study on one machine, or run an experiment");

}  // namespace
}  // namespace varfed::native
