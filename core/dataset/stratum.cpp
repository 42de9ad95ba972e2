#include "dataset/stratum.hpp"

#include <array>

#include "annotate/consequence.hpp"

namespace varfed::dataset {
namespace {

Stratum size_band(int64_t length) {
  auto band = static_cast<uint8_t>(Stratum::deletion_under_1kb);
  for (int64_t bound = 1000; bound <= 10'000'000 && length >= bound; bound *= 10) ++band;
  return static_cast<Stratum>(band);
}

}  // namespace

Stratum stratum_of(features::VariantClass variant_class, uint64_t consequences, int64_t length) {
  if (variant_class == features::VariantClass::deletion) return size_band(length);
  if (annotate::is_canonical_splice(consequences)) return Stratum::canonical_splice;
  if (annotate::is_loss_of_function(consequences)) return Stratum::truncating;
  if (annotate::is_missense(consequences)) return Stratum::missense;
  const annotate::Terms worst = annotate::worst_term(consequences);
  if ((worst & (annotate::term::start_lost | annotate::term::stop_lost)) != 0)
    return Stratum::start_or_stop_lost;
  if ((worst & (annotate::term::inframe_insertion | annotate::term::inframe_deletion |
                annotate::term::protein_altering)) != 0) {
    return Stratum::inframe;
  }
  switch (annotate::kind_of(consequences)) {
    case annotate::VariantKind::deep_intronic:
      return Stratum::deep_intronic;
    case annotate::VariantKind::utr:
      return Stratum::utr;
    case annotate::VariantKind::promoter:
      return Stratum::promoter;
    case annotate::VariantKind::synonymous:
      return Stratum::synonymous;
    case annotate::VariantKind::rna_gene:
      return Stratum::rna_gene;
    case annotate::VariantKind::intergenic:
      return Stratum::intergenic;
    case annotate::VariantKind::other:
      break;
  }
  return (worst & annotate::term::near_splice) != 0 ? Stratum::splice_region : Stratum::other;
}

Stratum stratum_of(const Dataset& data, size_t row) {
  const RowInfo& info = data.info[row];
  return stratum_of(data.variant_class, info.consequences, info.end - info.start);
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

}  // namespace varfed::dataset
