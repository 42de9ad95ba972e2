#pragma once

#include <string>
#include <vector>

#include "io/allele.hpp"
#include "io/vcf_header.hpp"

namespace varfed::io {

inline constexpr size_t most_alleles = 10'000;

/// The ALT of a line that stands for a row which holds no variant, and the INFO key of the reason.
inline constexpr std::string_view unread_alt = "<UNREAD>";
inline constexpr std::string_view unread_key = "UNREAD";
/// The same for a line that stands for a name, which only a pack can place.
inline constexpr std::string_view name_alt = "<NAME>";
inline constexpr std::string_view name_info_key = "VARFED_NAME";

/// Whether the parser takes the text as a REF, and as one of the ALTs.
bool is_sequence(std::string_view ref);
bool is_vcf_allele(std::string_view alt);

/// The columns of one line. Those that the line lacks are empty.
struct VcfRecord {
  std::string_view line;
  std::string_view chrom, pos, id, ref, alts, quality, filter, info, format;
  std::string_view tidy_start;  ///< the line before INFO, if it is known to need no mending
  std::string_view sample;      ///< the chosen sample's column
  std::string_view samples;     ///< every sample's, with tabs between them

  /// The chosen sample's value for a FORMAT key; empty if it has none.
  std::string_view sample_value(std::string_view key) const;
};

/// Whether a sample has an allele. Without a call, it is not known.
enum class Carried : uint8_t { unknown, no, yes };

Carried is_carried(std::string_view genotype, uint32_t alt_index);

/// Item `index` of a list with commas; empty if there are fewer.
std::string_view list_item(std::string_view list, size_t index);

enum class SpanChange : uint8_t;

class VcfParser {
 public:
  /// `name` is the file's, for messages. `sample` is an index into the header's samples.
  VcfParser(std::string name, const VcfHeader& header, size_t sample = 0);

  /// Splits a line and appends its alleles, less the placeholders. False for a blank line.
  bool parse(std::string_view line, uint64_t line_number, VcfRecord& record,
             std::vector<Allele>& alleles) const;

 private:
  void split_columns(std::string_view line, uint64_t line_number, VcfRecord& record) const;
  void read_symbolic(const VcfRecord& record, Allele& allele) const;
  void read_span(Allele& allele) const;
  SpanChange copy_number_change(const VcfRecord& record, const Allele& allele) const;

  std::string name_;
  size_t columns_;
  size_t sample_;
  bool from_version_4_4_;  ///< which made INFO's CN that of the allele, and SVLEN outrank END
};

}  // namespace varfed::io
