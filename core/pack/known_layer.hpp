#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "pack/format.hpp"

// A layer of known variants. Each contig has blocks of records in order of start, and an index
// from rsIDs to those blocks. A record is:
//
//   varint  its start, less the one before it in the block
//   byte    an SNV's ALT in the lowest two bits, and the Flags of known_layer.cpp
//   then, as the flags say: the lengths of REF and ALT as varints, and ALT's letters; the rsID in
//   32 bits; the frequency in 16 bits; a byte with ClinVar's class (low four bits) and stars, and
//   its id as 16 bits and a varint of the rest; and the disease's place in the contig's list, as a
//   varint.
//
// An entry of the index is two varints: its rsID's upper bits, less the one before, and its block's
// number.
namespace varfed::pack {

/// Entries in order of a key, which is `first` for the first of them.
struct KeyedBlock {
  uint32_t first = 0;
  uint32_t size = 0;
  uint64_t offset = 0;
};

/// A contig's part of the layer.
struct KnownIndex {
  KnownIndex(ByteView bytes, const std::string& pack_name);

  std::vector<KeyedBlock> by_start;
  std::vector<KeyedBlock> by_rsid;
  std::vector<std::string> diseases;
};

/// One contig's variants, in any order, held in 32 bytes each until they are written.
class KnownList {
 public:
  void add(const KnownVariant& variant);
  /// Of every pathogenic variant that is short enough to be read from its sequence.
  std::vector<io::Span> pathogenic_spans() const;
  /// Writes those that `wanted` accepts, and returns the contig's part.
  Extent write(PageWriter& pages, const std::function<bool(const KnownVariant&)>& wanted);

 private:
  struct Entry {
    int32_t start, end;
    uint32_t alt_offset, rsid, clinvar_id, disease;
    float frequency;
    uint16_t alt_size;
    Significance significance;
    uint8_t stars : 7, is_reference : 1;
  };
  KnownVariant variant_of(const Entry& entry) const;

  std::deque<Entry> entries_;
  std::string letters_;
  std::vector<std::string> diseases_;
  std::unordered_map<std::string, uint32_t> disease_numbers_;
};

/// One thread's reader of a layer, which keeps the block that it read last.
class KnownReader {
 public:
  explicit KnownReader(const io::RangeSource& source) : source_(source), pages_(source) {}

  /// Visits the variants that start from `first` to `last`. Their ALTs last only for the visit.
  template <class Visit>
  void visit(const KnownIndex& index, int64_t first, int64_t last, const Visit& visit_one) {
    if (&index == gap_index_ && first >= gap_.start && last < gap_.end) return;
    const auto stop_at = [&](int64_t next_start) {
      gap_index_ = &index;
      gap_ = {static_cast<int32_t>(last + 1), static_cast<int32_t>(next_start)};
    };
    for (size_t block = block_before(index.by_start, first); block < index.by_start.size();
         ++block) {
      if (index.by_start[block].first > last) return stop_at(index.by_start[block].first);
      for (const KnownVariant& variant : records(index, block)) {
        if (variant.start > last) return stop_at(variant.start);
        if (variant.start >= first) visit_one(variant);
      }
    }
    stop_at(io::longest_contig);
  }
  void find_rsid(const KnownIndex& index, ContigId contig, uint32_t rsid,
                 std::vector<RsidAllele>& found);

 private:
  /// The first block that may hold `key`.
  static size_t block_before(const std::vector<KeyedBlock>& blocks, int64_t key);
  const std::vector<KnownVariant>& records(const KnownIndex& index, size_t number);
  /// Each is an rsID's upper bits, and the number of a block of records.
  using RsidEntries = std::vector<std::pair<uint32_t, uint32_t>>;
  const RsidEntries& rsid_entries(const KnownIndex& index, const KeyedBlock& block);
  void load(const KeyedBlock& block);

  const io::RangeSource& source_;
  PageCache pages_;
  Bytes bytes_;
  const KeyedBlock* decoded_ = nullptr;
  std::vector<KnownVariant> records_;
  /// Each rsID is sought in every contig, so a long list comes back to the same blocks.
  std::unordered_map<const KeyedBlock*, RsidEntries> rsid_blocks_;
  /// No variant starts here, so the next alleles of a sorted file often need no search.
  const KnownIndex* gap_index_ = nullptr;
  io::Span gap_;
};

}  // namespace varfed::pack
