#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "dataset/stratum.hpp"

namespace varfed::model {

/// In log odds. It also bounds what false labels or forged sums can do to a score.
inline constexpr float largest_offset = 2;

struct GeneOffset {
  std::string gene;
  float offset = 0;  ///< in log odds
  bool operator==(const GeneOffset&) const = default;
};

/// What a lab's, a study's or the public labels add to a model: an offset for each gene's missense
/// variants. Other kinds of variant have too few rows of one label in a gene to fit one.
struct Correction {
  std::string name;                 ///< what an explanation calls it
  std::vector<GeneOffset> offsets;  ///< in the order of their genes; any other gene's is 0

  float shift(dataset::Stratum stratum, std::string_view gene) const;
  bool operator==(const Correction&) const = default;
};

/// The score whose log odds are higher by `shift`. A shift of 0 leaves its bits as they are.
float shifted(float score, double shift);

void save_correction(const Correction& correction, ByteWriter& out);
Correction load_correction(ByteReader& in);

/// Names go into result tables and terminals, so one that could leave its line or cell is refused.
std::string load_name(ByteReader& in);

}  // namespace varfed::model
