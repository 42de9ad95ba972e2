#pragma once

#include <cstdint>
#include <string_view>

namespace varfed::pack {
class Pack;
}

// Each throws, naming the likely build, if an input is not on the pack's.
namespace varfed::annotate {

/// By a contig's length or, where that is 0, by its RefSeq accession.
void check_contig_build(std::string_view input_name, std::string_view contig, int64_t length,
                        const pack::Pack& pack);

/// By how many of the REFs compared so far differ from the genome.
void check_ref_mismatches(std::string_view input_name, uint64_t checked, uint64_t wrong,
                          const pack::Pack& pack);

}  // namespace varfed::annotate
