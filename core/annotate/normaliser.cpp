#include "annotate/normaliser.hpp"

#include <algorithm>

#include "annotate/genetic_code.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "io/vcf_record.hpp"

namespace varfed::annotate {
namespace {

std::string_view copy_in_upper_case(std::string_view bases, std::string& copy) {
  if (bases == "-") return {};
  if (copy.size() < bases.size()) copy.resize(bases.size());
  char* const upper = copy.data();
  // Most are a base or two, for which setting up SIMD costs more than it saves.
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t index = 0; index < bases.size(); ++index) upper[index] = to_upper(bases[index]);
  return {copy.data(), bases.size()};
}

bool is_base(char letter) { return base_index(letter) != unknown_base; }

std::string shortened(std::string_view bases) {
  constexpr size_t most = 20;
  return std::string(bases.substr(0, most)) + (bases.size() > most ? "..." : "");
}

}  // namespace

void trim_shared_bases(Variant& variant) {
  variant.start += io::trim_shared_bases(variant.ref, variant.alt);
  variant.end = variant.start + std::ssize(variant.ref);
}

void Normaliser::normalise(const io::Allele& allele, AnnotatedAllele& annotated) {
  Variant& variant = annotated.variant;
  variant = {};
  switch (allele.form) {
    case io::Allele::Form::bases:
      annotated.problem = read_bases(allele, variant);
      break;
    case io::Allele::Form::span:
      annotated.problem = read_span(allele, variant);
      break;
    case io::Allele::Form::unsupported:
      annotated.problem = refuse(
          allele.alt == io::unread_alt ? Problem::unreadable : Problem::unsupported, allele.note);
      break;
  }
  annotated.note = annotated.scorable() ? std::string_view() : note_;
  if (annotated.scorable() && genome_ != nullptr) align_left(variant);
}

Problem Normaliser::read_span(const io::Allele& allele, Variant& variant) {
  variant.start = allele.span_start;
  variant.end = allele.span_end;
  if (variant.end <= variant.start) {
    return refuse(Problem::invalid_allele, "the deletion covers no bases");
  }
  const Problem problem = locate(allele.chrom, variant);
  if (problem != Problem::none || genome_ == nullptr || variant.is_large_deletion()) {
    return problem;
  }
  ref_.resize(variant.end - variant.start);
  genome_->read_bases(contig_, variant.start, ref_);
  variant.ref = ref_;
  return std::ranges::all_of(ref_, is_base) ? Problem::none
                                            : refuse(Problem::no_sequence, no_sequence_note);
}

Problem Normaliser::read_bases(const io::Allele& allele, Variant& variant) {
  variant.ref = copy_in_upper_case(allele.ref, ref_);
  variant.alt = copy_in_upper_case(allele.alt, alt_);
  variant.start = std::clamp<int64_t>(allele.pos, -1, io::longest_contig) - !variant.ref.empty();
  variant.end = variant.start + std::ssize(variant.ref);
  const auto is_letter = [](char c) { return c >= 'A' && c <= 'Z'; };
  if (!std::ranges::all_of(variant.ref, is_letter) ||
      !std::ranges::all_of(variant.alt, is_letter)) {
    return refuse(Problem::invalid_allele, "REF or ALT is not a sequence of bases");
  }
  Problem problem = locate(allele.chrom, variant);
  if (problem == Problem::none && genome_ != nullptr) {
    problem = check_reference(variant, !variant.is_large_deletion());
  }
  if (problem != Problem::none) return problem;

  trim_shared_bases(variant);
  if (variant.ref.empty() && variant.alt.empty()) {
    return refuse(Problem::invalid_allele, "ALT is the same as REF");
  }
  if (variant.is_large_deletion()) variant.ref = {};
  if (!std::ranges::all_of(variant.ref, is_base) || !std::ranges::all_of(variant.alt, is_base)) {
    return refuse(Problem::invalid_allele, "the change has letters other than A, C, G and T");
  }
  if (std::ssize(variant.alt) > longest_insertion) {
    return refuse(Problem::unsupported,
                  text("insertions of more than {} bases are not scored", longest_insertion));
  }
  return Problem::none;
}

Problem Normaliser::locate(std::string_view chrom, Variant& variant) {
  if (variant.start < 0) return refuse(Problem::invalid_allele, "the position is below 1");
  if (genome_ == nullptr) {
    variant.contig = pack::canonical_contig(chrom);
    return Problem::none;
  }
  const std::optional<pack::ContigId> found = genome_->find_contig(chrom);
  if (!found) return refuse(Problem::unknown_contig, "the pack does not have this contig");
  contig_ = *found;
  const pack::Contig& contig = genome_->pack().contigs()[contig_];
  variant.contig = contig.name;
  // Callers of copy number round a terminal deletion's end up to their bin.
  if (variant.is_large_deletion() && variant.start + large_deletion <= contig.length) {
    if (variant.ref.empty()) variant.end = std::min(variant.end, contig.length);
  }
  if (variant.end > contig.length) {
    return refuse(Problem::ref_mismatch,
                  text("past the end of this contig, which has {} bases", contig.length));
  }
  if (!variant.is_large_deletion() && !genome_->covers(contig_, variant.start, variant.end)) {
    return refuse(Problem::no_sequence, "the pack has no sequence here: outside its regions");
  }
  return Problem::none;
}

Problem Normaliser::check_reference(const Variant& variant, bool needs_sequence) {
  // An insertion without a REF still needs the base that it follows.
  const size_t length = std::max<size_t>(variant.ref.size(), 1);
  if (genome_bases_.size() < length) genome_bases_.resize(length);
  const int64_t start =
      variant.ref.empty() ? std::max<int64_t>(variant.start - 1, 0) : variant.start;
  genome_->read_bases(contig_, start, {genome_bases_.data(), length});
  const std::string_view found(genome_bases_.data(), length);
  if (needs_sequence && !std::ranges::all_of(found, is_base)) {
    return refuse(Problem::no_sequence, no_sequence_note);
  }
  for (size_t index = 0; index < variant.ref.size(); ++index) {
    const char base = variant.ref[index];
    if (base == found[index] || !is_base(base) || !is_base(found[index])) continue;
    const size_t from = index < 20 ? 0 : index;
    return refuse(Problem::ref_mismatch,
                  text("REF has {} but the genome has {}{}", shortened(variant.ref.substr(from)),
                       shortened(found.substr(from)),
                       from == 0 ? "" : text(" at {}", variant.start + from + 1)));
  }
  return Problem::none;
}

void Normaliser::align_left(Variant& variant) {
  if (!variant.is_insertion() && !variant.is_deletion()) return;
  const std::string_view moved = variant.is_insertion() ? variant.alt : variant.ref;
  int64_t shift = 0;
  for (; shift < variant.start; ++shift) {
    const char before = genome_->base(contig_, variant.start - shift - 1);
    const char last = moved.empty() ? genome_->base(contig_, variant.end - shift - 1)
                                    : moved[moved.size() - 1 - shift % std::ssize(moved)];
    if (before != last || before == 'N') break;
  }
  variant.start -= shift;
  variant.end -= shift;
  if (moved.empty()) return;
  std::string& owner = variant.is_insertion() ? alt_ : ref_;
  char* const first = owner.data() + (moved.data() - owner.data());
  char* const past = first + moved.size();
  std::rotate(first, past - shift % std::ssize(moved), past);
}

Problem Normaliser::refuse(Problem problem, std::string_view note) {
  note_ = note;
  return problem;
}

}  // namespace varfed::annotate
