#include "learn/network/network_learners.hpp"

#include "base/error.hpp"
#include "learn/network/network_classifier.hpp"
#include "learn/network/network_training.hpp"

namespace varfed::learn {
namespace {

/// The defaults in which the two networks differ, chosen by cross-validation
/// (docs/study-learning.md).
struct Usual {
  double learning_rate;
  double even_batches_rate;  ///< where batch_size is 0, and so batches are larger
  double weight_decay;
};

DescentSettings read_descent(Settings& settings, SumKind sums, const Usual& usual) {
  const bool noised = sums == SumKind::noised;
  DescentSettings read;
  read.epochs = settings.integer("local_epochs", 1, 1, 1000);
  if (!noised) {
    // With one batch size for all, a large site takes more steps and also weighs more in the mean,
    // so it counts twice (Wang et al. 2020). A study's sites therefore take equally many.
    read.batch_size = settings.integer("batch_size", sums == SumKind::local ? 32 : 0, 0, 1 << 16);
    if (read.batch_size == 0) read.batches = settings.integer("batches", 16, 1, 1 << 16);
  }
  const double rate = read.batch_size == 0 ? usual.even_batches_rate : usual.learning_rate;
  read.learning_rate = settings.number("learning_rate", noised ? 10 : rate, 1e-6, 1e3);
  // Clipping shortens the gradients that decay pulls against.
  read.weight_decay = settings.number("weight_decay", usual.weight_decay / (noised ? 10 : 1), 0, 1);
  if (noised) {
    if (read.epochs == 1) return read;
    throw UsageError("noise covers one step for each sum, so with noise local_epochs must be 1");
  }
  read.optimiser = static_cast<Optimiser>(settings.choice("optimiser", 0, {"sgd", "adam"}));
  if (read.optimiser == Optimiser::sgd) read.momentum = settings.number("momentum", 0.9, 0, 0.999);
  return read;
}

NetworkSettings read_network(Settings& settings, SumKind sums, Architecture architecture,
                             const Usual& usual) {
  const bool noised = sums == SumKind::noised;
  NetworkSettings read{std::move(architecture), read_descent(settings, sums, usual)};
  read.strategy = read_strategy(settings, noised                    ? StrategyKind::fedadam
                                          : sums == SumKind::secure ? StrategyKind::fedprox
                                                                    : StrategyKind::fedavg);
  read.descent.proximal = read.strategy.proximal;
  // A round moves the model by the mean of the sites' changes, so a study needs more of them.
  const int32_t rounds = sums == SumKind::local ? 40 : noised ? 100 : 150;
  read.rounds = settings.integer("rounds", rounds, 1, 10'000);
  read.decay = settings.flag("decay", true);
  read.pathogenic_weight = settings.number("pathogenic_weight", 1, 1e-3, 1e3);
  if (noised) {
    read.clip = settings.number("clip", 0.3, 1e-3, 1e3);
  } else {
    read.balanced = settings.flag("balanced", false);
  }
  return read;
}

NetworkSettings read_mlp(Settings& settings, SumKind sums) {
  const Architecture architecture{mlp_head(settings.integer("hidden", 16, 1, most_hidden_units)),
                                  settings.flag("batch_norm", false)};
  if (architecture.batch_norm && sums == SumKind::noised) {
    throw UsageError(
        "batch_norm lets one record change how the others are used, so noise would "
        "not protect it; it needs a study without noise");
  }
  NetworkSettings read = read_network(settings, sums, architecture, {0.01, 0.02, 0.01});
  if (architecture.batch_norm && read.descent.batch_size == 1) {
    throw UsageError("batch_norm needs a batch_size of at least 2");
  }
  return read;
}

NetworkSettings read_forest(Settings& settings, SumKind sums) {
  const int32_t trees = settings.integer("trees", 16, 1, most_neural_trees);
  const int32_t depth = settings.integer("depth", 3, 1, deepest_neural_tree);
  const double feature_rate = settings.number("feature_rate", 1, 0.01, 1);
  return read_network(settings, sums, {forest_head(trees, depth), false, feature_rate},
                      {0.3, 1.5, 0.00003});
}

template <NetworkSettings (*read)(Settings&, SumKind)>
Learner network_learner(std::string_view name, std::string_view summary,
                        decltype(Learner::load) load) {
  return {.name = name,
          .summary = summary,
          .read_settings = [](Settings& settings, SumKind sums) { read(settings, sums); },
          .begin =
              [](Settings& settings, const dataset::Dataset& data, const TrainingContext& context) {
                return begin_network(read(settings, context.sums), data, context);
              },
          .load = load};
}

}  // namespace

Learner mlp_learner() {
  return network_learner<read_mlp>("mlp", "a multilayer perceptron", load_mlp);
}

Learner neural_forest_learner() {
  return network_learner<read_forest>("neural-forest", "a shallow neural decision forest",
                                      load_neural_forest);
}

}  // namespace varfed::learn
