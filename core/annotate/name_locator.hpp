#pragma once

#include <string>

#include "annotate/normaliser.hpp"
#include "annotate/spliced.hpp"
#include "base/error.hpp"
#include "io/variant_name.hpp"

// From the positions of an HGVS name to the genome's: the reverse of hgvs.hpp.
namespace varfed::annotate {

/// Why a name stands for no variant. It becomes that row's note, and never stops a run.
class Refusal : public Error {
 public:
  template <class... Args>
  Refusal(Problem kind, std::format_string<const Args&...> pattern, const Args&... arguments)
      : Error(pattern, arguments...), problem(kind) {}

  Problem problem;
};

/// An allele as a VCF spells it: to the left, and after the base before it if it needs one.
struct SpeltAllele {
  std::string chrom;
  int64_t pos = 0;
  std::string ref;
  std::string alt;
  int64_t end = 0;  ///< of <DEL>, <DUP> or <INV>

  bool operator==(const SpeltAllele&) const = default;
};

/// A change on one strand that owns its bases. `symbol` stands for those too many to spell.
struct Located : Range {
  std::string alt;
  std::string_view symbol;
  char ref = 0;  ///< the base that a substitution says is there
};

/// For "c." or "n.", as `prefix` says. These two check the bases that the name states.
Located locate_on_transcript(const Spliced& spliced, char prefix, const io::DnaChange& change);
Located locate_on_genome(const Strand& forward, const io::DnaChange& change);

SpeltAllele spell(const Strand& strand, const Located& located);

}  // namespace varfed::annotate
