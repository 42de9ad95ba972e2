#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "data_options.hpp"
#include "evaluate/data_checks.hpp"
#include "federate/simulation.hpp"
#include "learning_options.hpp"
#include "output_file.hpp"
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
    federate::LearningPlan plan{
        federate::terms_of(learning_.choice(), !no_noise_), {}, static_cast<uint64_t>(seed_)};
    refuse_to_overwrite(output_, data_.inputs());
    OutputFile output(output_);

    std::vector<federate::SimulatedSite> sites = read_sites(plan);
    std::vector<std::string> names;
    names.reserve(sites.size());
    for (const federate::SimulatedSite& site : sites) names.push_back(site.name);
    const federate::SimulationOptions simulation{
        {epsilon_.value_or(privacy::Budget{}.epsilon), delta_.value_or(privacy::Budget{}.delta)},
        static_cast<size_t>(colluders_),
        thread_pool(threads_),
        [](const learn::Sum&, size_t made, size_t planned) {
          show_progress(text("sum {} of at most {}", made, planned));
        }};
    const auto members = federate::simulate(plan, std::move(sites), simulation);

    model::Model model = members.front()->model();
    model.description += ", in a simulation that protects nobody";
    const Bytes file = model::save_model(model);
    output.write(file);
    report(members, names, simulation);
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

  /// Adds to the plan each class that the sites' rows together could train.
  std::vector<federate::SimulatedSite> read_sites(federate::LearningPlan& plan) {
    data_.filters.seed = plan.seed;
    data_.labelled.noised = plan.terms.noised;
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
      plan.classes.push_back({data.variant_class, data.schema});
      usable.push_back(std::move(data));
    }
    if (usable.empty()) throw Error("the sites have too few labelled rows to train on");
    return federate::sites_of(usable);
  }

  void report(const std::vector<std::unique_ptr<federate::StudyLearning>>& members,
              const std::vector<std::string>& names,
              const federate::SimulationOptions& simulation) const {
    const federate::StudyLearning& first = *members.front();
    say(text("{} sites made {} sums {}", members.size(), first.sums_absorbed(),
             no_noise_ ? "without noise"
                       : text("with noise for ε = {} and δ = {}", simulation.budget.epsilon,
                              simulation.budget.delta)));
    for (const auto& [variant_class, auc] : first.held_out_aucs()) {
      say(text("held-out AUC over all sites, {}: {:.3f}", name_of(variant_class), auc));
    }
    if (!compare_) return;
    std::vector<std::string> tables(members.size());
    simulation.parallel(members.size(), [&](size_t site) {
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
