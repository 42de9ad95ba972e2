#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "dataset/stratum.hpp"

// What a score means. The numbers of these enums are stored in model files.
namespace varfed::model {

/// A prediction, never a clinical classification.
enum class Call : uint8_t { uncertain = 0, tolerated = 1, damaging = 2 };

/// The strength of computational evidence under ACMG/AMP (Pejaver et al. 2022).
enum class Evidence : int8_t {
  bp4_very_strong = -4,
  bp4_strong = -3,
  bp4_moderate = -2,
  bp4_supporting = -1,
  none = 0,
  pp3_supporting = 1,
  pp3_moderate = 2,
  pp3_strong = 3,
  pp3_very_strong = 4,
};

/// Why a call is `uncertain` whatever the score.
enum class Caveat : uint8_t {
  none = 0,
  not_calibrated = 1,       ///< the model has no held-out scores at all
  untested_kind = 2,        ///< too few labelled variants of this kind or size
  poor_sensitivity = 3,     ///< known pathogenic variants of this kind mostly score low too
  untested_chromosome = 4,  ///< Y, MT, or X where too few of its variants were labelled
};

struct Verdict {
  /// How much likelier this consequence and score are in a pathogenic variant than in
  /// a benign one, of the classes that were trained together. Results rank by it. 1 where nothing
  /// is known.
  float likelihood_ratio = 1;
  Call call = Call::uncertain;
  bool high_confidence = false;
  Evidence evidence = Evidence::none;
  Caveat caveat = Caveat::not_calibrated;
  bool loss_of_function = false;  ///< predicted; such a variant gets no PP3 or BP4
  bool operator==(const Verdict&) const = default;
};

std::string_view name_of(Call call);
/// Such as "PP3_Moderate"; empty for none.
std::string_view name_of(Evidence evidence);
/// A phrase for a result's note; empty for none.
std::string_view note_for(Caveat caveat);

inline constexpr size_t score_bins = 160;

/// Bins that are about even in log odds, read off the float's own bits: eight to each halving of
/// the distance from 0 or from 1, down to 2^-11.
constexpr size_t score_bin(float score) {
  constexpr int32_t half = score_bins / 2;
  constexpr int32_t first = (std::bit_cast<int32_t>(0.5F) >> 20) - half;
  const bool high = score > 0.5F;
  const int32_t step = (std::bit_cast<int32_t>(high ? 1 - score : score) >> 20) - first;
  const int32_t from_end = std::clamp(step, 0, half - 1);
  return static_cast<size_t>(high ? 2 * half - 1 - from_end : from_end);
}

/// The verdict for every score. learn/calibration.hpp fits one.
struct Calibration {
  using Table = std::array<Verdict, score_bins>;
  /// By stratum; empty for a model that was never calibrated.
  std::vector<Table> tables;
  /// The same for X, whose genes score differently, from its own held-out rows. May be empty.
  std::vector<Table> x_tables;

  /// `contig` is canonical: "1" … "22", "X", "Y", "MT".
  Verdict verdict(float score, dataset::Stratum stratum, std::string_view contig) const;
  bool operator==(const Calibration&) const = default;
};

void save_calibration(const Calibration& calibration, ByteWriter& out);
Calibration load_calibration(ByteReader& in);

}  // namespace varfed::model
