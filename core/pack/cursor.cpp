#include <array>

#include "base/random.hpp"
#include "base/short_text.hpp"
#include "pack/state.hpp"
#include "pack/track_coding.hpp"

namespace varfed::pack {
namespace {

template <Plain T>
const std::vector<T>& items_of(const Pack::State& pack, const LazyParts<std::vector<T>>& parts,
                               ContigId contig) {
  return parts.get(*pack.source, contig, [](ByteView bytes) {
    return std::make_unique<std::vector<T>>(items_in<T>(bytes));
  });
}

const ContigGenes& genes_of(const Pack::State& pack, ContigId contig) {
  return pack.genes->get(*pack.source, contig, [&](ByteView bytes) {
    return std::make_unique<ContigGenes>(bytes, pack.source->name(), pack.directory);
  });
}

const Overlaps<Interval>& intervals_of(const Pack::State& pack, uint32_t set, ContigId contig) {
  return pack.interval_sets[set].get(*pack.source, contig, [](ByteView bytes) {
    return std::make_unique<Overlaps<Interval>>(items_in<Interval>(bytes));
  });
}

const KnownIndex& index_of(const Pack::State& pack, const LazyParts<KnownIndex>& layer,
                           ContigId contig) {
  return layer.get(*pack.source, contig, [&](ByteView bytes) {
    return std::make_unique<KnownIndex>(bytes, pack.source->name());
  });
}

/// Reads a layer that is stored as runs.
class RunReader {
 public:
  explicit RunReader(const io::RangeSource& source) : pages(source) {}

  /// Fills `out` from `start`: with `absent` between runs, and within them by
  /// `decode(run's offset, bases into the run, part of out)`.
  template <class T, class Decode>
  void read(const std::vector<Run>& runs, int64_t start, std::span<T> out, T absent,
            const Decode& decode) {
    const int64_t end = start + std::ssize(out);
    if (last_ < runs.size() && start >= runs[last_].start && end <= runs[last_].end) {
      return decode(runs[last_].offset, static_cast<uint64_t>(start - runs[last_].start), out);
    }
    last_ = std::ranges::upper_bound(runs, start, {},
                                     [](const Run& run) -> int64_t { return run.end; }) -
            runs.begin();
    int64_t done = start;
    for (size_t index = last_; index < runs.size() && runs[index].start < end; ++index) {
      const Run& run = runs[index];
      const int64_t from = std::max<int64_t>(done, run.start);
      const int64_t to = std::clamp<int64_t>(run.end, from, end);
      std::fill(out.begin() + (done - start), out.begin() + (from - start), absent);
      decode(run.offset, static_cast<uint64_t>(from - run.start),
             out.subspan(from - start, to - from));
      done = to;
    }
    std::fill(out.begin() + (done - start), out.end(), absent);
  }

  PageCache pages;

