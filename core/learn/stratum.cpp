#include "learn/stratum.hpp"

#include <array>

#include "genome/consequence.hpp"

namespace varfed {
namespace {

Stratum size_band(int64_t length) {
  auto band = static_cast<uint8_t>(Stratum::deletion_under_1kb);
  for (int64_t bound = 1000; bound <= 10'000'000 && length >= bound; bound *= 10) ++band;
  return static_cast<Stratum>(band);
}

}  // namespace

Stratum stratum_of(VariantClass variant_class, uint64_t consequences, int64_t length) {
  if (variant_class == VariantClass::deletion) return size_band(length);
  if (is_canonical_splice(consequences)) return Stratum::canonical_splice;
  if (is_loss_of_function(consequences)) return Stratum::truncating;
  if (is_missense(consequences)) return Stratum::missense;
  const Terms worst = worst_term(consequences);
  if ((worst & (term::start_lost | term::stop_lost)) != 0) return Stratum::start_or_stop_lost;
  if ((worst & (term::inframe_insertion | term::inframe_deletion | term::protein_altering)) != 0) {
    return Stratum::inframe;
  }
  switch (kind_of(consequences)) {
    case VariantKind::deep_intronic:
      return Stratum::deep_intronic;
    case VariantKind::utr:
      return Stratum::utr;
    case VariantKind::promoter:
      return Stratum::promoter;
    case VariantKind::synonymous:
      return Stratum::synonymous;
    case VariantKind::rna_gene:
      return Stratum::rna_gene;
    case VariantKind::intergenic:
      return Stratum::intergenic;
    case VariantKind::other:
      break;
  }
  return (worst & term::near_splice) != 0 ? Stratum::splice_region : Stratum::other;
}

std::string_view name_of(Stratum stratum) {
  constexpr std::array<std::string_view, stratum_count> names = {
      "other",      "missense",         "synonymous",
      "truncating", "canonical splice", "start or stop lost",
      "in-frame",   "splice region",    "deep intronic",
      "UTR",        "promoter",         "RNA gene",
      "intergenic", "under 1 kb",       "1-10 kb",
      "10-100 kb",  "100 kb-1 Mb",      "1-10 Mb",
      "over 10 Mb"};
  return names[static_cast<size_t>(stratum)];
}

}  // namespace varfed
