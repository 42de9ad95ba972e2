#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "annotate/annotated_allele.hpp"
#include "io/allele.hpp"

namespace varfed::annotate {

enum class Dialect : uint8_t { vep, snpeff, bcftools };

/// Finds, among the entries of a record's CSQ, ANN or BCSQ, those that are about one of its ALTs.
/// It indexes each record once, so that the time for all its ALTs grows as its length does.
class EntryFinder {
 public:
  /// The columns that tell which allele an entry is about; npos for those that the file lacks.
  struct Layout {
    Dialect dialect = Dialect::vep;
    size_t allele = 0;
    size_t allele_number = 0;
    size_t dna_change = 0;
  };

  /// For an allele that trims to `variant`. Returns a doubt, if one leaves it without entries.
  std::string_view find(const Layout& layout, std::string_view key, const io::Allele& allele,
                        const Variant& variant, std::vector<std::string_view>& found);

 private:
  /// An entry or an ALT, under the hash of a name for its allele.
  using Named = std::pair<uint64_t, std::string_view>;

  void index_alts(const Layout& layout, const io::Allele& allele);
  void index_entries(const Layout& layout, std::string_view entries);
  void add_entries(uint64_t name, std::vector<std::string_view>& found) const;
  void find_by_name(const io::Allele& allele, const Variant& variant,
                    std::vector<std::string_view>& found) const;
  std::string_view find_by_change(const io::Allele& allele, const Variant& variant,
                                  std::vector<std::string_view>& found) const;

  io::Allele last_;
  bool several_ = false;  ///< ALTs; the two lists are then in order
  std::vector<Named> entries_;
  std::vector<Named> alts_;
  size_t dropped_ = 0;  ///< VEP drops the first base of an indel's alleles, where SnpEff does not

  // For bcftools, whose entries name a change or, outside the coding sequence, none.
  size_t sequence_alts_ = 0;
  size_t with_change_ = 0;
  bool only_snvs_ = false;
  bool has_joint_ = false;
  bool has_doubtful_ = false;
};

}  // namespace varfed::annotate
