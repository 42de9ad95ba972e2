#include "annotate/build_check.hpp"

#include "base/error.hpp"
#include "pack/pack.hpp"

namespace varfed::annotate {

void check_contig_build(std::string_view input_name, std::string_view contig, int64_t length,
                        const pack::Pack& pack) {
  const std::string_view build = pack::build_of_contig(contig, length);
  if (build.empty() || pack.build().empty() || build == pack.build()) return;
  throw Error("{} is on {}, going by the {} of {}, and {} is {}. Use a pack of the file's build",
              input_name, build, length > 0 ? "length" : "name", contig, pack.name(), pack.build());
}

void check_ref_mismatches(std::string_view input_name, uint64_t checked, uint64_t wrong,
                          const pack::Pack& pack) {
  // On another build three REFs in four differ, and the rest agree by chance and would be scored
  // as the wrong variant. A few slips in a short hand-typed list are only noted.
  const bool most_differ = wrong >= 4 && 2 * wrong > checked;
  const bool many_differ = wrong >= 20 && 4 * wrong > checked;
  if (!most_differ && !many_differ) return;
  std::string_view likely = "another build";
  if (pack.build() == "GRCh37") likely = "GRCh38";
  if (pack.build() == "GRCh38") likely = "GRCh37";
  throw Error(
      "{} is probably on {}: {} of its first {} REFs differ from {}, which is {}. "
      "Use a pack of the file's build",
      input_name, likely, wrong, checked, pack.name(),
      pack.build().empty() ? "of an unknown build" : pack.build());
}

}  // namespace varfed::annotate