 private:
  size_t last_ = 0;
};

void unpack_bases(PageCache& pages, uint64_t offset, uint64_t first, std::span<char> out) {
  static constexpr auto letters = [] {
    std::array<std::array<char, 4>, 256> table{};
    for (size_t byte = 0; byte < table.size(); ++byte) {
      for (size_t place = 0; place < 4; ++place) table[byte][place] = "ACGT"[byte >> place * 2 & 3];
    }
    return table;
  }();
  for (size_t done = 0; done < out.size();) {
    const ByteView page = pages.from(offset + (first + done) / 4);
    const uint8_t* byte = page.data();
    size_t place = (first + done) % 4;
    const size_t end = std::min(out.size(), done + page.size() * 4 - place);
    if (place != 0) {
      while (place < 4 && done < end) out[done++] = letters[*byte][place++];
      ++byte;
    }
    const size_t whole_bytes = (end - done) / 4;
    char* const first_whole = out.data() + done;
#pragma GCC unroll 8
    for (size_t index = 0; index < whole_bytes; ++index) {
      std::memcpy(first_whole + 4 * index, letters[byte[index]].data(), 4);
    }
    byte += whole_bytes;
    done += 4 * whole_bytes;
    for (place = 0; done < end; ++place) out[done++] = letters[*byte][place];
  }
}

void decode_narrow(PageCache& pages, uint64_t offset, const float* levels, std::span<float> out) {
  for (size_t done = 0; done < out.size();) {
    for (const uint8_t code : pages.from(offset + done)) {
      out[done++] = code == missing_byte ? no_value : levels[code];
      if (done == out.size()) break;
    }
  }
}

void decode_wide(PageCache& pages, uint64_t offset, std::span<float> out) {
  // A code may lie across two pages.
  uint16_t code = 0;
  for (size_t done = 0; done < out.size() * 2;) {
    for (const uint8_t byte : pages.from(offset + done)) {
      code = static_cast<uint16_t>(code >> 8 | byte << 8);
      if (++done % 2 == 0) out[done / 2 - 1] = varfed::pack::decode_wide(code);
      if (done == out.size() * 2) break;
    }
  }
}

std::optional<float> find_frequency(PageCache& pages, const std::vector<FrequencyBlock>& blocks,
                                    int64_t start, uint32_t allele) {
  const auto after = std::ranges::upper_bound(
      blocks, start, {}, [](const FrequencyBlock& block) -> int64_t { return block.start; });
  if (after == blocks.begin()) return std::nullopt;
  const FrequencyBlock& block = *(after - 1);
  for (uint32_t low = 0, high = block.count; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    HashedFrequency record;
    pages.read(block.offset + uint64_t{middle} * sizeof(record),
               {reinterpret_cast<uint8_t*>(&record), sizeof(record)});
    if (record.start == start && record.allele == allele) return record.value;
    if (record.start < start || (record.start == start && record.allele < allele)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

/// Tries an allele at each of its places, from `start` to `room` bases on.
std::optional<float> find_hashed_frequency(PageCache& pages,
                                           const std::vector<FrequencyBlock>& blocks, int64_t start,
                                           int64_t room, std::string ref, std::string alt) {
  std::string& moved = ref.empty() ? alt : ref;
  for (int64_t shift = 0; shift <= room && !moved.empty(); ++shift) {
    const auto allele = static_cast<uint32_t>(hash_text(alt, hash_text(ref)));
    if (const auto found = find_frequency(pages, blocks, start + shift, allele)) return found;
    std::ranges::rotate(moved, moved.begin() + 1);
  }
  return std::nullopt;
}

/// Whether `known` is this allele, or the same insertion or deletion further along its repeat.
bool is_same_allele(const KnownVariant& known, int64_t start, int64_t end, std::string_view alt) {
  if (known.end - known.start != end - start || known.alt.size() != alt.size()) return false;
  const auto turn = alt.empty() ? 0 : static_cast<size_t>(known.start - start) % alt.size();
  return !known.is_reference && known.alt.starts_with(alt.substr(turn)) &&
         known.alt.ends_with(alt.substr(0, turn));
}

/// Of an allele that is listed twice, the higher frequency and the better review stand.
void add_facts(KnownFacts& facts, const KnownFacts& more) {
  if (facts.rsid == 0) facts.rsid = more.rsid;
  facts.frequency = std::max(facts.frequency, more.frequency);
  const auto standing = [](const ClinvarRecord& one) {
    return std::pair(one.stars, one.significance);
  };
  if (standing(more.clinvar) > standing(facts.clinvar)) facts.clinvar = more.clinvar;
}

}  // namespace

struct PackCursor::State {
  explicit State(const Pack& whole)
      : pack(whole),
        data(whole.state()),
        sequence(*data.source),
        frequency_pages(*data.source),
        population(*data.source),
        clinvar(*data.source) {
    for (size_t track = 0; track < data.tracks.size(); ++track) tracks.emplace_back(*data.source);
  }

  const Pack& pack;
  const Pack::State& data;
  RunReader sequence;
  std::vector<RunReader> tracks;
  PageCache frequency_pages;
  KnownReader population;
  KnownReader clinvar;
  std::string last_name;
  std::optional<ContigId> last_contig;
};

PackCursor::PackCursor(const Pack& pack) : state_(std::make_unique<State>(pack)) {}
PackCursor::PackCursor(PackCursor&&) noexcept = default;
PackCursor::~PackCursor() = default;

const Pack& PackCursor::pack() const { return state_->pack; }

std::optional<ContigId> PackCursor::find_contig(std::string_view name) {
  if (!same_text(name, state_->last_name)) {
    state_->last_name = name;
    state_->last_contig = pack().find_contig(name);
  }
  return state_->last_contig;
}

void PackCursor::decode_bases(ContigId contig, int64_t start, std::span<char> bases) {
  RunReader& reader = state_->sequence;
  reader.read(items_of(state_->data, *state_->data.sequence, contig), start, bases, 'N',
              [&](uint64_t offset, uint64_t first, std::span<char> out) {
                unpack_bases(reader.pages, offset, first, out);
              });
}

void PackCursor::move_window(ContigId contig, int64_t start) {
  window_contig_.reset();  // in case the pack turns out to be damaged
  window_start_ = (start - std::ssize(window_) / 4) & ~int64_t{3};
  decode_bases(contig, window_start_, window_);
  window_contig_ = contig;
}

void PackCursor::read_track(uint32_t track, ContigId contig, int64_t start,
                            std::span<float> values) {
  RunReader& reader = state_->tracks[track];
  const auto& parts = state_->data.tracks[track];
  const auto levels = std::span(parts.layer().numbers).subspan(track_summary_size);
  reader.read(items_of(state_->data, parts, contig), start, values, no_value,
              [&](uint64_t offset, uint64_t first, std::span<float> out) {
                if (levels.empty()) return decode_wide(reader.pages, offset + first * 2, out);
                decode_narrow(reader.pages, offset + first, levels.data(), out);
              });
}

float PackCursor::track_value(uint32_t track, ContigId contig, int64_t position) {
  float value = 0;
  read_track(track, contig, position, {&value, 1});
  return value;
}

bool PackCursor::covers(ContigId contig, int64_t start, int64_t end) {
  const Pack::State& data = state_->data;
  if (start < 0 || end > data.directory.contigs[contig].length) return false;
  if (!data.regions) return true;
  const std::vector<io::Span>& regions = items_of(data, *data.regions, contig);
  const auto region =
      std::ranges::lower_bound(regions, end, {}, [](io::Span span) -> int64_t { return span.end; });
  return region != regions.end() && region->start <= start;
}

void PackCursor::find_transcripts(ContigId contig, int64_t start, int64_t end,
                                  std::vector<const Transcript*>& found) {
  genes_of(state_->data, contig).transcripts.find(start, end, found);
}

void PackCursor::find_genes(ContigId contig, int64_t start, int64_t end,
                            std::vector<const Gene*>& found) {
  genes_of(state_->data, contig).genes.find(start, end, found);
}

void PackCursor::find_intervals(uint32_t set, ContigId contig, int64_t start, int64_t end,
                                std::vector<const Interval*>& found) {
  intervals_of(state_->data, set, contig).find(start, end, found);
}

std::span<const Transcript> PackCursor::transcripts(ContigId contig) {
  return genes_of(state_->data, contig).transcripts.items();
}

std::span<const Gene> PackCursor::genes(ContigId contig) {
  return genes_of(state_->data, contig).genes.items();
}

std::span<const Interval> PackCursor::intervals(uint32_t set, ContigId contig) {
  return intervals_of(state_->data, set, contig).items();
}

/// A source may have put an insertion or a deletion anywhere in its repeat.
int64_t PackCursor::room_to_the_right(ContigId contig, int64_t start, int64_t end,
                                      std::string_view alt) {
  constexpr int64_t longest_shift = 1000;
  if ((start == end) == alt.empty()) return 0;
  int64_t room = 0;
  for (; room < longest_shift; ++room) {
    const char first = alt.empty() ? base(contig, start + room) : alt[room % std::ssize(alt)];
    if (first == 'N' || first != base(contig, end + room)) break;
  }
  return room;
}

KnownFacts PackCursor::known(ContigId contig, int64_t start, int64_t end, std::string_view alt,
                             std::string_view ref) {
  const Pack::State& data = state_->data;
  KnownFacts facts;
  if (!data.population && !data.clinvar && !data.hashed_frequencies) return facts;
  const int64_t room = room_to_the_right(contig, start, end, alt);
  const auto add = [&](const KnownVariant& variant) {
    if (is_same_allele(variant, start, end, alt)) add_facts(facts, variant.facts);
    if (variant.is_reference && variant.start == start && variant.end == end) {
      facts.reference_class = variant.facts.clinvar.significance;
    }
  };
  if (data.population) {
    state_->population.visit(index_of(data, *data.population, contig), start, start + room, add);
  }
  if (data.clinvar) {
    state_->clinvar.visit(index_of(data, *data.clinvar, contig), start, start + room, add);
  }
  if (data.hashed_frequencies && std::ssize(ref) == end - start) {
    add_facts(facts, {.frequency = find_hashed_frequency(
                          state_->frequency_pages, items_of(data, *data.hashed_frequencies, contig),
                          start, room, std::string(ref), std::string(alt))});
  }
  return facts;
}

void PackCursor::visit_clinvar(ContigId contig, int64_t start, int64_t end,
                               const std::function<void(const KnownVariant&)>& visit) {
  const Pack::State& data = state_->data;
  if (!data.clinvar) return;
  state_->clinvar.visit(index_of(data, *data.clinvar, contig), start, end - 1, visit);
}

std::vector<RsidAllele> PackCursor::find_rsid(uint32_t rsid) {
  const Pack::State& data = state_->data;
  std::vector<RsidAllele> found;
  for (ContigId contig = 0; contig < data.directory.contigs.size(); ++contig) {
    if (data.population) {
      state_->population.find_rsid(index_of(data, *data.population, contig), contig, rsid, found);
    }
    if (data.clinvar) {
      state_->clinvar.find_rsid(index_of(data, *data.clinvar, contig), contig, rsid, found);
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

}  // namespace varfed::pack
