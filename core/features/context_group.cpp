#include "annotate/annotator.hpp"
#include "base/letter_search.hpp"
#include "features/groups.hpp"

namespace varfed::features {
namespace {

constexpr int64_t flank = annotate::Surroundings::flank;

float base_value(char base) { return static_cast<float>(annotate::base_index(base)); }

/// Whether a CpG holds or borders the `length` bases after the flank.
bool has_cpg(std::string_view bases, size_t length) {
  for (size_t place = flank - 1; place < flank + length; ++place) {
    if (bases[place] == 'C' && bases[place + 1] == 'G') return true;
  }
  return false;
}

/// How far an insertion or a deletion could move and mean the same: the repeat that it lies in.
int64_t room_to_slide(const annotate::Surroundings& around) {
  const std::string_view before = around.before;
  const std::string_view after = around.after;
  // The flanks are the same in both.
  const auto head =
      std::mismatch(before.begin() + flank, before.end(), after.begin() + flank, after.end());
  const auto tail =
      std::mismatch(before.rbegin() + flank, before.rend(), after.rbegin() + flank, after.rend());
  return std::min<int64_t>(
      (head.first - before.begin()) + (tail.first - before.rbegin()) - 2 * flank, flank);
}

bool has_flanks(const Locus& locus) {
  return locus.annotator->surroundings().before.find('N') == std::string_view::npos;
}

void fill(const Locus& locus, float* values) {
  ValueWriter out(values);
  const annotate::Surroundings& around = locus.annotator->surroundings();
  const std::string_view bases = around.before;
  const size_t length = around.change.length();
  const bool snv = locus.variant.is_snv();
  out.put(snv ? base_value(bases[flank]) : missing, snv ? base_value(around.after[flank]) : missing,
          snv ? base_value(bases[flank - 1]) : missing,
          snv ? base_value(bases[flank + 1]) : missing);
  out.put(has_cpg(bases, length), has_cpg(around.after, around.change.alt.size()));
  // The right side starts a base early, so that each side has a flank's worth of pairs.
  const auto places = [&](char base, size_t offset) {
    const auto in_side = [&](const char* side) {
      return uint64_t{places_of(base, side) | places_of(base, side + 16) << 16};
    };
    static_assert(flank == 32);
    return in_side(&bases[offset]) | in_side(&bases[offset + length + flank - 1]) << 32;
  };
  const uint64_t cytosines = places('C', 0);
  const int strong = std::popcount(cytosines | places('G', 0));
  const int cpgs = std::popcount(cytosines & places('G', 1));
  out.put(strong, cpgs, snv ? missing : log_scale(room_to_slide(around)));
}

}  // namespace

Group context_group() {
  return {{.name = "context",
           .columns = {{"ref_base", 0, 3},
                       {"alt_base", 0, 3},
                       {"base_before", 0, 3},
                       {"base_after", 0, 3},
                       {"ref_cpg", 0, 1},
                       {"alt_cpg", 0, 1},
                       {"gc_bases", 12, 56},
                       {"cpgs", 0, 12},
                       {"repeat_length", 0, 6}}},
          small_classes(),
          true,
          fill,
          has_flanks};
}

}  // namespace varfed::features
