// Reads a population's sites VCF and ClinVar's VCF into layers of known variants.
#include "base/strings.hpp"
#include "io/vcf_record.hpp"
#include "pack/draft.hpp"

namespace varfed::pack {
namespace {

/// The result's ALT points into `letters`.
KnownVariant trimmed(const io::Allele& allele, std::string& letters) {
  (letters = allele.ref) += allele.alt;
  for (char& base : letters) base = to_upper(base);
  std::string_view ref(letters.data(), allele.ref.size());
  std::string_view alt = std::string_view(letters).substr(ref.size());
  const int64_t start = allele.pos - 1 + io::trim_shared_bases(ref, alt);
  return {static_cast<int32_t>(start), static_cast<int32_t>(start + std::ssize(ref)), alt};
}

bool lies_within(const io::Allele& allele, int64_t contig_length) {
  return allele.pos >= 1 && allele.pos - 1 + std::ssize(allele.ref) <= contig_length;
}

std::optional<float> frequency_of(const io::LineReader& lines, const io::Allele& allele,
                                  std::string_view key) {
  const std::string_view values = io::info_value(allele.info, key);
  // dbSNP's lists start with the frequency of REF.
  const bool starts_with_ref = count_of(',', values) == count_of(',', allele.all_alts) + 1;
  const std::string_view written = io::list_item(values, allele.alt_index + starts_with_ref);
  if (written.empty() || written == ".") return std::nullopt;
  const auto value = parse_number(written);
  if (!value || !(*value >= 0 && *value <= 1)) {
    lines.fail("{} is {}, which is not a frequency from 0 to 1", key, quote(written));
  }
  return static_cast<float>(*value);
}

std::optional<float> highest_frequency(const io::LineReader& lines, const io::Allele& allele,
                                       std::span<const std::string_view> keys) {
  std::optional<float> highest;
  for (const std::string_view key : keys) {
    highest = std::max(highest, frequency_of(lines, allele, key));
  }
  return highest;
}

std::string_view meta_text(const io::VcfHeader& header, std::string_view start) {
  for (const std::string_view line : header.meta_lines) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return {};
}

/// ClinVar and dbSNP give no contig lengths, and name their build instead.
void check_build(const PackDraft& draft, const std::string& name, const io::VcfHeader& header) {
  for (const auto& contig : header.contigs) draft.check_build(name, contig.name, contig.length);
  const std::string_view stated = meta_text(header, "##reference=").substr(0, 6);
  const std::string& build = draft.directory.build;
  if ((stated == "GRCh37" || stated == "GRCh38") && !build.empty() && stated != build) {
    throw Error("{} is for {}, going by its ##reference, and the genome is {}", name, stated,
                build);
  }
}

/// A pack cut to regions scores large deletions anywhere, and other variants only inside them.
bool can_be_scored(const PackDraft& draft, ContigId contig, const KnownVariant& variant) {
  constexpr int32_t large_deletion = 50;
  bool inside = variant.end - variant.start >= large_deletion;
  for_each_kept(draft.region_spans(contig), {variant.start - 1, variant.end + 1},
                [&](io::Span) { inside = true; });
  return inside;
}

/// A well-known allele lists dozens of conditions, in no order. This picks one that OMIM has, and
/// of those the one that the earlier records of its gene named most often.
class DiseaseChooser {
 public:
  std::string choose(std::string_view info) {
    std::string_view genes = io::info_value(info, "GENEINFO");
    if (const std::string_view gene = take_until(genes, '|'); gene != gene_) {
      gene_ = gene;
      mentions_.clear();
    }
    std::string_view identifiers = io::info_value(info, "CLNDISDB");
    std::string best;
    std::pair<bool, uint32_t> best_standing;
    for (std::string_view names = io::info_value(info, "CLNDN"); !names.empty();) {
      const bool in_omim = take_until(identifiers, '|').find("OMIM:") != std::string_view::npos;
      std::string disease = disease_of(take_until(names, '|'));
      if (disease.empty()) continue;
      const std::pair standing(in_omim, ++mentions_[disease]);
      if (standing <= best_standing) continue;
      best_standing = standing;
      best = std::move(disease);
    }
    return best;
  }

