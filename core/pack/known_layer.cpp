#include "pack/known_layer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"

namespace varfed::pack {
namespace {

enum Flags : uint8_t {
  not_snv = 4,
  has_rsid = 8,
  has_frequency = 16,
  has_clinvar = 32,
  has_disease = 64,
  of_reference = 128,
};

constexpr std::string_view bases = "ACGT";
constexpr size_t records_in_block = 32;
constexpr size_t rsids_in_block = 256;
constexpr size_t longest_alt = UINT16_MAX;
constexpr size_t largest_block = records_in_block * (longest_alt + 64);
constexpr uint32_t no_disease = UINT32_MAX;

/// The index drops an rsID's lowest bits, which the records then tell apart.
constexpr int rsid_shift = 6;

constexpr double powers_of_ten[] = {1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11};

/// Three significant digits, as results show it: a thousand times the power's place, plus those.
uint16_t frequency_code(double frequency) {
  size_t place = 0;
  while (place + 1 < std::size(powers_of_ten) && frequency * powers_of_ten[place] < 99.95) ++place;
  return static_cast<uint16_t>(place * 1000 + std::lround(frequency * powers_of_ten[place]));
}

void put_varint(ByteWriter& out, uint32_t value) {
  for (; value >= 128; value >>= 7) out.put(static_cast<uint8_t>(value | 128));
  out.put(static_cast<uint8_t>(value));
}

/// Gathers entries into blocks, each of which starts with the step from its key to the last one.
class BlockWriter {
 public:
  BlockWriter(PageWriter& pages, size_t capacity) : pages_(pages), capacity_(capacity) {}

  ByteWriter& begin_entry(uint32_t key) {
    if (count_ == capacity_) flush();
    if (count_++ == 0) blocks_.push_back({.first = last_key_ = key});
    put_varint(bytes_, key - last_key_);
    last_key_ = key;
    return bytes_;
  }
  uint32_t block_number() const { return static_cast<uint32_t>(blocks_.size() - 1); }
  const std::vector<KeyedBlock>& finish() {
    if (count_ > 0) flush();
    return blocks_;
  }

 private:
  void flush() {
    const Extent extent = pages_.write(bytes_.bytes());
    blocks_.back().size = static_cast<uint32_t>(extent.size);
    blocks_.back().offset = extent.offset;
    bytes_ = {};
    count_ = 0;
  }

  PageWriter& pages_;
  size_t capacity_;
  size_t count_ = 0;
  uint32_t last_key_ = 0;
  ByteWriter bytes_;
  std::vector<KeyedBlock> blocks_;
};

void put_record(ByteWriter& out, const KnownVariant& variant, uint32_t disease) {
  const KnownFacts& facts = variant.facts;
  const size_t base = variant.end - variant.start == 1 && variant.alt.size() == 1
                          ? bases.find(variant.alt[0])
                          : std::string_view::npos;
  const bool in_clinvar = facts.clinvar.significance != Significance::none;
  out.put(static_cast<uint8_t>(
      (base < bases.size() ? base : size_t{not_snv}) | (facts.rsid != 0 ? has_rsid : 0) |
      (facts.frequency ? has_frequency : 0) | (in_clinvar ? has_clinvar : 0) |
      (disease != no_disease ? has_disease : 0) | (variant.is_reference ? of_reference : 0)));
  if (base >= bases.size()) {
    put_varint(out, variant.end - variant.start);
    put_varint(out, variant.alt.size());
    out.put_raw(as_bytes(variant.alt));
  }
  if (facts.rsid != 0) out.put(facts.rsid);
  if (facts.frequency) out.put(frequency_code(*facts.frequency));
  if (in_clinvar) {
    out.put(static_cast<uint8_t>(static_cast<int>(facts.clinvar.significance) | facts.clinvar.stars
                                                                                    << 4));
    out.put(static_cast<uint16_t>(facts.clinvar.id));
    put_varint(out, facts.clinvar.id >> 16);
  }
  if (disease != no_disease) put_varint(out, disease);
}

/// A ByteReader that costs no call or allocation, since a block is decoded for most variants.
class BlockDecoder {
 public:
  BlockDecoder(ByteView bytes, const io::RangeSource& source) : rest_(bytes), source_(source) {}

