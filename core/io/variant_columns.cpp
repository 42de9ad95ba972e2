#include "io/variant_columns.hpp"

#include <algorithm>
#include <iterator>

#include "base/strings.hpp"
#include "io/table_layout.hpp"
#include "io/variant_text.hpp"
#include "io/vcf_record.hpp"
#include "io/written_number.hpp"

namespace varfed::io {
namespace {

const Names variant_names{"variant", "variant_id", "gnomAD_ID"};
const Names coding_names{"hgvs_c",         "cDNA",       "cDNA_change", "c_change",
                         "c_dot",          "hgvs_cDNA",  "hgvs_coding", "nucleotide_change",
                         "coding_change",  "CDS_change", "DNA_change",  "nucleotide",
                         "c_nomenclature", "cNomen",     "c_hgvs",      "cDNA_variant",
                         "variant_cDNA",   "c_notation", "hgvs",        "mutation"};
const Names protein_names{"hgvs_p",       "protein_change", "p_change",          "p_dot",
                          "hgvs_protein", "aa_change",      "amino_acid_change", "p_nomenclature",
                          "pNomen",       "p_hgvs",         "p_notation"};
const Names other_name_names{"hgvs_g", "rsID", "dbSNP"};
const Names transcript_names{
    "transcript",         "transcript_id",        "RefSeq", "RefSeq_transcript", "RefSeq_id",
    "reference_sequence", "reference_transcript", "NM",     "NM_number",         "Feature"};

}  // namespace

Names VariantColumns::expected_names() {
  Names all{"loc.start", "loc.end", "c"};
  for (const Names* names : {&chrom_names, &pos_names, &end_names, &ref_names, &alt_names,
                             &variant_names, &coding_names, &protein_names, &other_name_names}) {
    all.insert(all.end(), names->begin(), names->end());
  }
  return all;
}

VariantColumns::VariantColumns(const TableReader& table) : table_(table), copy_number_(table) {
  const bool has_coordinates = table.find(chrom_names) && table.find(pos_names) &&
                               (table.find(alt_names) || table.find(end_names));
  // Beside coordinates, names serve only the rows that lack them, so two of a kind are no error.
  const auto find = [&](const Names& names) -> std::optional<size_t> {
    for (const std::string_view name : has_coordinates ? names : Names()) {
      const auto fits = [name](const std::string& heading) {
        return is_heading_for(heading, name);
      };
      const auto found = std::ranges::find_if(table.names(), fits);
      if (found != table.names().end()) return found - table.names().begin();
    }
    return has_coordinates ? std::nullopt : table.find(names);
  };
  coding_ = find(coding_names);
  protein_ = find(protein_names);
  whole_variant_ = find(variant_names);
  if (!whole_variant_ && !has_coordinates) whole_variant_ = find(other_name_names);
  // Labs also head these columns "c.", "p." and "Protein".
  if (!coding_ && !has_coordinates) coding_ = find({"c"});
  if (!protein_ && (coding_ || whole_variant_)) protein_ = find({"protein", "p"});
  if (coding_ || protein_ || whole_variant_) {
    gene_ = find(gene_names);
    transcript_ = find(transcript_names);
    if (!has_coordinates) return;
  }
  chrom_ = table.require(chrom_names);
  end_ = table.find(end_names);
  if (end_ && !table.find(ref_names) && !table.find(alt_names)) {
    pos_ = table.require(start_names);
    // The columns that tell ExomeDepth's, DECoN's and DNAcopy's tables.
    spans_count_from_one_ =
        table.find({"start.p", "start.b", "reads.expected", "loc.start"}).has_value();
    return;
  }
  pos_ = table.require(pos_names);
  ref_ = table.require(ref_names);
  alt_ = table.require(alt_names);
  spans_count_from_one_ = true;  // ANNOVAR's, whose REF is 0
}

std::vector<size_t> VariantColumns::columns() const {
  std::vector<size_t> read;
  for (const auto& column :
       {chrom_, pos_, end_, ref_, alt_, whole_variant_, gene_, transcript_, coding_, protein_}) {
    if (column) read.push_back(*column);
  }
  if (end_) std::ranges::copy(copy_number_.columns(), std::back_inserter(read));
  return read;
}

std::string_view VariantColumns::build() const {
  if (!pos_) return {};
  const std::string heading = name_key(table_.names()[*pos_]);
  if (heading.ends_with("grch37") || heading.ends_with("hg19")) return "GRCh37";
  return heading.ends_with("grch38") || heading.ends_with("hg38") ? "GRCh38" : "";
}

std::string VariantColumns::first_flaw(bool is_span) const {
  const std::string_view chrom = table_.cell(*chrom_);
  if (chrom.empty() || chrom.starts_with('#') || chrom.find('\t') != std::string_view::npos) {
    return table_.describe_cell(*chrom_, "which is no chromosome");
  }
  const bool needs_end = is_span || (end_ && table_.cell(*alt_).starts_with('<'));
  for (const size_t column : {*pos_, needs_end ? *end_ : *pos_}) {
    const WrittenNumber number = read_written_number(table_.cell(column));
    if (number.with_point.value_or(number.with_comma.value_or(-1)) < 0) {
      return table_.describe_cell(column, "which is no position");
    }
  }
  constexpr std::string_view no_allele = "which is no allele (for no bases, write '-')";
  if (is_span) return "";
  if (!is_sequence(table_.cell(*ref_))) return table_.describe_cell(*ref_, no_allele);
  return are_vcf_alleles(table_.cell(*alt_)) ? "" : table_.describe_cell(*alt_, no_allele);
}

bool VariantColumns::append_names(std::string& out) const {
  const auto cell = [this](std::optional<size_t> column) {
    return column && !is_missing(table_.cell(*column)) ? table_.cell(*column) : "";
  };
  const auto prefixed = [](std::string_view prefix, std::string_view change) {
    const bool is_bare = !change.empty() && change.find_first_of(".:") == std::string_view::npos &&
                         (is_digit(change[0]) || change[0] == '-' || change[0] == '*');
    return std::string(is_bare && !starts_with_variant(change) ? prefix : "").append(change);
  };
  const auto append = [&](std::string_view change) {
    // Where a cell holds two changes, it is not clear which has which protein change.
    const bool is_one = change.find_first_of(";,/") == std::string_view::npos;
    return mentions_variant(change) &&
           append_listed_variants(text("{} {} {} {}", cell(gene_), cell(transcript_), change,
                                       is_one ? cell(protein_) : ""),
                                  table_.lines(), out);
  };
  const std::string_view whole = cell(whole_variant_);
  if (starts_with_variant(whole)) return append_listed_variants(whole, table_.lines(), out);
  if (append(prefixed("c.", cell(coding_))) || append(whole)) return true;
  // The protein's change serves alone only where none of the DNA is given.
  return cell(coding_).empty() && mentions_variant(cell(protein_)) &&
         append_listed_variants(text("{} {} {}", cell(gene_), cell(transcript_), cell(protein_)),
                                table_.lines(), out);
}

std::string VariantColumns::append_row(std::string& out) const {
  if (!table_.misfit().empty()) return table_.misfit();
  if (!chrom_) {
    if (append_names(out)) return "";
    return table_.describe_cell(coding_.value_or(whole_variant_.value_or(protein_.value_or(0))),
                                "which is not a variant such as c.181T>G or 1-20915172-C-T");
  }
  const std::string_view alt = alt_ ? table_.cell(*alt_) : "";
  const bool is_span = !alt_ || (end_ && table_.cell(*ref_) == "0" && (alt == "-" || alt == "0"));
  if (std::string flaw = first_flaw(is_span); !flaw.empty()) return append_names(out) ? "" : flaw;

  Coordinates fields{.chrom = table_.cell(*chrom_), .pos = table_.integer(*pos_)};
  if (is_span && spans_count_from_one_) fields.pos = std::max<int64_t>(fields.pos - 1, 0);
  if (!is_span) fields.ref = table_.cell(*ref_);
  if (!alt_) {
    fields.alt = symbolic_alt(copy_number_.change(fields.chrom).value_or(SpanChange::loss));
  } else if (alt == "0" || alt == "<CNV>") {
    fields.alt = symbolic_alt(copy_number_.change(fields.chrom).value_or(SpanChange::unstated));
  } else {
    fields.alt = is_span ? "<DEL>" : alt;
  }
  if (end_ && fields.alt.starts_with('<')) fields.end = table_.integer(*end_);
  append_vcf_line(fields, out);
  return "";
}

}  // namespace varfed::io
