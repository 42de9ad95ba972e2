#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/quick_text.hpp"
#include "io/source.hpp"
#include "pack/known.hpp"
#include "pack/transcript.hpp"

// Positions are 0-based and ranges half-open. A range may run off either end of its contig.
namespace varfed::pack {

/// A record of a BED or narrowPeak track.
struct Interval {
  int32_t start = 0;
  int32_t end = 0;
  float value = 1;  ///< its signal or score; 1 where the source has none
};

/// A file that went into a pack.
struct PackSource {
  std::string role;  ///< "genome", "genes", "track phyloP100" and so on
  std::string name;
  std::string sha256;
};

/// The reference data of one genome build. Any number of threads may share one, each reading it
/// through a PackCursor of its own. Every read is verified: damage is an Error, never a value.
class Pack {
 public:
  /// Reads the table of contents alone.
  explicit Pack(std::unique_ptr<io::RangeSource> source);
  Pack(Pack&&) noexcept;
  Pack& operator=(Pack&&) noexcept;
  ~Pack();

  /// What messages call it.
  const std::string& name() const;
  /// "GRCh37", "GRCh38" and so on; empty for a genome that is not recognised.
  const std::string& build() const;
  /// A hash of its data in hexadecimal: the same for packs built from the same content.
  const std::string& fingerprint() const;
  /// The fingerprint that it would have without ClinVar and frequencies, which no feature reads.
  /// Packs that share it give a variant the same features, so their sites can train together.
  const std::string& reference_fingerprint() const;
  uint64_t size() const;
  const std::vector<PackSource>& sources() const;

  const std::vector<Contig>& contigs() const;
  /// By any of its spellings.
  std::optional<ContigId> find_contig(std::string_view name) const;
  uint32_t transcript_count() const;
  /// Genes that are known only by their extent.
  uint32_t bare_gene_count() const;

  /// Tracks have a value for each base (bigWig), and interval sets have records (BED, narrowPeak).
  const std::vector<std::string>& tracks() const;
  const std::vector<std::string>& interval_sets() const;
  /// In lower case, such as "pli" and "loeuf".
  const std::vector<std::string>& gene_columns() const;
  /// Places in those lists. Names match whatever their case.
  std::optional<uint32_t> find_track(std::string_view name) const;
  std::optional<uint32_t> find_interval_set(std::string_view name) const;
  std::optional<uint32_t> find_gene_column(std::string_view name) const;
  /// The least and the greatest value of a track.
  std::pair<float, float> track_range(uint32_t track) const;
  /// Its bases with a value as a share of the bases with sequence, and at most 1.
  double track_coverage(uint32_t track) const;
  bool has_frequencies() const;
  /// Such as "2025-01-31", or "undated"; empty if it has no ClinVar.
  std::string_view clinvar_date() const;
  bool is_cut_to_regions() const;
  /// Whether many of the coding genes have no sequence.
  bool is_partial() const;

  /// Checks every byte of the file. `progress` is told the share done so far.
  void verify(const std::function<void(double)>& progress = {}) const;

  struct State;
  const State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// Opens a file.
Pack open_pack(const std::string& path);

/// One thread's view of a pack, with its own cache of pages. Queries may come in any order, and
/// allocate nothing once their contig has been visited. The pack must outlive it.
class PackCursor {
 public:
  explicit PackCursor(const Pack& pack);
  PackCursor(PackCursor&&) noexcept;
  ~PackCursor();

  const Pack& pack() const;
  /// Pack::find_contig, remembering the last answer.
  std::optional<ContigId> find_contig(std::string_view name);

  /// The forward strand from `start`: A, C, G and T, or N where the pack has no sequence.
  void read_bases(ContigId contig, int64_t start, std::span<char> bases) {
    if (bases.size() > window_.size() / 2) return decode_bases(contig, start, bases);
    write_text({in_window(contig, start, std::ssize(bases)), bases.size()}, bases.data());
  }
  char base(ContigId contig, int64_t position) { return *in_window(contig, position, 1); }

  /// NaN where the track has no value.
  void read_track(uint32_t track, ContigId contig, int64_t start, std::span<float> values);
  float track_value(uint32_t track, ContigId contig, int64_t position);

  /// Whether a range is on its contig and, in a pack cut to regions, inside one. Elsewhere such a
  /// pack has only scraps of sequence and tracks, though it keeps every gene and interval.
  bool covers(ContigId contig, int64_t start, int64_t end);

  /// These replace `found` with what overlaps the range, in order of start. Widen the range to
  /// find neighbours. The pointers live as long as the pack.
  void find_transcripts(ContigId contig, int64_t start, int64_t end,
                        std::vector<const Transcript*>& found);
  void find_genes(ContigId contig, int64_t start, int64_t end, std::vector<const Gene*>& found);
  void find_intervals(uint32_t set, ContigId contig, int64_t start, int64_t end,
                      std::vector<const Interval*>& found);

  /// All of a contig's, in order of start.
  std::span<const Transcript> transcripts(ContigId contig);
  std::span<const Gene> genes(ContigId contig);
  std::span<const Interval> intervals(uint32_t set, ContigId contig);

  /// What is known of putting `alt` in place of a range. The allele is in upper case, trimmed of
  /// shared bases, and left-aligned. The disease's name lives as long as the pack.
  /// The frequencies of a 0.1.0 pack are found only with the bases of `ref`.
  KnownFacts known(ContigId contig, int64_t start, int64_t end, std::string_view alt,
                   std::string_view ref = {});
  /// ClinVar's variants that start in a range. Their ALTs last only for the visit.
  void visit_clinvar(ContigId contig, int64_t start, int64_t end,
                     const std::function<void(const KnownVariant&)>& visit);
  /// In the genome's order, and each where its source put it.
  std::vector<RsidAllele> find_rsid(uint32_t rsid);

 private:
  /// A variant's bases are read several times over, so those around it are kept decoded.
  const char* in_window(ContigId contig, int64_t start, int64_t count) {
    const int64_t place = start - window_start_;
    if (contig != window_contig_ || place < 0 || place + count > std::ssize(window_)) {
      move_window(contig, start);
    }
    return &window_[static_cast<size_t>(start - window_start_)];
  }
  int64_t room_to_the_right(ContigId contig, int64_t start, int64_t end, std::string_view alt);
  void move_window(ContigId contig, int64_t start);
  void decode_bases(ContigId contig, int64_t start, std::span<char> bases);

  struct State;
  std::unique_ptr<State> state_;
  std::array<char, 160> window_;
  std::optional<ContigId> window_contig_;
  int64_t window_start_ = 0;
};

}  // namespace varfed::pack
