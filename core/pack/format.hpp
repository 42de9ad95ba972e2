#pragma once

#include <cmath>
#include <limits>

#include "pack/pack.hpp"
#include "pack/pages.hpp"

// The stream holds a signature, each layer's data, the directory, and a trailer that points to it.
namespace varfed::pack {

/// The numbers are stored. A reader passes over kinds that it does not know.
enum class LayerKind : uint32_t {
  sequence = 1,   ///< parts are Runs, over bases of two bits (A, C, G, T), lowest bits first
  genes = 2,      ///< parts are from encode_genes; its number is the count of bare genes
  track = 3,      ///< parts are Runs, over the codes of track_coding.hpp
  intervals = 4,  ///< parts are Intervals
  regions = 5,    ///< parts are Spans; without this layer the pack is whole
  /// As 0.1.0 wrote frequencies: parts are FrequencyBlocks, over HashedFrequency records.
  hashed_frequencies = 6,
  population = 7,  ///< known_layer.hpp has the layout; its name is the source's key for frequency
  clinvar = 8,     ///< the same; its name is the release's date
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
  std::string reference_fingerprint;  ///< see Pack::reference_fingerprint
  uint64_t clinvar_offset = 0;        ///< a refresh keeps the stream up to here; 0 until known
  bool partial = false;
};

void write_signature(PageWriter& pages);
/// The fingerprint that the pack would have if it ended here.
std::string fingerprint_so_far(const PageWriter& pages, const Directory& directory);
/// Ends the pack, and sets the directory's fingerprint.
void write_directory(PageWriter& pages, Directory& directory);
Directory read_directory(const io::RangeSource& source);

/// Consecutive bases that have data, which starts on a byte at `offset` in the stream.
struct Run {
  int32_t start = 0;
  int32_t end = 0;
  uint64_t offset = 0;
};

/// An allele of a sites VCF, trimmed but left where the file put it.
struct HashedFrequency {
  int32_t start = 0;
  uint32_t allele = 0;  ///< the low bits of hash_text(alt, hash_text(ref))
  float value = 0;
};

/// Records in order of start and hash. Those of one position are never parted.
struct FrequencyBlock {
  int32_t start = 0;
  uint32_t count = 0;
  uint64_t offset = 0;
};

template <Plain T>
ByteView bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(T)};
}

template <Plain T>
std::vector<T> items_in(ByteView bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  std::copy_n(bytes.begin(), items.size() * sizeof(T), reinterpret_cast<uint8_t*>(items.data()));
  return items;
}

inline constexpr float no_value = std::numeric_limits<float>::quiet_NaN();

}  // namespace varfed::pack
