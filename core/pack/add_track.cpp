#include <tuple>

#include "base/strings.hpp"
#include "io/big_wig.hpp"
#include "io/wiggle.hpp"
#include "pack/draft.hpp"
#include "pack/track_coding.hpp"

namespace varfed::pack {
namespace {

/// Writes a track as runs, a contig at a time and in order of position.
class TrackWriter {
 public:
  TrackWriter(PackDraft& draft, const std::string& name, std::optional<NarrowCoding> narrow)
      : draft_(draft),
        layer_(draft.add_layer(LayerKind::track, name)),
        narrow_(std::move(narrow)),
        begun_(layer_.parts.size()) {}

  /// False if the contig has had its turn.
  bool begin(ContigId contig) {
    end_contig();
    draft_.listener.progress(text("{}: {}", layer_.name, draft_.directory.contigs[contig].name));
    contig_ = contig;
    const bool is_new = !begun_[contig];
    begun_[contig] = true;
    return is_new;
  }

  /// False if `span` does not come after the last.
  bool append(io::Span span, float value) {
    constexpr int32_t longest_filled_gap = 16;
    if (!runs_.empty() && span.start < runs_.back().end) return false;
    if (!std::isfinite(value) || span.start >= span.end) return true;
    if (runs_.empty() || span.start - runs_.back().end > longest_filled_gap) {
      runs_.push_back({span.start, span.start, draft_.pages.offset() + bytes_.size()});
    }
    if (runs_.back().end < span.start) put(no_value, span.start - runs_.back().end);
    put(value, span.end - span.start);
    runs_.back().end = span.end;
    bases_ += span.end - span.start;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    return true;
  }

  void finish() {
    end_contig();
    if (bases_ == 0) low_ = high_ = 0;
    const uint64_t whole = std::max({draft_.bases_with_sequence, bases_, uint64_t{1}});
    layer_.numbers = {low_, high_, static_cast<float>(bases_) / static_cast<float>(whole)};
    if (!narrow_) return;
    layer_.numbers.insert(layer_.numbers.end(), narrow_->levels().begin(), narrow_->levels().end());
  }

 private:
  void put(float value, int32_t count) {
    const uint16_t code = narrow_ ? narrow_->encode(value) : encode_wide(value);
    for (; count > 0; --count) {
      bytes_.push_back(static_cast<uint8_t>(code));
      if (!narrow_) bytes_.push_back(static_cast<uint8_t>(code >> 8));
      if (bytes_.size() >= size_t{1} << 16) flush();
    }
  }

  void flush() {
    draft_.pages.write(bytes_);
    bytes_.clear();
  }

  void end_contig() {
    flush();
    if (contig_) layer_.parts[*contig_] = draft_.pages.write(bytes_of(runs_));
    runs_.clear();
  }

