// Naive Bayes over binned columns. Each column's log likelihood ratio is a step function, so it is
// stored as a tree, and shares the trees' format, speed and explanations.
#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "learn/trees/histograms.hpp"
#include "learn/trees/tree_classifier.hpp"
#include "learn/trees/tree_learners.hpp"

namespace varfed::learn {
namespace trees {
namespace {

struct BayesSettings {
  int32_t bins;
  double smoothing;
  bool balanced;
};

BayesSettings read_bayes_settings(Settings& in, SumKind sums) {
  refuse_noise(sums);
  return {.bins = in.integer("bins", 32, 2, most_bins),
          .smoothing = in.number("smoothing", 1, 0.001, 1000),
          .balanced = in.flag("balanced", false)};
}

class NaiveBayes final : public Training {
 public:
  NaiveBayes(const BayesSettings& settings, const dataset::Dataset& data,
             const TrainingContext& context)
      : settings_(settings),
        data_(data),
        binning_(data, settings.bins, context.parallel),
        ensemble_{.share_missing = std::vector<uint8_t>(data.schema.width())} {
    refuse_start(context);
    if (data.schema.width() > most_trees)
      throw Error("naive Bayes takes at most {} columns", most_trees);
  }

  bool done() const override { return done_; }
  size_t planned_sums() const override { return Binning::sums + 1; }
  uint64_t planned_values() const override {
    return binning_.planned_values() + 2 + 2 * uint64_t{data_.schema.width()} * settings_.bins;
  }

  SumShape next_sum() const override {
    if (!binning_.done()) return binning_.next_sum();
    return {.length = layout_.length, .largest = largest_entry};
  }

  /// A row's "gradient" is its label and its "hessian" 1, which makes the histogram counts.
  void contribute(std::span<int64_t> vector) override {
    if (!binning_.done()) return binning_.contribute(vector);
    std::vector<uint32_t> rows(data_.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<Packed> counts(data_.size());
    for (const uint32_t row : rows) counts[row] = pack({data_.labels[row], 1});
    const Histograms histograms(binning_.result());
    for (size_t part = 0; part < histograms.parts(); ++part) {
      histograms.add(part, rows, counts.data(), layout_, vector);
    }
  }

  void absorb(const Sum& sum) override {
    if (binning_.done()) return finish(sum.values);
    binning_.absorb(sum);
    const std::vector<ColumnBins>& columns = binning_.result().columns;
    for (uint32_t column = 0; binning_.done() && column < columns.size(); ++column) {
      if (!columns[column].edges.empty()) layout_.add(column, columns[column].edges.size());
    }
  }

  std::unique_ptr<Classifier> classifier() const override { return make_classifier(ensemble_); }

 private:
  static double log_odds(Totals counts, double smoothing) {
    return exact::log((static_cast<double>(counts.gradient) + smoothing) /
                      (static_cast<double>(counts.hessian - counts.gradient) + smoothing));
  }

  void finish(std::span<const int64_t> counts) {
    // Correlated columns make the plain log-odds so large that scores would round to 0 and 1.
    // Scaling them keeps the ranking and the call at 0.5.
    const double scale =
        1 / std::sqrt(static_cast<double>(std::max<size_t>(layout_.entries.size(), 1)));
    const Totals all = totals_at(counts, 0);
    ensemble_.share_missing = binning_.result().shares_missing();
    ensemble_.bias = settings_.balanced ? 0 : to_leaf(scale * log_odds(all, settings_.smoothing));
    for (const Layout::Entry& entry : layout_.entries) {
      std::vector<Totals> bins = {all};
      for (size_t bin = 0; bin < entry.bins; ++bin) {
        bins.push_back(totals_at(counts, entry.offset + 2 * bin));
        bins[0] = bins[0] - bins.back();
      }
      const bool met_missing = bins[0].hessian > 0;
      const double prior =
          log_odds(all, settings_.smoothing * (entry.bins + (met_missing ? 1 : 0)));
      std::vector<int32_t> values(bins.size());
      for (size_t bin = met_missing ? 0 : 1; bin < bins.size(); ++bin) {
        values[bin] = to_leaf(scale * (log_odds(bins[bin], settings_.smoothing) - prior));
      }
      add_steps(ensemble_, binning_.result().columns[entry.column], entry.column, values);
    }
    done_ = true;
  }

  BayesSettings settings_;
  const dataset::Dataset& data_;
  Binning binning_;
  Layout layout_;
  Ensemble ensemble_;
  bool done_ = false;
};

}  // namespace
}  // namespace trees

Learner naive_bayes_learner() {
  return {.name = "naive-bayes",
          .summary = "naive Bayes",
          .read_settings = [](Settings& in, SumKind sums) { trees::read_bayes_settings(in, sums); },
          .begin = [](Settings& in, const dataset::Dataset& data,
                      const TrainingContext& context) -> std::unique_ptr<Training> {
            return std::make_unique<trees::NaiveBayes>(trees::read_bayes_settings(in, context.sums),
                                                       data, context);
          }};
}

}  // namespace varfed::learn
