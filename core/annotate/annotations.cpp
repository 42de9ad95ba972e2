#include "annotate/annotations.hpp"

#include <algorithm>

#include "annotate/genetic_code.hpp"
#include "annotate/hgvs.hpp"
#include "base/strings.hpp"
#include "io/vcf_header.hpp"

namespace varfed::annotate {
namespace {

constexpr size_t npos = std::string_view::npos;

/// What VEP, SnpEff and bcftools call each field, in the order of AnnotationReader::Field.
constexpr std::string_view field_aliases[] = {"Allele",
                                              "ALLELE_NUM",
                                              "Consequence,Annotation",
                                              "SYMBOL,Gene_Name,gene",
                                              "Gene,Gene_ID",
                                              "Feature,Feature_ID,transcript",
                                              "BIOTYPE,Transcript_BioType,biotype",
                                              "EXON,Rank",
                                              "INTRON",
                                              "HGVSc,HGVS.c",
                                              "HGVSp,HGVS.p",
                                              "CDS_position,CDS.pos / CDS.length",
                                              "Protein_position,AA.pos / AA.length",
                                              "Amino_acids,amino_acid_change",
                                              "STRAND,strand",
                                              "MANE_SELECT,MANE",
                                              "MANE_PLUS_CLINICAL",
                                              "CANONICAL",
                                              "dna_change"};

/// Removes and returns the number that the text starts with; 0 if there is none.
int32_t take_number(std::string_view& rest) {
  int32_t number = 0;
  for (; !rest.empty() && is_digit(rest.front()); rest.remove_prefix(1)) {
    number = std::min(number, 100'000'000) * 10 + (rest.front() - '0');
  }
  return number;
}

/// "12/23" or "1398-1399/1863": the first number, and the total.
std::pair<int32_t, int32_t> place_and_total(std::string_view cell) {
  std::string_view place = take_until(cell, '/');
  return {take_number(place), take_number(cell)};
}

std::string_view after_colon(std::string_view name) { return name.substr(name.find(':') + 1); }

char take_residue(std::string_view& rest) {
  const char named = residue_letter(rest.substr(0, 3));
  const char residue = named != 0 || rest.empty() ? named : rest.front();
  rest.remove_prefix(std::min<size_t>(named != 0 ? 3 : 1, rest.size()));
  return residue;
}

/// From "V/L" or "V" (VEP), "1054V>1054L" or "1047V" (bcftools), or "p.Val1054Leu" (SnpEff).
void read_residues(std::string_view change, const Variant& variant, Effect& effect) {
  const bool is_hgvs = change.starts_with("p.");
  if (is_hgvs) change.remove_prefix(change.starts_with("p.(") ? 3 : 2);
  int32_t position = take_number(change);
  effect.ref_residue = take_residue(change);
  if (is_hgvs) position = take_number(change);
  if (position > 0) effect.protein_position = position;
  if (change.starts_with('/') || change.starts_with('>')) change.remove_prefix(1);
  take_number(change);
  const bool same = change.empty() || change.starts_with('=') || change.starts_with("%3D");
  effect.alt_residue = same ? effect.ref_residue : take_residue(change);
  if (effect.ref_residue == '-') effect.ref_residue = 0;
  const bool changes_one = is_missense(effect.terms) && !same && (change.empty() || change == ")");
  if (!variant.is_snv() && !changes_one) effect.alt_residue = 0;
}

/// bcftools leaves out what VEP would add, and calls a splice site that moves "synonymous".
Terms complete_bcftools_terms(Terms terms, bool coding_transcript) {
  if ((terms & (term::canonical_splice | term::frameshift)) != 0) terms &= ~Terms{term::synonymous};
  if (terms == term::splice_region && coding_transcript) terms |= term::intron;
  return terms;
}

}  // namespace

AnnotationReader::AnnotationReader(const io::VcfHeader& header, const TranscriptList& list)
    : list_(list) {
  for (const std::string_view key : {"CSQ", "vep", "ANN", "BCSQ"}) {
    const io::VcfHeader::InfoKey* declared = header.find_info(key);
    if (declared == nullptr || !read_format(declared->description)) continue;
    key_ = key;
    break;
  }
  absent_note_ = key_.empty() ? "there is no pack, and the file has no CSQ, ANN or BCSQ annotations"
                              : "there is no pack, and this allele has no " + key_ + " entry";
}

bool AnnotationReader::read_format(std::string_view description) {
  description.remove_prefix(description.rfind(':', description.find('|')) + 1);
  std::vector<std::string_view> names = split(description, '|');
  for (std::string_view& name : names) {
    constexpr std::string_view around = " '\"[]*";
    name.remove_prefix(std::min(name.find_first_not_of(around), name.size()));
    name = name.substr(0, name.find_last_not_of(around) + 1);
  }
  const auto column_of = [&names](std::string_view aliases) {
    while (!aliases.empty()) {
      const auto found = std::ranges::find(names, take_until(aliases, ','));
      if (found != names.end()) return static_cast<size_t>(found - names.begin());
    }
    return npos;
  };
  std::ranges::transform(field_aliases, columns_.begin(), column_of);
  if (columns_[amino_acids] != npos && column_of("amino_acid_change") != npos) {
    dialect_ = Dialect::bcftools;
    // Early versions of bcftools call the first field "consequence".
    columns_[consequence] = 0;
    columns_[dna_change] = columns_[amino_acids] + 1;
    return true;
  }
  dialect_ = column_of("Annotation") != npos ? Dialect::snpeff : Dialect::vep;
  field_names_.assign(names.begin(), names.end());
  return columns_[consequence] != npos;
}

void AnnotationReader::open(std::string_view entry) { split(entry, '|', cells_); }

std::string_view AnnotationReader::cell(size_t column) const {
  return column < cells_.size() ? cells_[column] : std::string_view();
}

std::string_view AnnotationReader::find_entries(const io::Allele& allele, const Variant& variant) {
  if (key_.empty()) return absent_note_;
  const std::string_view doubt = finder_.find(
      {dialect_, columns_[allele_field], columns_[allele_number], columns_[dna_change]}, key_,
      allele, variant, entries_);
  return doubt.empty() && entries_.empty() ? absent_note_ : doubt;
}

Effect AnnotationReader::open_effect(const Variant& variant) const {
  std::string_view words = field(consequence);
  if (words.starts_with('*')) words.remove_prefix(1);
  Effect effect = {.gene = field(field(symbol).empty() ? gene_id : symbol),
                   .transcript = field(feature),
                   .terms = parse_terms(words)};
  if (!field(strand).empty()) effect.strand = field(strand).starts_with('-') ? -1 : 1;
  if (dialect_ == Dialect::snpeff && effect.terms == term::intergenic) {
    return {.terms = term::intergenic};  // its "gene" is the two on either side
  }

  const auto [rank, ranks] = place_and_total(field(exon));
  const bool rank_is_intron = dialect_ == Dialect::snpeff && (effect.terms & term::intron) != 0;
  const auto [intron_rank, introns] =
      rank_is_intron ? std::pair(rank, ranks) : place_and_total(field(intron));
  effect.exon = rank_is_intron ? 0 : rank;
  // VEP writes "3-5/27" for several.
  std::string_view exons = field(exon);
  take_until(exons, '-');
  effect.last_exon = std::max(effect.exon, take_number(exons));
  effect.intron = effect.exon == 0 ? intron_rank : 0;
  effect.exon_count = introns > 0 ? introns + 1 : ranks;
  effect.cds_position = place_and_total(field(cds_position)).first;
  std::tie(effect.protein_position, effect.protein_length) =
      place_and_total(field(protein_position));
  // An indel's name has the first residue that changes, and its other fields the first codon
  // touched.
  const std::string_view name = after_colon(field(hgvs_p));
  const bool by_name = field(amino_acids).empty() || (!variant.is_snv() && name.starts_with("p."));
  read_residues(by_name ? name : field(amino_acids), variant, effect);
  return effect;
}

Standing AnnotationReader::open_standing() const {
  if (list_.has(field(feature)) || list_.has(field(mane_select))) return Standing::listed;
  if (!field(mane_select).empty() || !field(mane_plus_clinical).empty()) return Standing::mane;
  if (field(canonical) == "YES" || field(canonical) == "1") return Standing::canonical;
  return field(biotype) == "protein_coding" ? Standing::protein_coding : Standing::other;
}

std::string_view AnnotationReader::read(const io::Allele& allele, const Variant& variant,
                                        std::vector<Effect>& effects) {
  effects.clear();
  standings_.clear();
  const std::string_view note = find_entries(allele, variant);
  if (!note.empty()) return note;
  for (const std::string_view entry : entries_) {
    open(entry);
    Effect effect = open_effect(variant);
    if (effect.terms == 0) continue;
    effect.annotation = entry;
    // bcftools gives a transcript's splice region and its coding change an entry each.
    const auto earlier = dialect_ != Dialect::bcftools || effect.transcript.empty()
                             ? effects.end()
                             : std::ranges::find(effects, effect.transcript, &Effect::transcript);
    if (earlier == effects.end()) {
      effects.push_back(effect);
      standings_.push_back(open_standing());
    } else {
      const Terms both = earlier->terms | effect.terms;
      if (is_coding(effect.terms)) *earlier = effect;
      earlier->terms = both;
    }
  }
  for (size_t index = 0; index < effects.size(); ++index) {
    Effect& effect = effects[index];
    if (dialect_ == Dialect::bcftools) {
      effect.terms = complete_bcftools_terms(effect.terms, standings_[index] != Standing::other);
    }
    effect.preferred = true;
    for (size_t other = 0; other < effects.size() && effect.preferred; ++other) {
      effect.preferred =
          standings_[other] <= standings_[index] || effects[other].gene != effect.gene;
    }
  }
  return effects.empty() ? "its annotation has no consequence that varfed knows" : "";
}

void AnnotationReader::write_hgvs(const Effect& effect, Hgvs& names) {
  open(effect.annotation);
  names.coding.clear();
  names.protein.clear();
  names.coding += after_colon(field(hgvs_c));
  const std::string_view protein = after_colon(field(hgvs_p));
  const size_t escape = protein.find("%3D");
  names.protein += protein.substr(0, escape);
  if (escape != npos) (names.protein += '=') += protein.substr(escape + 3);
  if (protein.empty()) append_substitution(names.protein, effect);
}

std::span<const std::string_view> AnnotationReader::entries(const io::Allele& allele,
                                                            const Variant& variant) {
  if (!find_entries(allele, variant).empty()) return {};
  return entries_;
}

}  // namespace varfed::annotate
