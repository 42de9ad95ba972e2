#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "learn/training.hpp"

namespace varfed::learn {

/// A labelled variant, with the score of a model that was not fitted to it.
struct ScoredRow {
  std::string gene;
  float score = 0;
  uint8_t label = 0;
  uint64_t identity = 0;  ///< as in RowInfo
  uint64_t patient = 0;
};

double log_odds_of(double score);

/// Rows of about one score. Noise may have made a count negative.
struct LabelBin {
  double log_odds = 0;
  double benign = 0;
  double pathogenic = 0;
};

/// How some labels follow a model's log odds. For the model's own labels, it is the identity.
struct LabelLine {
  double level = 0;
  double slope = 1;
  double chance(double log_odds) const;
};

/// Logistic regression. `noise` is each count's deviation; bins that it could have made are
/// skipped.
LabelLine fit_label_line(std::span<const LabelBin> bins, double noise);

/// Learns how much higher or lower than the rest each gene's log odds should be.
///
/// The first sum fits a LabelLine. Its level tells only which variants the sites tend to classify,
/// so it is allowed for and then thrown away. The next sums count each gene's rows, and the others
/// add up the residuals of the genes that have enough. Every sum has the same share of the budget.
///
/// A study's log is replayed through this, so its numbers are part of the study's format.
class GeneOffsets final : public Summing {
 public:
  static constexpr size_t noised_counting_sums = 6;

  /// `genes` is public and sorted. Rows of other genes help to fit the line alone.
  GeneOffsets(std::span<const std::string> genes, std::span<const ScoredRow> rows, bool noised,
              double largest_offset);

  bool done() const override;
  SumShape next_sum() const override;
  void contribute(std::span<int64_t> vector) override;
  void absorb(const Sum& sum) override;
  /// False if the sites that made the earlier sums could not honestly have made this one.
  bool is_possible(const Sum& sum) const;

  static size_t planned_sums(bool noised);
  static uint64_t planned_values(size_t genes, bool noised);
  /// The rows that a gene needs, if a count given the whole budget would have this deviation.
  static double least_rows(double deviation);

  /// One for each gene, from the sums so far.
  std::vector<float> offsets() const;
  /// From 0 to 1, and part of every offset: labels that hardly follow the scores are not believed.
  double trust() const;

 private:
  struct Row {
    std::optional<uint32_t> gene;
    double log_odds;
    uint8_t label;
    int64_t line_weight;
    int64_t gene_weight;
  };
  struct Gene {
    double rows = 0;
    double evidence = 0;  ///< under noise, curvature × offset as each sum put it, added up
    double offset = 0;
    std::optional<uint32_t> place;  ///< among `chosen_`
  };

  void weigh_patients(std::span<const ScoredRow> rows);
  size_t counting_sums() const;
  bool is_counting() const { return sums_ <= counting_sums(); }
  void absorb_line(const Sum& sum);
  void absorb_counts(const Sum& sum);
  void absorb_residuals(const Sum& sum);

  bool noised_;
  double largest_offset_;
  std::vector<Row> rows_;
  std::vector<Gene> genes_;
  std::vector<uint32_t> chosen_;
  size_t sums_ = 0;
  LabelLine line_;
  double patients_ = 0;
  double curvature_ = 0;  ///< of an average row
  /// Of every sum so far, unless they have differed. Only then do earlier sums bound a later one.
  std::optional<uint64_t> survivors_;
};

}  // namespace varfed::learn
