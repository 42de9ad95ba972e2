// Training the two networks on generated rows. peer_networks.py does the same work in PyTorch.
#include <benchmark/benchmark.h>

#include "base/random.hpp"
#include "learn/learners.hpp"

namespace varfed {
namespace {

constexpr size_t rows = 16'384;
constexpr size_t width = 60;
constexpr size_t epochs = 10;

dataset::Dataset generated() {
  dataset::Dataset data{.schema = {{{.name = "generated", .columns = {width, {"x", -1, 1}}}}}};
  Random random(1);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < width; ++column) {
      data.values.push_back(static_cast<float>(2 * random.uniform() - 1));
    }
    const float* values = &data.values[row * width];
    data.labels.push_back(values[0] + values[1] * values[2] + random.uniform() > 0.5 ? 1 : 0);
  }
  data.info.resize(rows);
  return data;
}

/// All of training, from unscaled rows to a classifier.
void train_network(benchmark::State& state, const char* learner, const std::string& shape) {
  const dataset::Dataset data = generated();
  const learn::Recipe recipe{learner, "{" + shape + R"(, "batch_size": 32, "learning_rate": 0.01,
    "weight_decay": 0.0001, "rounds": 1, "local_epochs": )" +
                                          std::to_string(epochs) + "}"};
  while (state.KeepRunning()) benchmark::DoNotOptimize(learn::train_classifier(recipe, data));
  state.SetItemsProcessed(state.iterations() * rows * epochs);
}

BENCHMARK_CAPTURE(train_network, mlp, "mlp", R"("hidden": 9)")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(train_network, neural_forest, "neural-forest",
                  R"("trees": 16, "depth": 3, "feature_rate": 0.5)")
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace varfed
