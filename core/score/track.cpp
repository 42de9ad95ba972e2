#include "score/track.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "score/columns.hpp"

namespace varfed::score {
namespace {

std::optional<int64_t> parse_position(std::string_view written) {
  std::string digits(trim(written));
  std::erase(digits, ',');
  return parse_integer(digits);
}

Region find_gene(std::string_view symbol, const pack::Pack& pack) {
  pack::PackCursor genome(pack);
  for (pack::ContigId contig = 0; contig < pack.contigs().size(); ++contig) {
    for (const pack::Gene& gene : genome.genes(contig)) {
      if (equal_ignoring_case(gene.symbol, symbol)) return {contig, gene.start, gene.end};
    }
  }
  throw UsageError("{} has no gene {}; give a symbol, or a region such as 17:7668402-7687550",
                   pack.name(), quote(symbol));
}

}  // namespace

Region find_region(std::string_view written, const pack::Pack& pack) {
  if (written.find(':') == std::string_view::npos) return find_gene(trim(written), pack);
  std::string_view rest = written;
  const std::string_view name = trim(take_until(rest, ':'));
  const auto contig = pack.find_contig(name);
  if (!contig) throw UsageError("{} has no chromosome {}", pack.name(), quote(name));
  const auto first = parse_position(take_until(rest, '-'));
  const auto last = rest.empty() ? first : parse_position(rest);
  const int64_t length = pack.contigs()[*contig].length;
  if (!first || !last || *first < 1 || *last < *first || *first > length) {
    throw UsageError("{} is no region: write CHROMOSOME:FIRST-LAST, with positions from 1 to {}",
                     quote(written), length);
  }
  return {*contig, *first - 1, std::min(*last, length)};
}

EverySnv::EverySnv(std::string name, const pack::Pack& pack, Region region)
    : Source(std::move(name)), genome_(pack), left_(region) {
  // Browsers know the chromosomes by UCSC's names, whatever else they accept.
  const std::string& contig = pack.contigs()[region.contig].name;
  chrom_ = contig == "MT" ? "chrM" : contig.size() <= 2 ? "chr" + contig : contig;
}

size_t EverySnv::read(std::span<uint8_t> buffer) {
  constexpr std::string_view alleles[] = {"\t.\tA\tC,G,T\n", "\t.\tC\tA,G,T\n", "\t.\tG\tA,C,T\n",
                                          "\t.\tT\tA,C,G\n"};
  for (; lines_.size() < buffer.size() && left_.start < left_.end; ++left_.start) {
    const char base = genome_.base(left_.contig, left_.start);
    if (base == 'N' || !genome_.covers(left_.contig, left_.start, left_.start + 1)) continue;
    append_integer((lines_ += chrom_) += '\t', left_.start + 1);
    lines_ += alleles[annotate::base_index(base)];
  }
  const size_t count = std::min(lines_.size(), buffer.size());
  std::memcpy(buffer.data(), lines_.data(), count);
  lines_.erase(0, count);
  return count;
}

std::string track_header(TrackFormat format) {
  constexpr std::string_view look = "viewLimits=0:1 autoScale=off color=178,34,52";
  if (format == TrackFormat::bedgraph) {
    return text("track type=bedGraph name=\"varfed, highest score\" visibility=full {}\n", look);
  }
  return text("#track graphType=bar {}\nChromosome\tStart\tEnd\tFeature\tto A\tto C\tto G\tto T\n",
              look);
}

void write_track(const ScoredChunk& scored, TrackFormat format, QuickText& out) {
  out.clear();
  for (size_t record = 0; record < scored.records.size(); ++record) {
    const size_t first = scored.starts[record];
    std::array<std::optional<float>, 4> scores;
    for (size_t index = first; index < scored.starts[record + 1]; ++index) {
      const Result& result = scored.results[index];
      if (result.submodel == nullptr) continue;
      scores[annotate::base_index(scored.alleles[index].alt[0])] = result.score;
    }
    const std::optional<float> highest = std::ranges::max(scores);
    if (!highest) continue;
    // The same digits as the table of results has.
    Row row(scored, first);
    const io::Allele& allele = scored.alleles[first];
    ((out += allele.chrom) += '\t') += row.integer(allele.pos - 1);
    ((out += '\t') += scored.records[record].pos) += '\t';
    out += format == TrackFormat::bedgraph ? row.four_decimals(*highest) : allele.ref;
    for (size_t base = 0; format == TrackFormat::igv && base < scores.size(); ++base) {
      (out += '\t') += scores[base] ? row.four_decimals(*scores[base]) : "NaN";
    }
    out += '\n';
  }
}

}  // namespace varfed::score