 private:
  std::string gene_;
  std::unordered_map<std::string, uint32_t> mentions_;
};

/// "2025-01-31" from that or from "20250131"; empty for anything else.
std::string date_of(std::string_view written) {
  std::string digits(written);
  std::erase(digits, '-');
  if (digits.size() != 8 || !std::ranges::all_of(digits, is_digit)) return {};
  return digits.insert(6, "-").insert(4, "-");
}

}  // namespace

void add_frequencies(PackDraft& draft, io::Source& source, const std::string& chosen_key) {
  io::LineReader lines(source);
  const io::VcfHeader header = io::read_vcf_header(lines);
  check_build(draft, lines.name(), header);
  std::vector<std::string_view> keys{chosen_key.empty() ? "AF" : std::string_view(chosen_key)};
  if (chosen_key.empty() && !header.find_info("AF") && header.find_info("CAF")) {
    keys = {"CAF", "TOPMED"};
  }
  const io::VcfParser parser(lines.name(), header);
  Layer& layer = draft.add_layer(LayerKind::population, std::string(keys.front()));
  KnownList list;
  std::optional<ContigId> current;
  const auto end_contig = [&] {
    if (current) layer.parts[*current] = list.write(draft.pages, [](auto&) { return true; });
    list = {};
  };
  uint64_t used = 0;
  uint64_t outside = 0;
  io::VcfRecord record;
  std::vector<io::Allele> alleles;
  std::string letters;
  std::string contig_name;
  std::optional<ContigId> contig;
  for (std::string_view line; lines.next(line); alleles.clear()) {
    if (!parser.parse(line, lines.line_number(), record, alleles)) continue;
    // The frequency of a site that failed its filters is mostly that of an artefact.
    if (!record.filter.empty() && record.filter != "." && record.filter != "PASS") continue;
    if (record.chrom != contig_name) contig = draft.find_contig(contig_name = record.chrom);
    if (contig && contig != current) {
      end_contig();
      if (layer.parts[*contig].offset != 0) lines.fail("a sites VCF must be sorted by contig");
      current = contig;
      draft.listener.progress(text("Frequencies: {}", record.chrom));
    }
    for (const io::Allele& allele : alleles) {
      if (allele.form != io::Allele::Form::bases) continue;
      const auto frequency = highest_frequency(lines, allele, keys);
      if (!frequency) continue;
      const bool fits = contig && lies_within(allele, draft.directory.contigs[*contig].length);
      ++(fits ? used : outside);
      if (!fits) continue;
      KnownVariant variant = trimmed(allele, letters);
      variant.facts = {parse_rsid(record.id), frequency};
      if (can_be_scored(draft, *contig, variant)) list.add(variant);
    }
  }
  end_contig();
  if (used + outside == 0) throw Error("{} has no {} in its INFO column", lines.name(), keys[0]);
  draft.report_fit(lines.name(), used, outside);
}

ClinvarRelease read_clinvar(io::Source& source) {
  constexpr std::string_view frequency_keys[] = {"AF_EXAC", "AF_TGP", "AF_ESP"};
  io::LineReader lines(source);
  ClinvarRelease release{.name = lines.name(), .header = io::read_vcf_header(lines)};
  const io::VcfParser parser(lines.name(), release.header);
  io::VcfRecord record;
  std::vector<io::Allele> alleles;
  std::string letters;
  DiseaseChooser diseases;
  for (std::string_view line; lines.next(line); alleles.clear()) {
    if (!parser.parse(line, lines.line_number(), record, alleles)) continue;
    Significance significance = parse_significance(io::info_value(record.info, "CLNSIG"));
    if (significance == Significance::conflicting &&
        parse_significance(io::info_value(record.info, "CLNSIGCONF")) > significance) {
      significance = Significance::conflicting_with_pathogenic;
    }
    if (significance == Significance::none) continue;
    if (alleles.size() > 1) lines.fail("ClinVar's VCF has one allele a line, and this has several");
    const bool is_reference = record.alts == ".";
    if (is_reference) {
      alleles.push_back(
          {.pos = *parse_integer(record.pos), .ref = record.ref, .info = record.info});
    }
    if (alleles.empty() || alleles[0].form != io::Allele::Form::bases ||
        !lies_within(alleles[0], io::longest_contig)) {
      continue;
    }
    KnownVariant variant = trimmed(alleles[0], letters);
    const std::string disease = diseases.choose(record.info);
    variant.is_reference = is_reference;
    variant.facts = {parse_rsid(io::info_value(record.info, "RS"), true),
                     highest_frequency(lines, alleles[0], frequency_keys),
                     {significance, stars_of(io::info_value(record.info, "CLNREVSTAT")),
                      parse_rsid(record.id.starts_with("rs") ? "" : record.id, true), disease}};
    release.variants[std::string(canonical_contig(record.chrom))].add(variant);
  }
  if (release.variants.empty()) {
    throw Error("{} is not ClinVar's VCF: no record has a CLNSIG", lines.name());
  }
  return release;
}

void add_clinvar(PackDraft& draft, ClinvarRelease release) {
  check_build(draft, release.name, release.header);
  draft.directory.clinvar_offset = draft.pages.offset();
  const std::string date = date_of(meta_text(release.header, "##fileDate="));
  Layer& layer = draft.add_layer(LayerKind::clinvar, date.empty() ? "undated" : date);
  uint64_t used = 0;
  for (auto& [name, list] : release.variants) {
    const auto contig = draft.find_contig(name);
    if (!contig) continue;
    ++used;
    layer.parts[*contig] = list.write(draft.pages, [&](const KnownVariant& variant) {
      return is_pathogenic(variant.facts.clinvar.significance) ||
             can_be_scored(draft, *contig, variant);
    });
  }
  if (used == 0) draft.report_fit(release.name, 0, release.variants.size());
}

}  // namespace varfed::pack
