#include "annotate/annotator.hpp"
#include "features/groups.hpp"
#include "features/splice_sites.hpp"

// Gene models disagree on where UTRs end, so only the variants in or beyond one depend on that.
namespace varfed::features {
namespace {

/// Where translation now ends, as an offset in the unchanged mRNA.
int64_t new_stop(const annotate::Surroundings& around, const annotate::Effect& effect) {
  const annotate::Spliced& spliced = *around.spliced;
  const int64_t first = spliced.cds.start + effect.cds_position - 1;
  if ((effect.terms & annotate::term::stop_gained) != 0) return first;
  const int64_t resumes = first + around.change.length();
  const int64_t read = effect.cds_position - 1 + std::ssize(around.change.alt);
  const std::string& mrna = spliced.mrna();
  int64_t offset = resumes + (3 - read % 3) % 3;
  while (offset + 3 <= std::ssize(mrna) && annotate::translate(&mrna[offset], spliced.code) != '*')
    offset += 3;
  return offset;
}

/// A stop in the last exon or the 50 bases before it, or in the first 100 coding bases, is not
/// taken as a reason to destroy the mRNA.
float escapes_decay(const annotate::Surroundings& around, const annotate::Effect& effect) {
  if ((effect.terms & (annotate::term::stop_gained | annotate::term::frameshift)) == 0)
    return missing;
  const annotate::Spliced& spliced = *around.spliced;
  const int64_t stop = new_stop(around, effect);
  return stop >= spliced.exons.back().offset - 50 || stop < spliced.cds.start + 100 ? 1 : 0;
}

void fill_transcript(const Locus& locus, float* values) {
  ValueWriter out(values);
  const annotate::Effect& effect = locus.effect;
  if (effect.model == nullptr) return out.put_missing(10);
  out.put(effect.model->is_coding());
  if (!effect.model->is_coding()) return out.put_missing(9);

  const annotate::Surroundings& around = locus.annotator->surroundings();
  const annotate::Spliced& spliced = *around.spliced;
  const annotate::Range& coding = spliced.coding_extent;
  const int64_t exons = spliced.coding_exons;
  out.put(log_scale(effect.protein_length), log_scale(exons),
          log_scale(spliced.cds.length() / std::max<int64_t>(exons, 1)));
  if (!around.change.overlaps(coding.start, coding.end)) return out.put_missing(6);

  // An intronic variant takes the place of the nearer exon.
  size_t index = spliced.exon_after(around.change.start);
  if (effect.intron > 0 && SpliceNeighbours(spliced, around.change).donor_is_nearer()) --index;
  const annotate::Spliced::Exon& exon = spliced.exons[index];
  const int64_t length = std::min(exon.end, coding.end) - std::max(exon.start, coding.start);
  const int64_t place = std::clamp<int64_t>(around.change.start - exon.start, 0, exon.length());
  const int64_t before = std::max<int64_t>(exon.offset + place - spliced.cds.start, 0) / 3;
  out.put(log_scale(length), length % 3 == 0, log_scale(before),
          log_scale(effect.protein_length - before),
          static_cast<float>(before) / static_cast<float>(effect.protein_length + 1),
          escapes_decay(around, effect));
}

int count_near_change(std::string_view bases, std::string_view motif) {
  const size_t trimmed = annotate::Surroundings::flank - (motif.size() - 1);
  bases = bases.substr(trimmed, bases.size() - 2 * trimmed);
  int count = 0;
  for (size_t at = bases.find(motif); at < bases.size(); at = bases.find(motif, at + 1)) ++count;
  return count;
}

void fill_ends(const Locus& locus, float* values) {
  ValueWriter out(values);
  const annotate::Terms terms = locus.effect.terms;
  const bool at_start = (terms & (annotate::term::upstream | annotate::term::five_prime_utr)) != 0;
  const bool at_end = (terms & (annotate::term::downstream | annotate::term::three_prime_utr)) != 0;
  if (!at_start && !at_end) return out.put_missing(6);

  const annotate::Surroundings& around = locus.annotator->surroundings();
  const annotate::Spliced& spliced = *around.spliced;
  const int64_t position = around.change.start;
  const auto gain = [&around](std::string_view motif) {
    return count_near_change(around.after, motif) - count_near_change(around.before, motif);
  };
  const std::optional<int64_t> offset = spliced.offset_of(position);
  const bool in_utr = offset && spliced.transcript->is_coding();
  if (at_start) {
    out.put(log_scale(position - spliced.extent.start),
            in_utr ? log_scale(spliced.cds.start - *offset) : missing, in_utr ? gain("ATG") : 0);
    out.put_missing(3);
  } else {
    out.put_missing(3);
    out.put(log_scale(position + 1 - spliced.extent.end),
            in_utr ? log_scale(*offset + 1 - spliced.cds.end) : missing,
            gain("AATAAA") + gain("ATTAAA"));
  }
}

}  // namespace

Group transcript_group() {
  return {{.name = "transcript",
           .columns = {{"coding_transcript", 0, 1},
                       {"protein_length", 6, 13},
                       {"coding_exons", 1, 7},
                       {"mean_exon_length", 5, 11},
                       {"exon_length", 5, 12},
                       {"exon_in_frame", 0, 1},
                       {"residues_before", 0, 13},
                       {"residues_after", 0, 13},
                       {"protein_fraction", 0, 1},
                       {"escapes_nmd", 0, 1}}},
          small_classes(),
          true,
          fill_transcript};
}

Group transcript_ends_group() {
  return {{.name = "transcript_ends",
           .columns = {{"transcript_start_distance", -12, 12},
                       {"start_codon_distance", 0, 10},
                       {"upstream_atg_gain", -1, 1},
                       {"transcript_end_distance", -12, 12},
                       {"stop_codon_distance", 0, 12},
                       {"polyadenylation_gain", -1, 1}}},
          {VariantClass::noncoding, VariantClass::indel},
          true,
          fill_ends};
}

}  // namespace varfed::features
