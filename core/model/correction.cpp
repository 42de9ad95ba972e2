#include "model/correction.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/exact_math.hpp"

namespace varfed::model {

float Correction::shift(dataset::Stratum stratum, std::string_view gene) const {
  if (stratum != dataset::Stratum::missense) return 0;
  const auto found = std::ranges::lower_bound(offsets, gene, std::less(), &GeneOffset::gene);
  return found != offsets.end() && found->gene == gene ? found->offset : 0;
}

float shifted(float score, double shift) {
  if (shift == 0) return score;
  const double raised = score * exact::exp(shift);
  return static_cast<float>(raised / (raised + (1.0 - score)));
}

void save_correction(const Correction& correction, ByteWriter& out) {
  out.put_string(correction.name);
  out.put(static_cast<uint32_t>(correction.offsets.size()));
  for (const auto& [gene, offset] : correction.offsets) {
    out.put_string(gene);
    out.put(offset);
  }
}

Correction load_correction(ByteReader& in) {
  Correction correction{load_name(in)};
  correction.offsets.resize(in.get_count(8));
  for (GeneOffset& entry : correction.offsets) {
    entry = {load_name(in), in.get<float>()};
    if (!(std::abs(entry.offset) <= largest_offset)) in.fail("a gene's offset is out of range");
  }
  if (!std::ranges::is_sorted(correction.offsets, {}, &GeneOffset::gene)) {
    in.fail("a correction's genes are out of order");
  }
  return correction;
}

std::string load_name(ByteReader& in) {
  std::string name = in.get_string();
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    in.fail("a name holds a control character");
  }
  return name;
}

}  // namespace varfed::model
