// Trains and evaluates 200 trees of depth 6, as peer_trees.py does with LightGBM and XGBoost.
// $VARFED_FEATURES names the table that `varfed features --keep label` makes from the panel.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>

#include "base/format.hpp"
#include "evaluate/metrics.hpp"
#include "io/file.hpp"
#include "io/table.hpp"
#include "learn/learners.hpp"

namespace varfed {
namespace {

struct Panel {
  dataset::Dataset all;
  dataset::Dataset training;  ///< for the AUC: all but every fifth row
  dataset::Dataset test;
};

Panel read_panel(const std::string& path) {
  io::FileSource source(path);
  io::LineReader lines(source);
  io::TableReader table(lines);
  const size_t label = table.require({"label"});
  std::vector<size_t> columns;
  dataset::Dataset all{.schema = {{{}}}};
  for (size_t column = label + 1; column < table.require({"note"}); ++column) {
    columns.push_back(column);
    all.schema.groups[0].columns.push_back({table.names()[column]});
  }
  while (table.next()) {
    for (const size_t column : columns)
      all.values.push_back(static_cast<float>(table.number(column)));
    all.labels.push_back(static_cast<uint8_t>(table.integer(label)));
    all.info.push_back({.identity = all.size()});
  }
  return {all, dataset::rows_where(all, [](size_t row) { return row % 5 != 0; }),
          dataset::rows_where(all, [](size_t row) { return row % 5 == 0; })};
}

/// Null, and the benchmark is skipped, without the table.
const Panel* panel_for(benchmark::State& state) {
  const char* path = std::getenv("VARFED_FEATURES");
  if (path == nullptr) {
    state.SkipWithMessage("VARFED_FEATURES is not set");
    return nullptr;
  }
  static const Panel panel = read_panel(path);
  return &panel;
}

std::unique_ptr<learn::Classifier> train(const dataset::Dataset& data, int64_t bins) {
  return learn::train_classifier(
      {.settings = text(R"({{"trees":200,"depth":6,"bins":{},"learning_rate":0.1,"l2":1,)"
                        R"("least_leaf_weight":1,"row_share":1,"column_share":1}})",
                        bins)},
      data);
}

const learn::Classifier& trained_on(const Panel& panel) {
  static const std::unique_ptr<learn::Classifier> classifier = train(panel.all, 255);
  return *classifier;
}

void trees_train(benchmark::State& state) {
  const Panel* panel = panel_for(state);
  if (panel == nullptr) return;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(train(panel->all, state.range(0)));
  std::vector<float> scores(panel->test.size());
  train(panel->training, state.range(0))->predict(panel->test.matrix(), scores);
  state.counters["auc"] = evaluate::roc_auc(scores, panel->test.labels);
}
BENCHMARK(trees_train)
    ->ArgName("bins")
    ->Arg(32)
    ->Arg(255)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

void trees_predict(benchmark::State& state) {
  const Panel* panel = panel_for(state);
  if (panel == nullptr) return;
  const learn::Classifier& classifier = trained_on(*panel);
  const dataset::MatrixView all = panel->all.matrix();
  const auto batch = static_cast<size_t>(state.range(0));
  std::vector<float> scores(batch);
  for ([[maybe_unused]] auto _ : state) {
    for (size_t first = 0; first < all.rows; first += batch) {
      const size_t count = std::min(batch, all.rows - first);
      classifier.predict({all.row(first).data(), count, all.width}, std::span(scores).first(count));
    }
  }
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(all.rows));
}
BENCHMARK(trees_predict)
    ->ArgName("batch")
    ->Arg(1)
    ->Arg(8)
    ->Arg(64)
    ->Arg(512)
    ->Unit(benchmark::kMillisecond);

void trees_load(benchmark::State& state) {
  const Panel* panel = panel_for(state);
  if (panel == nullptr) return;
  ByteWriter out;
  trained_on(*panel).save(out);
  for ([[maybe_unused]] auto _ : state) {
    ByteReader in(out.bytes(), "the trees");
    benchmark::DoNotOptimize(learn::load_classifier("trees", in, panel->all.schema.width()));
  }
  state.counters["bytes"] = static_cast<double>(out.bytes().size());
}
BENCHMARK(trees_load)->Unit(benchmark::kMicrosecond);

void trees_explain(benchmark::State& state) {
  const Panel* panel = panel_for(state);
  if (panel == nullptr) return;
  features::Schema schema;
  for (const features::Column& column : panel->all.schema.groups[0].columns)
    schema.groups.push_back({.columns = {column}});
  const learn::Classifier& classifier = trained_on(*panel);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(classifier.explain(panel->all.matrix().row(0), schema));
  }
}
BENCHMARK(trees_explain)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace varfed
