#pragma once

#include <string>

#include "base/quick_text.hpp"
#include "io/source.hpp"
#include "score/result.hpp"

// The score of every SNV in a stretch of the genome, as a track for a genome browser.
namespace varfed::score {

/// 0-based and half-open.
struct Region {
  pack::ContigId contig = 0;
  int64_t start = 0;
  int64_t end = 0;
};

/// A gene by its symbol, or a region such as "chr17:7,668,402-7,687,550", which counts from 1.
/// Throws a UsageError if the pack has neither.
Region find_region(std::string_view written, const pack::Pack& pack);

/// A VCF with a record of three ALTs for each base of the region that the pack has.
class EverySnv : public io::Source {
 public:
  EverySnv(std::string name, const pack::Pack& pack, Region region);
  size_t read(std::span<uint8_t> buffer) override;

 private:
  pack::PackCursor genome_;
  Region left_;
  std::string chrom_;
  std::string lines_ = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\n";
};

enum class TrackFormat : uint8_t {
  igv,       ///< IGV's own: a column, and so a track, for each ALT
  bedgraph,  ///< the highest of the three scores, for any browser
};

std::string track_header(TrackFormat format);
/// Replaces `out` with a line for each scored record of EverySnv's.
void write_track(const ScoredChunk& scored, TrackFormat format, QuickText& out);

}  // namespace varfed::score
