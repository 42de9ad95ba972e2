// Experiment files, and the results that their shards and interrupted runs leave.
#include "research/federated/parts.hpp"
#include "research/framework/experiment.hpp"
#include "support/generated_rows.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

/// Generated rows of three sites and four chromosomes, whatever files the entry names.
dataset::Labelled generated_entry(research::Spec& /*entry*/,
                                  const std::vector<dataset::ClassSchema>& /*schemas*/) {
  constexpr size_t count = 240;
  dataset::Labelled labelled{.datasets = {testing::generated_rows(count, 1)}};
  for (dataset::RowInfo& info : labelled.datasets[0].info) {
    info.site = text("site {}", info.input_row % 3);
    info.contig = text("{}", 1 + info.input_row % 4);
  }
  labelled.rows.resize(count);
  return labelled;
}

void run_experiments(std::string_view input) {
  if (take_kind(input) == "tasks") {
    const research::Journal journal = research::load_journal(as_bytes(input), "tasks");
    const research::Journal copy = research::load_journal(
        research::save_journal(journal.fingerprint, journal.results), "copy");
    require(copy.whole && copy.results == journal.results, "results that were read are kept");
    return;
  }
  const research::Experiment experiment(research::parse_spec(input, "experiment"),
                                        research::all_part_kinds(), generated_entry);
  require(experiment.task_count() > 0, "an experiment that is accepted has work to do");
}

std::vector<std::string> experiment_seeds() {
  std::vector<std::string> seeds{"tasks\n" +
                                 to_string(research::save_journal(
                                     7, {{0, research::pack_items<double>({0.5})}, {3, Bytes{}}}))};
  for (
      const char* part : {
          R"("kind": "sites", "folds": "chromosomes", "balanced": true, "alone": {"depth": 2})",
          R"("kind": "sites-left-out", "later": 0.2, "random_folds": 2, "least_site_rows": 9)",
          R"("kind": "similarity", "tests": "rows", "learning": {"learner": "mlp"})",
          R"("kind": "random-splits", "splits": 2, "seeds": 1, "largest_apart": true)",
          R"("kind": "noise", "epsilons": [1, 3], "noised": {"settings": {"trees": 2}})",
          R"("kind": "federated-grid", "folds": 2, "grids": {"learner": "trees", "depth": [2, 3]})",
          R"("kind": "groups-alone", "groups": ["smooth", "c*"], "repeats": 2, "balanced": 50)",
          R"("kind": "learners", "learners": [{"learner": "svm"}, {"learner": "naive-bayes"}])",
          R"("kind": "forward-selection", "steps": 2, "folds": 2)",
          R"("kind": "search", "grid": {"depth": [2, 3]}, "one_of": ["smooth", "noise"])",
          R"("kind": "tools", "folds": 2, "settings": {"trees": 2})",
      }) {
    seeds.push_back(text(R"(file
      {{"version": 1, "data": {{"rows": {{}}}}, "shared": {{"all": {{"data": "rows"}}}},
        "parts": [{{"use": "all", {}}}]}})",
                         part));
  }
  return seeds;
}

}  // namespace

const Target experiments{"experiments", run_experiments, experiment_seeds};

}  // namespace varfed::fuzz
