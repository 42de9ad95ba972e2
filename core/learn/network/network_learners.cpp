#include "learn/network/network_learners.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "learn/learners.hpp"
#include "learn/network/descent.hpp"
#include "learn/network/network_classifier.hpp"
#include "learn/network/scaling.hpp"
#include "learn/network/strategy.hpp"

namespace varfed::learn {
namespace {

struct NetworkSettings {
  Architecture architecture;
  DescentSettings descent;
  StrategySettings strategy;
  size_t rounds = 0;
  bool decay = false;     ///< shortens the shared model's steps, in a straight line towards zero
  bool balanced = false;  ///< weighs the classes equally, by their counts over all sites
  float pathogenic_weight = 1;
  float clip = 0;  ///< under noise, the longest gradient that a patient can add
};

constexpr double census_budget = 0.05;

// Without noise a site sends its count of rows, then values × rows in fixed point. A hundred sites
// at the largest entry still add up to less than 2^60.
constexpr double fixed_scale = 0x1p24;
constexpr int64_t largest_entry = int64_t{1} << 53;

[[noreturn]] void diverged(std::string_view where) {
  throw Divergence(
      "training has diverged {}: a weight is out of range or not a number. The last good "
      "model is kept; try a lower learning_rate or server_rate",
      where);
}

void encode_weighted(std::span<const double> values, size_t rows, std::span<int64_t> vector) {
  vector[0] = static_cast<int64_t>(rows);
  for (size_t at = 0; at < values.size(); ++at) {
    const double entry = std::nearbyint(values[at] * fixed_scale * rows);
    if (!(std::abs(entry) <= largest_entry)) diverged("at this site");
    vector[at + 1] = static_cast<int64_t>(entry);
  }
}

std::vector<double> weighted_mean(const Sum& sum) {
  const double rows = static_cast<double>(std::max<int64_t>(sum.values[0], 1));
  std::vector<double> mean(sum.values.begin() + 1, sum.values.end());
  for (double& value : mean) value /= fixed_scale * rows;
  return mean;
}

class NetworkTraining : public Training {
 public:
  NetworkTraining(NetworkSettings settings, const dataset::Dataset& data,
                  const TrainingContext& context)
      : settings_(std::move(settings)),
        data_(data),
        seed_(context.seed),
        noised_(context.sums == SumKind::noised),
        network_(settings_.architecture, census_.scaling.inputs(), seed_),
        strategy_(settings_.strategy, 0),
        parameters_(network_.initial_parameters()) {
    if (noised_) units_ = dataset::privacy_units(data);
  }

  bool done() const override { return sums_ == planned_sums(); }

  size_t planned_sums() const override {
    return 1 + settings_.rounds + (settings_.architecture.batch_norm ? 1 : 0);
  }

  uint64_t planned_values() const override {
    const Network widest(settings_.architecture, 2 * data_.schema.width() + 1, seed_);
    return census_shape(data_.schema, noised_).length +
           uint64_t{planned_sums() - 1} * std::max(widest.shared().size() + 1, norm_length());
  }

  SumShape next_sum() const override {
    if (sums_ == 0) {
      SumShape shape = census_shape(data_.schema, noised_);
      shape.budget_share = census_budget;
      return shape;
    }
    const double share = (1 - census_budget) / (planned_sums() - 1);
    const size_t shared = network_.shared().size();
    if (!noised_) return {rounds_remain() ? shared + 1 : norm_length(), largest_entry, 0, share};
    return {shared, most_network_rows * static_cast<int64_t>(network_sensitivity),
            network_sensitivity, share};
  }

  void contribute(std::span<int64_t> vector) override {
    if (sums_ == 0) {
      contribute_census(data_, noised_, vector);
    } else if (noised_) {
      add_clipped_gradients(network_, examples(), units_, parameters_, settings_.clip, vector);
    } else {
      encode_weighted(rounds_remain() ? local_changes() : norm_statistics(), data_.size(), vector);
    }
  }

  void absorb(const Sum& sum) override {
    if (sums_ == 0) {
      set_up(read_census(data_.schema, noised_, sum));
    } else if (!rounds_remain()) {
      fold_norm(weighted_mean(sum));
    } else {
      step(noised_ ? gradient_step(sum) : weighted_mean(sum));
    }
    ++sums_;
  }

  std::unique_ptr<Classifier> classifier() const override {
    return network_classifier(settings_.architecture.head, census_.scaling, parameters_);
  }

 private:
  bool rounds_remain() const { return sums_ <= settings_.rounds; }
  size_t norm_length() const { return 1 + 4 * network_.units(); }

  void set_up(Census census) {
    census_ = std::move(census);
    network_ = Network(settings_.architecture, census_.scaling.inputs(), seed_);
    strategy_ = Strategy(settings_.strategy, network_.shared().size());
    parameters_ = network_.initial_parameters();
    inputs_.resize(data_.size() * network_.inputs());
    census_.scaling.apply(data_.matrix(), inputs_.data());
  }

  Examples examples() const {
    Examples examples{{inputs_.data(), data_.size(), network_.inputs()},
                      data_.labels,
                      settings_.pathogenic_weight};
    if (settings_.balanced) {
      examples.pathogenic_weight *= census_.rows / std::max(2 * census_.pathogenic, 1.0);
      examples.benign_weight =
          census_.rows / std::max(2 * (census_.rows - census_.pathogenic), 1.0);
    }
    return examples;
  }

  std::vector<double> local_changes() {
    trained_ = parameters_;
    descend(network_, examples(), settings_.descent, mix(seed_, sums_), trained_);
    std::vector<double> changes;
    changes.reserve(network_.shared().size());
    for (const uint32_t at : network_.shared()) changes.push_back(trained_[at] - parameters_[at]);
    return changes;
  }

