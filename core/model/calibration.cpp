#include "model/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "features/group.hpp"
#include "model/local_ratio.hpp"

// docs/results.md states these rules for users.
namespace varfed::model {
namespace {

constexpr double least_rows_of_a_label = 30;
constexpr double most_pathogenic_called_tolerated = 0.10;
constexpr double least_sensitivity = 0.5;
/// Calls at least this extreme are right 19 times in 20, with the two labels weighted equally.
constexpr double confident_ratio = 19;
/// A stratum this much commoner among pathogenic variants needs no score to be suspect.
constexpr double settling_ratio = 10;

using Windows = std::array<LabelCounts, score_bins>;

bool enough(double rows, const LabelCounts& tally) {
  return rows >= least_rows_of_a_label + 3 * tally.noise;
}

/// A person has a hundredth as many in-frame indels as missense variants, so a wider limit costs
/// few false calls. The benign ones in any training set are also too few to set a narrow one.
double most_benign_called_damaging(dataset::Stratum stratum) {
  return stratum == dataset::Stratum::inframe ? 0.10 : 0.025;
}

/// The ratio within the stratum times `kind_ratio`, as the nearest rising sequence of logarithms,
/// by pooling adjacent violators. The first is kept between 1 / `limit` and `limit`.
void set_ratios(const StratumCounts& counts, const Windows& windows, double kind_ratio,
                double limit, Calibration::Table& table) {
  struct Block {
    double sum;
    double weight;
    size_t end;
  };
  std::vector<Block> blocks;
  for (size_t bin = 0; bin < score_bins; ++bin) {
    const double weight = 1 + counts.between(bin, bin + 1).rows();
    const double within =
        std::clamp(likelihood_ratio(windows[bin], counts.total()), 1 / limit, limit);
    Block block{weight * exact::log(within * kind_ratio), weight, bin + 1};
    while (!blocks.empty() && blocks.back().sum * block.weight > block.sum * blocks.back().weight) {
      block.sum += blocks.back().sum;
      block.weight += blocks.back().weight;
      blocks.pop_back();
    }
    blocks.push_back(block);
  }
  size_t bin = 0;
  for (const Block& block : blocks) {
    const auto ratio = static_cast<float>(exact::exp(block.sum / block.weight));
    for (; bin < block.end; ++bin) table[bin].likelihood_ratio = ratio;
  }
}

/// The lowest bin from which every bin passes; score_bins if the highest does not.
template <class Test>
size_t passing_from(const Test& passes) {
  size_t first = score_bins;
  while (first > 0 && passes(first - 1)) --first;
  return first;
}

/// The bin before which every bin passes.
template <class Test>
size_t passing_before(const Test& passes) {
  size_t end = 0;
  while (end < score_bins && passes(end)) ++end;
  return end;
}

size_t damaging_from(const StratumCounts& counts, const Windows& windows, double benign_share) {
  const LabelCounts total = counts.total();
  return passing_from([&](size_t bin) {
    const LabelCounts above = counts.between(bin, score_bins);
    return above.benign + above.noise <= benign_share * total.benign &&
           windows[bin].pathogenic >= windows[bin].benign &&
           likelihood_ratio(windows[bin], total) >= evidence_ratios[0];
  });
}

size_t tolerated_before(const StratumCounts& counts, const Windows& windows) {
  const LabelCounts total = counts.total();
  return passing_before([&](size_t bin) {
    const LabelCounts below = counts.between(0, bin + 1);
    return below.pathogenic + below.noise <= most_pathogenic_called_tolerated * total.pathogenic &&
           windows[bin].pathogenic < windows[bin].benign &&
           likelihood_ratio(windows[bin], total) <= 1 / evidence_ratios[0];
  });
}

/// PP3 and BP4 are not for loss of function or lost starts and stops (PVS1, PM4), for deletions,
/// which have rules of their own, or where the consequence is unknown.
bool takes_evidence(dataset::Stratum stratum) {
  return stratum == dataset::Stratum::missense || stratum == dataset::Stratum::synonymous ||
         (stratum >= dataset::Stratum::inframe && stratum <= dataset::Stratum::intergenic);
}

/// A score gets a level only if every more extreme score gets it too.
void set_evidence(const Windows& windows, const LabelCounts& total, Calibration::Table& table) {
  std::array<Evidence, score_bins> local{};
  for (size_t bin = 0; bin < score_bins; ++bin) {
    const bool same = bin > 0 && windows[bin] == windows[bin - 1];
    local[bin] = same ? local[bin - 1] : evidence_in(windows[bin], total);
  }
  Evidence for_harm = Evidence::pp3_very_strong;
  Evidence against_harm = Evidence::bp4_very_strong;
  for (size_t low = 0, high = score_bins - 1; low < score_bins; ++low, --high) {
    for_harm = std::min(for_harm, local[high]);
    against_harm = std::max(against_harm, local[low]);
    if (for_harm > Evidence::none) table[high].evidence = for_harm;
    if (against_harm < Evidence::none) table[low].evidence = against_harm;
  }
}

/// Cautious classification: marks the calls in the widest tails that are accurate enough.
void set_confidence(const StratumCounts& counts, const LabelCounts& reference,
                    Calibration::Table& table) {
  bool sure_above = false;
  bool sure_below = false;
  for (size_t low = 0, high = score_bins - 1; low < score_bins; ++low, --high) {
    if (table[low].call == Call::damaging) {
      LabelCounts above = counts.between(low, score_bins);
      above.benign += 1 + above.noise;
      sure_above = sure_above || likelihood_ratio(above, reference) >= confident_ratio;
      table[low].high_confidence = sure_above;
    }
    if (table[high].call == Call::tolerated) {
      LabelCounts below = counts.between(0, high + 1);
      below.pathogenic += 1 + below.noise;
      sure_below = sure_below || likelihood_ratio(below, reference) <= 1 / confident_ratio;
      table[high].high_confidence = sure_below;
    }
  }
}

Calibration::Table fit_stratum(dataset::Stratum stratum, const StratumCounts& counts,
                               const LabelCounts& whole_class) {
  Calibration::Table table;
  table.fill({.caveat = Caveat::none, .loss_of_function = dataset::is_loss_of_function(stratum)});
  Windows windows;
  for (size_t bin = 0; bin < score_bins; ++bin) windows[bin] = counts.around(bin);

  const LabelCounts total = counts.total();
  const bool tested = enough(total.pathogenic, total) && enough(total.benign, total);
  const double of_kind = kind_ratio(stratum).value_or(likelihood_ratio(total, whole_class));
  // So many rows of the rarer label cannot show a greater ratio than this.
  const double limit = tested ? 10 * std::min(total.pathogenic, total.benign) : evidence_ratios[0];
  set_ratios(counts, windows, of_kind, limit, table);
  const double least_majority = dataset::is_loss_of_function(stratum) ? 4 : 10;
  const bool settled = enough(total.pathogenic, total) &&
                       total.pathogenic > least_majority * total.benign &&
                       of_kind >= settling_ratio;
  size_t damaging_start =
      tested ? damaging_from(counts, windows, most_benign_called_damaging(stratum)) : score_bins;
  if (settled) {
    damaging_start = std::min(damaging_start, passing_from([&](size_t bin) {
                                return table[bin].likelihood_ratio >= evidence_ratios[1];
                              }));
  }
  const LabelCounts found = counts.between(std::min(damaging_start, score_bins / 2), score_bins);
  Caveat caveat = tested || settled ? Caveat::none : Caveat::untested_kind;
  if (tested && found.pathogenic < least_sensitivity * total.pathogenic) {
    caveat = Caveat::poor_sensitivity;
  }
  const bool can_clear =
      caveat == Caveat::none && !settled && !dataset::is_loss_of_function(stratum);
  const size_t tolerated_end = can_clear ? tolerated_before(counts, windows) : 0;

  if (tested && takes_evidence(stratum)) set_evidence(windows, total, table);

  for (size_t bin = 0; bin < score_bins; ++bin) {
    Verdict& verdict = table[bin];
    if (bin >= damaging_start) {
      verdict.call = Call::damaging;
      verdict.evidence = std::max(verdict.evidence, Evidence::none);
    } else if (bin < tolerated_end) {
      verdict.call = Call::tolerated;
    } else if (!can_clear) {
      verdict.caveat = caveat;
      verdict.evidence = Evidence::none;
    }
  }
  // A settled kind is set against all variants, of which it is so small a share of the benign.
  LabelCounts reference = total;
  if (settled) reference.benign = (total.benign + 1) * of_kind;
  set_confidence(counts, reference, table);
  return table;
}

}  // namespace

std::optional<double> kind_ratio(dataset::Stratum stratum) {
  // By stratum, from missense to intergenic. research/calibration.md has the counts behind them.
  constexpr double ratios[] = {2, 0.002, 400, 400, 40, 2, 0.2, 0.03, 0.06, 0.03, 0.03, 0.03};
  if (stratum == dataset::Stratum::other || stratum > dataset::Stratum::intergenic) return {};
  return ratios[static_cast<size_t>(stratum) - 1];
}

void count_scores(const dataset::Dataset& data, std::span<const float> scores,
                  std::span<int64_t> histogram) {
  for (size_t row = 0; row < data.size(); ++row) {
    if (std::isnan(scores[row])) continue;
    ++histogram[histogram_index(dataset::stratum_of(data, row), score_bin(scores[row]),
                                data.labels[row])];
  }
}

Calibration fit_calibration(std::span<const int64_t> histogram, double noise_deviation) {
  if (histogram.size() != score_histogram_length)
    throw Error("a score histogram's length is wrong");
  std::vector<StratumCounts> strata;
  LabelCounts whole_class;
  for (size_t first = 0; first < histogram.size(); first += score_bins * 2) {
    const LabelCounts total =
        strata.emplace_back(histogram.subspan(first, score_bins * 2), noise_deviation).total();
    // Most strata of a class are empty, and would add nothing but their noise.
    if (total.rows() < 4 * total.noise) continue;
    whole_class.pathogenic += total.pathogenic;
    whole_class.benign += total.benign;
  }
  Calibration calibration;
  for (size_t index = 0; index < dataset::stratum_count; ++index) {
    calibration.tables.push_back(
        fit_stratum(static_cast<dataset::Stratum>(index), strata[index], whole_class));
  }
  return calibration;
}

Calibration fit_calibration(const dataset::Dataset& data, std::span<const float> scores,
                            std::span<const float> typical) {
  const auto histogram_of = [&](bool x, std::span<const float> among) {
    std::vector<float> chosen(scores.size(), features::missing);
    for (size_t row = 0; row < among.size(); ++row) {
      if ((data.info[row].contig == "X") == x && !std::isnan(among[row])) chosen[row] = scores[row];
    }
    std::vector<int64_t> histogram(score_histogram_length);
    count_scores(data, chosen, histogram);
    return histogram;
  };
  const auto tables_from = [&](bool x) {
    std::vector<int64_t> histogram = histogram_of(x, scores);
    const std::vector<int64_t> of_typical = histogram_of(x, typical);
    for (size_t first = 0; first < histogram.size(); first += score_bins * 2) {
      const auto counts = std::span(of_typical).subspan(first, score_bins * 2);
      const LabelCounts total = StratumCounts(counts, 0).total();
      if (enough(total.pathogenic, total) && enough(total.benign, total)) {
        std::ranges::copy(counts, &histogram[first]);
      }
    }
    return fit_calibration(histogram).tables;
  };
  return {.tables = tables_from(false), .x_tables = tables_from(true)};
}

}  // namespace varfed::model