  bool done() const { return rest_.empty(); }
  void require(bool holds) const {
    if (!holds) fail(source_);
  }
  ByteView take(size_t size) {
    require(size <= rest_.size());
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }
  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }
  [[gnu::always_inline]] uint32_t varint() {
    uint32_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(shift < 32);
      const auto byte = get<uint8_t>();
      value |= static_cast<uint32_t>(byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

 private:
  /// Out of line, so that the others can be inlined.
  [[noreturn, gnu::noinline]] static void fail(const io::RangeSource& source) {
    throw Error("{} is damaged: a known variant is malformed", source.name());
  }

  ByteView rest_;
  const io::RangeSource& source_;
};

void get_record(BlockDecoder& in, int64_t start, const KnownIndex& index, KnownVariant& variant) {
  const auto flags = in.get<uint8_t>();
  const int64_t end = start + ((flags & not_snv) != 0 ? in.varint() : 1);
  in.require(end <= io::longest_contig);
  variant.start = static_cast<int32_t>(start);
  variant.end = static_cast<int32_t>(end);
  variant.alt = (flags & not_snv) != 0 ? as_text(in.take(in.varint())) : bases.substr(flags & 3, 1);
  variant.is_reference = (flags & of_reference) != 0;
  KnownFacts& facts = variant.facts;
  if ((flags & has_rsid) != 0) facts.rsid = in.get<uint32_t>();
  if ((flags & has_frequency) != 0) {
    const auto code = in.get<uint16_t>();
    in.require(code / 1000U < std::size(powers_of_ten) && (code <= 100 || code >= 1000));
    facts.frequency = static_cast<float>(code % 1000 / powers_of_ten[code / 1000]);
  }
  if ((flags & has_clinvar) != 0) {
    const auto review = in.get<uint8_t>();
    facts.clinvar = {static_cast<Significance>(review & 15), static_cast<uint8_t>(review >> 4),
                     in.get<uint16_t>()};
    facts.clinvar.id |= in.varint() << 16;
    in.require(facts.clinvar.significance <= Significance::pathogenic && facts.clinvar.stars <= 4);
  }
  if ((flags & has_disease) != 0) {
    const uint32_t disease = in.varint();
    in.require(disease < index.diseases.size());
    facts.clinvar.disease = index.diseases[disease];
  }
}

}  // namespace

KnownIndex::KnownIndex(ByteView bytes, const std::string& pack_name) {
  if (bytes.empty()) return;
  ByteReader in(bytes, pack_name);
  by_start = in.get_array<KeyedBlock>();
  by_rsid = in.get_array<KeyedBlock>();
  diseases.resize(in.get_count(4));
  for (std::string& disease : diseases) disease = in.get_string();
}

void KnownList::add(const KnownVariant& variant) {
  if (variant.alt.size() > longest_alt || letters_.size() > UINT32_MAX - longest_alt) return;
  const ClinvarRecord& clinvar = variant.facts.clinvar;
  uint32_t disease = no_disease;
  if (!clinvar.disease.empty()) {
    const auto [entry, is_new] =
        disease_numbers_.try_emplace(std::string(clinvar.disease), diseases_.size());
    if (is_new) diseases_.push_back(entry->first);
    disease = entry->second;
  }
  entries_.push_back({variant.start, variant.end, static_cast<uint32_t>(letters_.size()),
                      variant.facts.rsid, clinvar.id, disease,
                      variant.facts.frequency.value_or(no_value),
                      static_cast<uint16_t>(variant.alt.size()), clinvar.significance,
                      clinvar.stars, variant.is_reference});
  letters_ += variant.alt;
}

KnownVariant KnownList::variant_of(const Entry& entry) const {
  return {entry.start,
          entry.end,
          std::string_view(letters_).substr(entry.alt_offset, entry.alt_size),
          entry.is_reference != 0,
          {entry.rsid,
           std::isnan(entry.frequency) ? std::nullopt : std::optional(entry.frequency),
           {entry.significance, entry.stars, entry.clinvar_id}}};
}

std::vector<io::Span> KnownList::pathogenic_spans() const {
  constexpr int32_t longest = 100;
  std::vector<io::Span> spans;
  for (const Entry& entry : entries_) {
    if (is_pathogenic(entry.significance) && entry.end - entry.start <= longest) {
      spans.push_back({entry.start, entry.end});
    }
  }
  return spans;
}

Extent KnownList::write(PageWriter& pages, const std::function<bool(const KnownVariant&)>& wanted) {
  std::ranges::stable_sort(entries_, {}, &Entry::start);
  BlockWriter records(pages, records_in_block);
  std::vector<std::pair<uint32_t, uint32_t>> rsid_blocks;
  for (const Entry& entry : entries_) {
    const KnownVariant variant = variant_of(entry);
    if (!wanted(variant)) continue;
    put_record(records.begin_entry(entry.start), variant, entry.disease);
    if (entry.rsid != 0) rsid_blocks.emplace_back(entry.rsid >> rsid_shift, records.block_number());
  }
  ByteWriter part;
  part.put_array(records.finish());

  std::ranges::sort(rsid_blocks);
  rsid_blocks.erase(std::ranges::unique(rsid_blocks).begin(), rsid_blocks.end());
  BlockWriter rsids(pages, rsids_in_block);
  for (const auto& [rsid, block] : rsid_blocks) put_varint(rsids.begin_entry(rsid), block);
  part.put_array(rsids.finish());

  part.put<uint32_t>(diseases_.size());
  for (const std::string& disease : diseases_) part.put_string(disease);
  return pages.write(part.bytes());
}

size_t KnownReader::block_before(const std::vector<KeyedBlock>& blocks, int64_t key) {
  const auto after = std::ranges::lower_bound(
      blocks, key, {}, [](const KeyedBlock& block) -> int64_t { return block.first; });
  return after == blocks.begin() ? 0 : static_cast<size_t>(after - blocks.begin()) - 1;
}

void KnownReader::load(const KeyedBlock& block) {
  decoded_ = nullptr;
  BlockDecoder({}, source_).require(block.size <= largest_block);
  bytes_.resize(block.size);
  pages_.read(block.offset, bytes_);
}

const std::vector<KnownVariant>& KnownReader::records(const KnownIndex& index, size_t number) {
  const KeyedBlock& block = index.by_start[number];
  if (decoded_ == &block) return records_;
  load(block);
  records_.clear();
  int64_t start = block.first;
  for (BlockDecoder in(bytes_, source_); !in.done();) {
    start += in.varint();
    get_record(in, start, index, records_.emplace_back());
  }
  decoded_ = &block;
  return records_;
}

const KnownReader::RsidEntries& KnownReader::rsid_entries(const KnownIndex& index,
                                                          const KeyedBlock& block) {
  constexpr size_t most_kept = 8192;  // 16 MB
  if (const auto kept = rsid_blocks_.find(&block); kept != rsid_blocks_.end()) return kept->second;
  load(block);
  RsidEntries entries;
  entries.reserve(rsids_in_block);
  uint32_t key = block.first;
  for (BlockDecoder in(bytes_, source_); !in.done();) {
    const uint32_t step = in.varint();
    const uint32_t number = in.varint();
    in.require(step <= UINT32_MAX - key && number < index.by_start.size() &&
               entries.size() < rsids_in_block);
    entries.emplace_back(key += step, number);
  }
  if (rsid_blocks_.size() == most_kept) rsid_blocks_.erase(rsid_blocks_.begin());
  return rsid_blocks_[&block] = std::move(entries);
}

void KnownReader::find_rsid(const KnownIndex& index, ContigId contig, uint32_t rsid,
                            std::vector<RsidAllele>& found) {
  std::vector<uint32_t> numbers;
  const uint32_t wanted = rsid >> rsid_shift;
  for (size_t block = block_before(index.by_rsid, wanted);
       block < index.by_rsid.size() && index.by_rsid[block].first <= wanted; ++block) {
    for (const auto& [key, number] :
         std::ranges::equal_range(rsid_entries(index, index.by_rsid[block]), wanted, {},
                                  &RsidEntries::value_type::first)) {
      numbers.push_back(number);
    }
  }
  for (const uint32_t number : numbers) {
    for (const KnownVariant& variant : records(index, number)) {
      if (variant.facts.rsid != rsid || variant.is_reference) continue;
      found.push_back({contig, variant.start, variant.end, std::string(variant.alt)});
    }
  }
}

}  // namespace varfed::pack
