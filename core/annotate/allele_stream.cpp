#include "annotate/allele_stream.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::annotate {
namespace {

size_t find_sample(const Input& input) {
  const std::vector<std::string>& samples = input.header.samples;
  if (input.sample.empty()) return 0;
  const auto found = std::ranges::find(samples, input.sample);
  if (found != samples.end()) return static_cast<size_t>(found - samples.begin());
  std::vector<std::string> first;
  for (size_t index = 0; index < std::min<size_t>(samples.size(), 10); ++index) {
    first.push_back(quote(samples[index]));
  }
  throw UsageError("{} has no sample {}; it has {}{}", input.name, quote(input.sample),
                   samples.empty() ? "none" : join(first, ", "),
                   samples.size() > first.size() ? " and more" : "");
}

/// By a contig's length or, where that is 0, by its RefSeq accession.
void check_contig(const Input& input, std::string_view contig, int64_t length) {
  const pack::Pack& pack = *input.pack;
  const std::string_view build = pack::build_of_contig(contig, length);
  if (build.empty() || pack.build().empty() || build == pack.build()) return;
  throw Error("{} is on {}, going by the {} of {}, and {} is {}. Use a pack of the file's build",
              input.name, build, length > 0 ? "length" : "name", contig, pack.name(), pack.build());
}

}  // namespace

void RefCounts::check_build(const Input& input) const {
  // On another build three REFs in four differ, and the rest agree by chance and would be scored
  // as the wrong variant. A few slips in a short hand-typed list are only noted.
  const bool most_differ = wrong >= 4 && 2 * wrong > checked;
  const bool many_differ = wrong >= 20 && 4 * wrong > checked;
  if (!most_differ && !many_differ) return;
  const std::string& build = input.pack->build();
  std::string_view likely = "another build";
  if (build == "GRCh37") likely = "GRCh38";
  if (build == "GRCh38") likely = "GRCh37";
  throw Error(
      "{} is probably on {}: {} of its first {} REFs differ from {}, which is {}. "
      "Use a pack of the file's build",
      input.name, likely, wrong, checked, input.pack->name(),
      build.empty() ? "of an unknown build" : build);
}

AlleleStream::AlleleStream(const Input& input)
    : input_(input),
      parser_(input.name, input.header, find_sample(input)),
      annotator_(input.pack, input.header, input.transcripts),
      info_frequency_(input.header) {
  if (input.pack != nullptr) check_header();
}

void AlleleStream::check_header() {
  const pack::Pack& pack = *input_.pack;
  const auto mitochondrion = pack.find_contig("MT");
  for (const io::VcfHeader::Contig& contig : input_.header.contigs) {
    check_contig(input_, contig.name, contig.length);
    other_mitochondrion_ |= mitochondrion && contig.length > 0 &&
                            pack::canonical_contig(contig.name) == "MT" &&
                            contig.length != pack.contigs()[*mitochondrion].length;
  }
}

void AlleleStream::read(const io::Chunk& chunk, ParsedChunk& parsed) {
  refs_ = {};
  parsed.records.clear();
  parsed.alleles.clear();
  parsed.starts.assign(1, 0);
  uint64_t line_number = chunk.first_line;
  io::VcfRecord record;
  for (std::string_view rest = chunk.text; !rest.empty(); ++line_number) {
    if (!parser_.parse(take_until(rest, '\n'), line_number, record, parsed.alleles)) continue;
    parsed.records.push_back(record);
    parsed.starts.push_back(static_cast<uint32_t>(parsed.alleles.size()));
  }
}

void AlleleStream::enter_contig(std::string_view name) {
  if (input_.pack != nullptr) check_contig(input_, name, 0);
  contig_as_written_ = name;
  on_mitochondrion_ = pack::canonical_contig(name) == "MT";
}

const AnnotatedAllele& AlleleStream::annotate(const io::Allele& allele) {
  static constexpr AnnotatedAllele on_other_mitochondrion{
      Problem::unknown_contig,
      "the file's mitochondrial genome is not the pack's: their lengths differ"};
  if (allele.chrom != contig_as_written_) enter_contig(allele.chrom);
  annotated_ = on_mitochondrion_ && other_mitochondrion_ ? &on_other_mitochondrion
                                                         : &annotator_.annotate(allele);
  if (input_.pack != nullptr && allele.form == io::Allele::Form::bases && allele.ref != "-" &&
      !on_mitochondrion_) {
    const bool wrong = annotated_->problem == Problem::ref_mismatch;
    refs_.checked += wrong || annotated_->scorable() ? 1 : 0;
    refs_.wrong += wrong ? 1 : 0;
  }
  return *annotated_;
}

std::optional<double> AlleleStream::frequency(const io::Allele& allele) {
  std::optional<double> highest = info_frequency_.highest(allele);
  if (!annotated_->scorable()) return highest;
  highest = std::max(highest, annotator_.population_frequency());
  if (input_.pack == nullptr || !input_.pack->has_frequencies()) return highest;
  const Variant& variant = annotated_->variant;
  return std::max<std::optional<double>>(
      highest,
      annotator_.genome()->frequency(annotator_.contig(), variant.start, variant.ref, variant.alt));
}

char AlleleStream::base_before(const io::Allele& allele) {
  pack::PackCursor* genome = annotator_.genome();
  if (genome == nullptr || (allele.ref != "-" && allele.alt != "-")) return 'N';
  const auto contig = genome->find_contig(allele.chrom);
  return contig ? genome->base(*contig, allele.pos - (allele.ref == "-" ? 1 : 2)) : 'N';
}

}  // namespace varfed::annotate
