#pragma once

#include <cmath>
#include <limits>

#include "pack/pack.hpp"
#include "pack/pages.hpp"

// The stream holds a signature, each layer's data, the directory, and a trailer that points to it.
namespace varfed::pack {

/// The numbers are stored. A reader passes over kinds that it does not know.
enum class LayerKind : uint32_t {
  sequence = 1,     ///< parts are Runs, over bases of two bits (A, C, G, T), lowest bits first
  genes = 2,        ///< parts are from encode_genes; its number is the count of bare genes
  track = 3,        ///< parts are Runs, over the codes of track_coding.hpp
  intervals = 4,    ///< parts are Intervals
  regions = 5,      ///< parts are Spans; without this layer the pack is whole
  frequencies = 6,  ///< parts are FrequencyBlocks, over Frequency records
};

/// One kind of data for every contig.
struct Layer {
  LayerKind kind = LayerKind::sequence;
  std::string name;
  std::vector<float> numbers;  ///< for a track: its summary, then any levels
  std::vector<Extent> parts;   ///< one a contig, read whole when that contig is first used
};

/// A track's least value, greatest value and coverage.
inline constexpr size_t track_summary_size = 3;

struct Directory {
  std::string build;
  std::string fingerprint;  ///< of the stream up to `hashed_size`
  uint64_t hashed_size = 0;
  uint32_t transcript_count = 0;
  std::vector<Contig> contigs;
  std::vector<std::string> gene_columns;
  std::vector<Layer> layers;
  std::vector<PackSource> sources;
};

void write_signature(PageWriter& pages);
/// Ends the pack, and sets the directory's fingerprint.
void write_directory(PageWriter& pages, Directory& directory);
Directory read_directory(const io::RangeSource& source);

/// Consecutive bases that have data, which starts on a byte at `offset` in the stream.
struct Run {
  int32_t start = 0;
  int32_t end = 0;
  uint64_t offset = 0;
};

template <Plain T>
ByteView bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(T)};
}

inline constexpr float no_value = std::numeric_limits<float>::quiet_NaN();

}  // namespace varfed::pack