  PackDraft& draft_;
  Layer& layer_;
  std::optional<NarrowCoding> narrow_;
  std::vector<bool> begun_;
  std::optional<ContigId> contig_;
  std::vector<Run> runs_;
  Bytes bytes_;
  uint64_t bases_ = 0;
  float low_ = INFINITY;
  float high_ = -INFINITY;
};

/// A track that covers much of a genome gets one byte a base. The source decides, and not the part
/// of it that is kept, so that a pack cut to regions scores as the whole one does.
std::optional<NarrowCoding> coding_for(const io::BigWig& file) {
  constexpr uint64_t most_wide_bases = 1'000'000'000;
  const auto [low, high] = file.range();
  if (file.bases_covered() <= most_wide_bases || !(low < high) || !std::isfinite(high - low)) {
    return std::nullopt;
  }
  return NarrowCoding(low, high);
}

void add_big_wig(PackDraft& draft, const std::string& name, const std::string& path) {
  io::BigWig file(path);
  TrackWriter writer(draft, name, coding_for(file));
  uint64_t used = 0;
  for (const io::BigWig::Contig& contig : file.contigs()) {
    draft.check_build(path, contig.name, contig.length);
    const auto id = draft.find_contig(contig.name);
    if (!id) continue;
    const int64_t length = draft.directory.contigs[*id].length;
    // hg19's chrM is another sequence than GRCh37's MT.
    if (canonical_contig(contig.name) == "MT" && contig.length != length) continue;
    if (!writer.begin(*id)) throw Error("{} has contig {} twice", path, quote(contig.name));
    ++used;
    const auto append = [&](const io::BigWig::Values& batch) {
      for (size_t index = 0; index < batch.values.size(); ++index) {
        const io::Span span{static_cast<int32_t>(batch.starts[index]),
                            static_cast<int32_t>(std::min<int64_t>(batch.ends[index], length))};
        if (span.start < 0 || !writer.append(span, batch.values[index])) {
          throw Error("{} is damaged: values overlap at {}:{}", path, contig.name, span.start);
        }
      }
    };
    for_each_kept(draft.kept_spans(*id), {0, static_cast<int32_t>(length)},
                  [&](io::Span span) { file.read(contig.name, span, append); });
  }
  writer.finish();
  draft.report_fit(path, used, used == 0 ? 1 : 0);
}

void add_wiggle(PackDraft& draft, const std::string& name, io::LineReader& lines) {
  TrackWriter writer(draft, name, std::nullopt);
  std::string contig_name;
  std::optional<ContigId> contig;
  std::span<const io::Span> kept;
  uint64_t used = 0;
  uint64_t outside = 0;
  io::read_wiggle(lines, [&](const io::BedRecord& record) {
    bool sorted = true;
    if (record.contig != contig_name) {
      contig_name = record.contig;
      contig = draft.find_contig(contig_name);
      if (contig) kept = draft.kept_spans(*contig);
      if (contig) sorted = writer.begin(*contig);
    }
    if (!contig || record.span.end > draft.directory.contigs[*contig].length) {
      ++outside;
      return;
    }
    ++used;
    for_each_kept(kept, record.span,
                  [&](io::Span span) { sorted = sorted && writer.append(span, record.value); });
    if (!sorted) lines.fail("values must be sorted by contig and position, and must not overlap");
  });
  writer.finish();
  draft.report_fit(lines.name(), used, outside);
}

/// Records that have a type also make a set for each type, called NAME.TYPE.
void add_intervals(PackDraft& draft, const std::string& name, io::LineReader& lines) {
  constexpr size_t most_types = 64;
  constexpr uint64_t most_intervals = 20'000'000;
  std::map<std::string, std::map<ContigId, std::vector<Interval>>> sets;
  uint64_t used = 0;
  uint64_t outside = 0;
  io::read_bed(lines, [&](const io::BedRecord& record) {
    const auto contig = draft.find_contig(record.contig);
    if (!contig || record.span.start >= draft.directory.contigs[*contig].length) {
      ++outside;
      return;
    }
    if (!std::isfinite(record.value)) return;
    if (++used > most_intervals)
      lines.fail("the limit is {} intervals; use bigWig", most_intervals);
    const Interval interval{record.span.start, record.span.end, record.value};
    sets[name][*contig].push_back(interval);
    if (record.kind.empty()) return;
    sets[text("{}.{}", name, to_lower(record.kind))][*contig].push_back(interval);
    if (sets.size() > most_types + 1) lines.fail("the limit is {} types", most_types);
  });
  draft.report_fit(lines.name(), used, outside);
  for (auto& [set_name, contigs] : sets) {
    Layer& layer = draft.add_layer(LayerKind::intervals, set_name);
    for (auto& [contig, intervals] : contigs) {
      std::ranges::sort(intervals, {}, [](const Interval& interval) {
        return std::tuple(interval.start, interval.end, interval.value);
      });
      layer.parts[contig] = draft.pages.write(bytes_of(intervals));
    }
  }
}

}  // namespace

void add_track(PackDraft& draft, const std::string& name, io::HashedSource& source) {
  constexpr uint32_t big_bed_magic = 0x8789f2eb;
  if (source.magic() == io::big_wig_magic) return add_big_wig(draft, name, source.name());
  if (source.magic() == big_bed_magic) {
    throw Error("{} is bigBed: turn it into BED with bigBedToBed", source.name());
  }
  io::LineReader lines(source);
  (io::is_wiggle(lines) ? add_wiggle : add_intervals)(draft, name, lines);
}

}  // namespace varfed::pack
