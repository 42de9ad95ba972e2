#include "annotate/info_frequency.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "io/vcf_record.hpp"

namespace varfed::annotate {
namespace {

constexpr std::string_view known_keys[] = {"gnomAD_AF",
                                           "gnomADe_AF",
                                           "gnomADg_AF",
                                           "gnomAD_exome_AF",
                                           "gnomAD_genome_AF",
                                           "gnomAD_exomes_AF",
                                           "gnomAD_genomes_AF",
                                           "gnomAD_exome_ALL",
                                           "gnomAD_genome_ALL",
                                           "gnomAD_AF_popmax",
                                           "gnomAD_popmax_AF",
                                           "gnomAD_AF_grpmax",
                                           "AF_gnomAD",
                                           "AF_popmax",
                                           "AF_grpmax",
                                           "MAX_AF",
                                           "ExAC_AF",
                                           "ExAC_ALL",
                                           "AF_EXAC",
                                           "AF_TGP",
                                           "AF_ESP",
                                           "1000G_AF",
                                           "1000Gp3_AF",
                                           "1000g2015aug_all",
                                           "TOPMED_AF"};

}  // namespace

InfoFrequency::InfoFrequency(const io::VcfHeader& header) {
  if (header.info_keys.empty()) keys_.assign(std::begin(known_keys), std::end(known_keys));
  for (const io::VcfHeader::InfoKey& key : header.info_keys) {
    const auto is_key = [&](std::string_view known) { return equal_ignoring_case(known, key.id); };
    if (std::ranges::any_of(known_keys, is_key)) keys_.push_back(key.id);
  }
}

std::optional<double> InfoFrequency::highest(const io::Allele& allele) const {
  std::optional<double> highest;
  if (allele.info.size() <= 1) return highest;
  for (const std::string& key : keys_) {
    const std::string_view values = io::info_value(allele.info, key);
    if (values.empty()) continue;
    // The list has a value for each ALT, or for REF too. Any other cannot be matched to an allele.
    const size_t extra = count_of(',', values) - count_of(',', allele.all_alts);
    if (extra > 1) continue;
    const auto value = parse_number(io::list_item(values, allele.alt_index + extra));
    if (value && *value >= 0 && *value <= 1) highest = std::max(highest, value);
  }
  return highest;
}

}  // namespace varfed::annotate
