#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "annotate/annotated_allele.hpp"
#include "annotate/annotation_entries.hpp"
#include "annotate/transcript_choice.hpp"
#include "io/allele.hpp"

namespace varfed::io {
struct VcfHeader;
}

namespace varfed::annotate {

/// Reads the consequences that VEP (CSQ), SnpEff (ANN) or bcftools (BCSQ) left in a VCF.
class AnnotationReader {
 public:
  AnnotationReader(const io::VcfHeader& header, const TranscriptList& list);

  /// The INFO key that it reads; empty if the header declares none.
  std::string_view key() const { return key_; }

  /// Replaces `effects` with those of the allele, which trims to `variant`.
  /// Returns why there are none, if so.
  std::string_view read(const io::Allele& allele, const Variant& variant,
                        std::vector<Effect>& effects);
  void write_hgvs(const Effect& effect, Hgvs& names);
  /// For the fields that are only shown: their names, and the allele's entries.
  const std::vector<std::string>& field_names() const { return field_names_; }
  std::span<const std::string_view> entries(const io::Allele& allele, const Variant& variant);

 private:
  enum Field : uint8_t {
    allele_field,
    allele_number,
    consequence,
    symbol,
    gene_id,
    feature,
    biotype,
    exon,
    intron,
    hgvs_c,
    hgvs_p,
    cds_position,
    protein_position,
    amino_acids,
    strand,
    mane_select,
    mane_plus_clinical,
    canonical,
    dna_change,
    field_count
  };

  bool read_format(std::string_view description);
  /// Splits an entry for `field`.
  void open(std::string_view entry);
  std::string_view cell(size_t column) const;
  std::string_view field(Field which) const { return cell(columns_[which]); }

  std::string_view find_entries(const io::Allele& allele, const Variant& variant);
  Effect open_effect(const Variant& variant) const;
  Standing open_standing() const;

  const TranscriptList& list_;
  std::string key_;
  std::string absent_note_;
  Dialect dialect_ = Dialect::vep;
  std::array<size_t, field_count> columns_{};
  std::vector<std::string> field_names_;

  EntryFinder finder_;
  std::vector<std::string_view> entries_;
  std::vector<std::string_view> cells_;
  std::vector<Standing> standings_;
};

}  // namespace varfed::annotate