  /// Noise shared among sites covers one step a sum, so the sum is of gradients.
  std::vector<double> gradient_step(const Sum& sum) const {
    const double to_mean = settings_.clip / (network_sensitivity * census_.rows);
    std::vector<double> changes(sum.values.size());
    for (size_t at = 0; at < changes.size(); ++at) {
      const double decay =
          double{settings_.descent.weight_decay} * parameters_[network_.shared()[at]];
      changes[at] = -settings_.descent.learning_rate * (sum.values[at] * to_mean + decay);
    }
    return changes;
  }

  void step(std::vector<double> changes) {
    strategy_.step(changes);
    const double pace = settings_.decay ? 1 - (sums_ - 1.0) / settings_.rounds : 1;
    std::vector<float> next = parameters_;
    for (size_t at = 0; at < changes.size(); ++at) {
      next[network_.shared()[at]] += static_cast<float>(pace * changes[at]);
    }
    keep(std::move(next));
    // This site's normalisation goes on from where its own training left it.
    for (size_t at = network_.norm_start(); at < trained_.size(); ++at)
      parameters_[at] = trained_[at];
    trained_.clear();
  }

  void keep(std::vector<float> next) {
    const auto sound = [](float value) { return std::abs(value) <= largest_parameter; };
    if (!std::ranges::all_of(next, sound)) diverged("in the shared model");
    parameters_ = std::move(next);
  }

  /// For each unit: this site's gain; its shift; the mean output; the mean squared output.
  std::vector<double> norm_statistics() const {
    const size_t units = network_.units();
    std::vector<double> values(parameters_.begin() + network_.norm_start(), parameters_.end());
    values.resize(4 * units);
    std::vector<float> room;
    const UnitValues outputs = network_.first_layer(parameters_, examples().inputs, room);
    for (size_t row = 0; row < outputs.rows; ++row) {
      for (size_t unit = 0; unit < units; ++unit) {
        const double output = outputs.values[row * outputs.stride + unit];
        values[2 * units + unit] += output / outputs.rows;
        values[3 * units + unit] += output * output / outputs.rows;
      }
    }
    return values;
  }

  void fold_norm(const std::vector<double>& values) {
    const size_t units = network_.units();
    std::vector<float> next = parameters_;
    for (size_t unit = 0; unit < units; ++unit) {
      const double mean = values[2 * units + unit];
      const double variance = std::max(values[3 * units + unit] - mean * mean, 0.0);
      const double gain = values[unit] / std::sqrt(variance + BatchNorm::epsilon);
      for (size_t at = unit; at < network_.head_start(); at += network_.stride()) {
        next[at] = static_cast<float>(next[at] * gain);
      }
      float& bias = next[network_.head_start() - network_.stride() + unit];
      bias = static_cast<float>(bias + values[units + unit] - mean * gain);
    }
    keep(std::move(next));
  }

  NetworkSettings settings_;
  const dataset::Dataset& data_;
  uint64_t seed_;
  bool noised_;
  size_t sums_ = 0;
  Census census_;
  Network network_;
  Strategy strategy_;
  std::vector<float> parameters_;
  std::vector<float> trained_;  ///< where this site's epochs ended in this round
  std::vector<float> inputs_;
  std::vector<std::vector<uint32_t>> units_;
};

/// Its sums are a census for scaling, the rounds, and with batch normalisation one more for that.
std::unique_ptr<Training> begin_network(NetworkSettings settings, const dataset::Dataset& data,
                                        const TrainingContext& context) {
  const Head& head = *settings.architecture.head;
  if (context.start != nullptr) {
    throw UsageError("the learner {} cannot start from another model", head.kind());
  }
  if (uint64_t{2 * data.schema.width() + 1} * head.units() > most_parameters) {
    throw UsageError("{} units over {} features could need more than the limit of {} weights",
                     head.units(), data.schema.width(), most_parameters);
  }
  if (static_cast<int64_t>(data.size()) > most_network_rows) {
    throw Error("a network takes at most {} rows from one site, and there are {}",
                most_network_rows, data.size());
  }
  return std::make_unique<NetworkTraining>(std::move(settings), data, context);
}

/// The defaults in which the networks differ, chosen by cross-validation
/// (research/studies.md).
struct Usual {
  double learning_rate;
  double even_batches_rate;  ///< where batch_size is 0, and so batches are larger
  double weight_decay;
  double noised_rate = 10;
  int32_t noised_rounds = 100;
  StrategyKind noised_strategy = StrategyKind::fedadam;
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
  read.learning_rate =
      settings.number("learning_rate", noised ? usual.noised_rate : rate, 1e-6, 1e3);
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
  read.strategy = read_strategy(settings, noised                    ? usual.noised_strategy
                                          : sums == SumKind::secure ? StrategyKind::fedprox
                                                                    : StrategyKind::fedavg);
  read.descent.proximal = read.strategy.proximal;
  // A round moves the model by the mean of the sites' changes, so a study needs more of them.
  const int32_t rounds = sums == SumKind::local ? 40 : noised ? usual.noised_rounds : 150;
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

NetworkSettings read_logistic(Settings& settings, SumKind sums) {
  // Adam would lengthen the steps of the weights that get nothing but noise.
  return read_network(settings, sums, {logistic_head()},
                      {0.01, 0.1, 0.005, 16, 80, StrategyKind::fedavg});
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

Learner logistic_learner() {
  return network_learner<read_logistic>("logistic", "logistic regression", load_logistic);
}

Learner mlp_learner() {
  return network_learner<read_mlp>("mlp", "a multilayer perceptron", load_mlp);
}

Learner neural_forest_learner() {
  return network_learner<read_forest>("neural-forest", "a shallow neural decision forest",
                                      load_neural_forest);
}

}  // namespace varfed::learn
