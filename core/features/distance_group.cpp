#include "annotate/annotator.hpp"
#include "base/format.hpp"
#include "features/groups.hpp"

namespace varfed::features {
namespace {

enum Element : uint8_t { start_codon, stop_codon, gene, utr, cds, exon, element_count };
constexpr std::string_view element_names[] = {"start_codon", "stop_codon", "gene",
                                              "utr",         "cds",        "exon"};

/// The distance from a variant to the nearest element of each kind: 0 inside one, 1 beside it.
class Nearest {
 public:
  Nearest(const annotate::Variant& variant, int64_t window) : variant_(variant), window_(window) {
    distances_.fill(window + 1);
  }

  void add(const pack::Transcript& transcript) {
    add(gene, transcript.gene->start, transcript.gene->end);
    for (const pack::Exon& part : transcript.exons) {
      add(exon, part.start, part.end);
      if (!transcript.is_coding()) continue;
      add(cds, std::max(part.start, transcript.cds_start), std::min(part.end, transcript.cds_end));
      add(utr, part.start, std::min(part.end, transcript.cds_start));
      add(utr, std::max(part.start, transcript.cds_end), part.end);
    }
    if (!transcript.is_coding()) return;
    if (!transcript.has(pack::Transcript::cds_start_incomplete)) {
      add_codon(start_codon, transcript, transcript.reverse);
    }
    if (!transcript.has(pack::Transcript::cds_end_incomplete)) {
      add_codon(stop_codon, transcript, !transcript.reverse);
    }
  }

  void write(float* values) const {
    for (const int64_t distance : distances_) {
      *values++ = distance <= window_ ? 1.0F / static_cast<float>(distance + 1) : 0.0F;
    }
  }

 private:
  void add(Element element, int64_t start, int64_t end) {
    if (start >= end) return;
    const int64_t gap = std::max<int64_t>({start - variant_.end, variant_.start - end, -1});
    distances_[element] = std::min(distances_[element], gap + 1);
  }

  /// The lowest or highest three coding bases, which an intron may part.
  void add_codon(Element element, const pack::Transcript& transcript, bool highest) {
    int32_t left = 3;
    for (size_t index = 0; index < transcript.exons.size() && left > 0; ++index) {
      const pack::Exon& part =
          transcript.exons[highest ? transcript.exons.size() - 1 - index : index];
      const int32_t start = std::max(part.start, transcript.cds_start);
      const int32_t end = std::min(part.end, transcript.cds_end);
      const int32_t taken = std::clamp(end - start, 0, left);
      add(element, highest ? end - taken : start, highest ? end : start + taken);
      left -= taken;
    }
  }

  const annotate::Variant& variant_;
  int64_t window_;
  std::array<int64_t, element_count> distances_{};
};

}  // namespace

Group distance_group(int64_t window) {
  FeatureGroup schema = {.name = text("distance_w{}", window)};
  for (const std::string_view element : element_names) {
    schema.columns.push_back({text("near_{}_w{}", element, window), 0, 1});
  }
  const auto fill = [window, found = std::vector<const pack::Transcript*>()](
                        const Locus& locus, float* values) mutable {
    locus.cursor->find_transcripts(locus.annotator->contig(), locus.variant.start - window,
                                   locus.variant.end + window, found);
    Nearest nearest(locus.variant, window);
    for (const pack::Transcript* transcript : found) nearest.add(*transcript);
    nearest.write(values);
  };
  return {schema, small_classes(), false, fill};
}

}  // namespace varfed::features
