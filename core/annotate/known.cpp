#include "annotate/known.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "io/vcf_record.hpp"

namespace varfed::annotate {

enum class FactsInFile::Fact : uint8_t {
  frequency,
  subpopulation_frequency,
  rsid,
  significance,
  review_status,
  disease,
  clinvar_id,
  revel,
  spliceai,
  alphamissense,
};

namespace {

using Fact = FactsInFile::Fact;

/// In lower case. A name that starts with '*' may have any prefix, such as "ClinVar_" or "dbNSFP_".
constexpr std::pair<Fact, std::string_view> names_of_facts[] = {
    {Fact::frequency,
     "gnomad_af gnomade_af gnomadg_af gnomad_exome_af gnomad_genome_af gnomad_exomes_af "
     "gnomad_genomes_af gnomad_exome_all gnomad_genome_all gnomad_af_popmax gnomad_popmax_af "
     "gnomad_af_grpmax af_gnomad af_popmax af_grpmax max_af exac_af exac_all af_exac af_tgp af_esp "
     "1000g_af 1000gp3_af 1000g2015aug_all topmed_af"},
    {Fact::rsid, "existing_variation avsnp150 avsnp151"},
    {Fact::significance, "*clnsig clin_sig"},
    {Fact::review_status, "*clnrevstat"},
    {Fact::disease, "*clndn"},
    {Fact::clinvar_id, "clinvar clinvar_id"},
    {Fact::revel, "*revel *revel_score"},
    {Fact::spliceai,
     "spliceai spliceai_pred_ds_ag spliceai_pred_ds_al spliceai_pred_ds_dg spliceai_pred_ds_dl"},
    {Fact::alphamissense, "*am_pathogenicity *alphamissense *alphamissense_score"}};

std::optional<Fact> fact_named(std::string_view written) {
  const std::string name = to_lower(written);
  for (auto [fact, names] : names_of_facts) {
    while (!names.empty()) {
      const std::string_view one = take_until(names, ' ');
      if (one.starts_with('*') ? name.ends_with(one.substr(1)) : name == one) return fact;
    }
  }
  return std::nullopt;
}

/// In an annotator's entry AF is a population's, where in INFO it is the file's own cohort's.
std::optional<Fact> fact_of_field(std::string_view name) {
  if (name == "AF") return Fact::frequency;
  return name == "MAX_AF" ? Fact::subpopulation_frequency : fact_named(name);
}

/// Raises `highest` to the greatest of the values from 0 to 1 in a list.
void raise(std::optional<double>& highest, std::string_view values) {
  while (!values.empty()) {
    const size_t end = std::min(values.find_first_of("&,|"), values.size());
    const std::optional<double> value = parse_number(values.substr(0, end));
    if (value >= 0.0 && value <= 1.0) highest = std::max(highest, value);
    values.remove_prefix(std::min(end + 1, values.size()));
  }
}

/// The part of an INFO value that belongs to an allele; empty where that cannot be told.
std::string_view own_part(std::string_view values, const io::Allele& allele, Fact fact) {
  const size_t other_alts = count_of(',', allele.all_alts);
  if (other_alts == 0 && fact != Fact::frequency) return values;
  // The list has a value for each ALT, or for REF too.
  const size_t extra = count_of(',', values) - other_alts;
  if (extra > 1 || values.find(",_") != std::string_view::npos) return {};
  return io::list_item(values, allele.alt_index + extra);
}

/// SpliceAI writes ALT|GENE| and then four scores, for each ALT and gene.
void raise_by_spliceai_entries(std::optional<double>& highest, std::string_view entries,
                               std::string_view alt) {
  while (!entries.empty()) {
    std::string_view entry = take_until(entries, ',');
    if (take_until(entry, '|') != alt) continue;
    take_until(entry, '|');
    for (int score = 0; score < 4; ++score) raise(highest, take_until(entry, '|'));
  }
}

/// The amino acid that a substitution makes of the codon at `codon`; 0 if it reaches beyond it.
char residue_after(const Spliced& spliced, int64_t codon, const Variant& variant) {
  std::string storage;
  const Change change = oriented(variant, spliced.strand.reverse, storage);
  const std::optional<Range> offsets = spliced.offsets_of(change);
  if (!offsets || offsets->start < codon || offsets->end > codon + 3 ||
      offsets->length() != std::ssize(change.alt)) {
    return 0;
  }
  std::string bases = spliced.mrna().substr(codon, 3);
  bases.replace(offsets->start - codon, change.alt.size(), change.alt);
  return translate(bases.data(), spliced.code);
}

}  // namespace

FactsInFile::FactsInFile(const io::VcfHeader& header) : annotations_(header, no_transcripts_) {
  for (const io::VcfHeader::InfoKey& key : header.info_keys) {
    if (const auto fact = fact_named(key.id)) info_keys_.emplace_back(key.id, *fact);
  }
  const std::vector<std::string>& fields = annotations_.field_names();
  for (size_t place = 0; place < fields.size(); ++place) {
    if (const auto fact = fact_of_field(fields[place])) fields_.emplace_back(place, *fact);
  }
  declares_nothing_ = header.info_keys.empty();
}

void FactsInFile::add(const io::Allele& allele, const Variant* variant, Known& known) {
  if (allele.info.size() <= 1) return;
  add_from_info(allele, known);
  if (fields_.empty() || variant == nullptr) return;
  highest_subpopulation_.reset();
  for (std::string_view entry : annotations_.entries(allele, *variant)) {
    size_t place = 0;
    for (const auto& [wanted, fact] : fields_) {
      for (; place < wanted; ++place) take_until(entry, '|');
      ++place;
      take(fact, take_until(entry, '|'), known);
    }
  }
  if (!known.frequency) known.frequency = highest_subpopulation_;
}

void FactsInFile::add_from_info(const io::Allele& allele, Known& known) {
  const auto add_value = [&](Fact fact, std::string_view values) {
    if (fact == Fact::spliceai && values.find('|') != std::string_view::npos) {
      raise_by_spliceai_entries(known.spliceai, values, allele.alt);
    } else if (!values.empty()) {
      take(fact, own_part(values, allele, fact), known);
    }
  };
  for (const auto& [key, fact] : info_keys_) add_value(fact, io::info_value(allele.info, key));
  for (std::string_view rest = declares_nothing_ ? allele.info : ""; !rest.empty();) {
    std::string_view values = take_until(rest, ';');
    if (const auto fact = fact_named(take_until(values, '='))) add_value(*fact, values);
  }
}

void FactsInFile::take(Fact fact, std::string_view value, Known& known) {
  if (value.empty() || value == ".") return;
  pack::ClinvarRecord& clinvar = known.clinvar;
  switch (fact) {
    case Fact::frequency:
      return raise(known.frequency, value);
    case Fact::subpopulation_frequency:
      return raise(highest_subpopulation_, value);
    case Fact::revel:
      return raise(known.revel, value);
    case Fact::spliceai:
      return raise(known.spliceai, value);
    case Fact::alphamissense:
      return raise(known.alphamissense, value);
    case Fact::rsid:
      known.rsid = pack::parse_rsid(value);
      return;
    case Fact::significance:
      // ClinVar's VCF had numbered classes until 2017. Its own key follows VEP's summary, and wins.
      if (!is_digit(value.front())) clinvar.significance = pack::parse_significance(value);
      return;
    case Fact::review_status:
      clinvar.stars = pack::stars_of(value);
      return;
    case Fact::disease:
      clinvar.disease = disease_ = pack::disease_of(value);
      return;
    case Fact::clinvar_id:
      clinvar.id = pack::parse_rsid(value, true);
      return;
  }
}

void add_same_residue(Annotator& annotator, std::string& names, Known& known) {
  const AnnotatedAllele& own = annotator.annotated();
  const Surroundings& around = annotator.surroundings();
  const Spliced& spliced = *around.spliced;
  const std::optional<int64_t> first = spliced.offset_of(around.change.start);
  if (!first) return;
  const int64_t codon = *first - (*first - spliced.cds.start) % 3;
  if (codon < 0 || codon + 3 > spliced.length()) return;

  std::string residues;
  const auto consider = [&](const pack::KnownVariant& other) {
    const pack::ClinvarRecord& record = other.facts.clinvar;
    const Variant variant{.start = other.start, .end = other.end, .ref = "N", .alt = other.alt};
    const bool is_own = other.start == own.variant.start && other.end == own.variant.end &&
                        other.alt == own.variant.alt;
    if (is_own || other.alt.empty() || !record.is_reviewed() ||
        !pack::is_pathogenic(record.significance)) {
      return;
    }
    const char residue = residue_after(spliced, codon, variant);
    if (residue == 0 || residue == '*' || residue == 'X' || residue == own.effect.ref_residue)
      return;
    if (residues.find(residue) == std::string::npos) residues += residue;
  };
  for (int64_t offset = codon; offset < codon + 3; ++offset) {
    const int64_t position = spliced.position_at(offset);
    const Range place = oriented(position, position + 1, spliced.strand.reverse);
    annotator.genome()->visit_clinvar(annotator.contig(), place.start, place.end, consider);
  }

  names.clear();
  for (const char residue : residues) {
    (residue == own.effect.alt_residue ? known.same_change_is_pathogenic
                                       : known.other_change_is_pathogenic) = true;
    names += text("{}p.{}{}{}", names.empty() ? "" : "&", residue_name(own.effect.ref_residue),
                  own.effect.protein_position, residue_name(residue));
  }
  known.same_residue = names;
}

}  // namespace varfed::annotate
