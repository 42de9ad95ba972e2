#include <deque>
#include <tuple>

#include "base/strings.hpp"
#include "io/vcf_record.hpp"
#include "pack/draft.hpp"
#include "pack/frequencies.hpp"

namespace varfed::pack {
namespace {

/// Trims as the variants that will be looked up are trimmed: from the right, and then the left.
Frequency record_of(const io::Allele& allele, float value) {
  std::string ref(allele.ref);
  std::string alt(allele.alt);
  for (std::string* bases : {&ref, &alt}) {
    for (char& base : *bases) base = to_upper(base);
  }
  while (!ref.empty() && !alt.empty() && ref.back() == alt.back()) {
    ref.pop_back();
    alt.pop_back();
  }
  const auto shared = static_cast<size_t>(std::ranges::mismatch(ref, alt).in1 - ref.begin());
  return {static_cast<int32_t>(allele.pos - 1 + shared),
          hash_allele(std::string_view(ref).substr(shared), std::string_view(alt).substr(shared)),
          value};
}

Extent write_contig(PageWriter& pages, std::deque<Frequency>& records) {
  constexpr uint32_t block_size = 256;
  // Of an allele that is listed twice, the higher frequency stands.
  std::ranges::sort(records, {}, [](const Frequency& record) {
    return std::tuple(record.start, record.allele, -record.value);
  });
  std::vector<FrequencyBlock> blocks;
  Frequency last{.start = -1};
  for (const Frequency& record : records) {
    if (record.start == last.start && record.allele == last.allele) continue;
    if (blocks.empty() || (blocks.back().count >= block_size && record.start != last.start)) {
      blocks.push_back({record.start, 0, pages.offset()});
    }
    ++blocks.back().count;
    pages.write({reinterpret_cast<const uint8_t*>(&record), sizeof(record)});
    last = record;
  }
  records.clear();
  return pages.write(bytes_of(blocks));
}

/// Nothing where the file has no value for this allele.
std::optional<float> frequency_of(const io::LineReader& lines, const io::Allele& allele,
                                  const std::string& key) {
  const std::string_view written =
      io::list_item(io::info_value(allele.info, key), allele.alt_index);
  if (allele.form != io::Allele::Form::bases || written.empty() || written == ".")
    return std::nullopt;
  const auto value = parse_number(written);
  if (!value || !(*value >= 0 && *value <= 1)) {
    lines.fail("{} is {}, which is not a frequency from 0 to 1", key, quote(written));
  }
  return static_cast<float>(*value);
}

}  // namespace

void add_frequencies(PackDraft& draft, io::Source& source, const std::string& key) {
  io::LineReader lines(source);
  const io::VcfHeader header = io::read_vcf_header(lines);
  for (const auto& contig : header.contigs)
    draft.check_build(lines.name(), contig.name, contig.length);
  const io::VcfParser parser(lines.name(), header);
  Layer& layer = draft.add_layer(LayerKind::frequencies, key);
  std::deque<Frequency> records;
  std::optional<ContigId> current;
  uint64_t used = 0;
  uint64_t outside = 0;
  io::VcfRecord record;
  std::vector<io::Allele> alleles;
  for (std::string_view line; lines.next(line); alleles.clear()) {
    if (!parser.parse(line, lines.line_number(), record, alleles)) continue;
    // The frequency of a site that failed its filters is mostly that of an artefact.
    if (!record.filter.empty() && record.filter != "." && record.filter != "PASS") continue;
    const auto contig = draft.find_contig(record.chrom);
    if (contig && contig != current) {
      if (current) layer.parts[*current] = write_contig(draft.pages, records);
      if (layer.parts[*contig].offset != 0) lines.fail("a sites VCF must be sorted by contig");
      current = contig;
      draft.listener.progress(text("Frequencies: {}", record.chrom));
    }
    for (const io::Allele& allele : alleles) {
      const auto value = frequency_of(lines, allele, key);
      if (!value) continue;
      const bool fits = contig && allele.pos <= draft.directory.contigs[*contig].length;
      ++(fits ? used : outside);
      if (!fits) continue;
      const Frequency found = record_of(allele, *value);
      for_each_kept(draft.kept_spans(*contig), {found.start, found.start + 1},
                    [&](io::Span) { records.push_back(found); });
    }
  }
  if (current) layer.parts[*current] = write_contig(draft.pages, records);
  if (used + outside == 0) throw Error("{} has no {} in its INFO column", lines.name(), key);
  draft.report_fit(lines.name(), used, outside);
}

}  // namespace varfed::pack
