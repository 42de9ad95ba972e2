#pragma once

#include <algorithm>
#include <functional>

#include "base/random.hpp"
#include "learn/learners.hpp"

namespace varfed::testing {

inline Bytes saved(const learn::Classifier& classifier) {
  ByteWriter out;
  classifier.save(out);
  return out.take();
}

inline std::vector<float> scores_of(const learn::Classifier& classifier,
                                    const dataset::Dataset& data) {
  std::vector<float> scores(data.size());
  classifier.predict(data.matrix(), scores);
  return scores;
}

/// By its definition, since core/evaluate lies above this module.
inline double auc_of(const learn::Classifier& classifier, const dataset::Dataset& data) {
  const std::vector<float> scores = scores_of(classifier, data);
  std::vector<float> benign;
  for (size_t row = 0; row < data.size(); ++row) {
    if (data.labels[row] == 0) benign.push_back(scores[row]);
  }
  std::ranges::sort(benign);
  double wins = 0;
  for (size_t row = 0; row < data.size(); ++row) {
    if (data.labels[row] == 0) continue;
    const auto tied = std::ranges::equal_range(benign, scores[row]);
    wins +=
        static_cast<double>(tied.begin() - benign.begin()) + static_cast<double>(tied.size()) / 2;
  }
  return wins / static_cast<double>(benign.size()) /
         static_cast<double>(data.size() - benign.size());
}

struct Federated {
  std::vector<std::unique_ptr<learn::Classifier>> classifiers;  ///< each site's
  size_t sums = 0;
  uint64_t values = 0;
};

/// Trains with sums added in memory. `present(sum, site)` says who is in each.
inline Federated federate(
    const learn::Recipe& recipe, const std::vector<dataset::Dataset>& sites,
    const learn::TrainingContext& context,
    const std::function<bool(size_t, size_t)>& present = [](size_t, size_t) { return true; }) {
  std::vector<std::unique_ptr<learn::Training>> trainings;
  trainings.reserve(sites.size());
  for (const dataset::Dataset& site : sites)
    trainings.push_back(begin_training(recipe, site, context));
  Federated result;
  for (; !trainings[0]->done(); ++result.sums) {
    std::vector<int64_t> total(trainings[0]->next_sum().length);
    learn::Sum sum{.values = total, .sites = 0};
    for (size_t site = 0; site < sites.size(); ++site) {
      if (!present(result.sums, site)) continue;
      std::vector<int64_t> vector(total.size());
      trainings[site]->contribute(vector);
      std::ranges::transform(total, vector, total.begin(), std::plus());
      ++sum.sites;
      sum.survivors = mix(sum.survivors, site);
    }
    for (const auto& training : trainings) training->absorb(sum);
    result.values += total.size();
  }
  for (const auto& training : trainings) result.classifiers.push_back(training->classifier());
  return result;
}

}  // namespace varfed::testing
