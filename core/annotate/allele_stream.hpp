#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "annotate/annotator.hpp"
#include "annotate/info_frequency.hpp"
#include "io/vcf_record.hpp"

namespace varfed::annotate {

/// A file of variants and what it is read against. Every thread's stream shares one.
struct Input {
  std::string name;
  io::VcfHeader header;
  const pack::Pack* pack = nullptr;      ///< null to use the file's own annotations
  std::string sample;                    ///< whose genotypes to show; empty for the first
  std::vector<std::string> transcripts;  ///< the lab's own choice for their genes
};

/// How many REFs were compared with the genome, and how many differed. MT is left out, since hg19's
/// differs from GRCh37's.
struct RefCounts {
  uint64_t checked = 0;
  uint64_t wrong = 0;

  /// Throws, naming the likely build, if too many differ.
  void check_build(const Input& input) const;
};

/// The lines of a chunk, split. Its views point into the chunk.
struct ParsedChunk {
  std::vector<io::VcfRecord> records;  ///< every line, with or without variants
  std::vector<io::Allele> alleles;     ///< in input order
  std::vector<uint32_t> starts;        ///< each record's first allele, then the count of all
};

/// The one way from a user's file to annotated alleles, for scoring, feature tables and training.
/// Features read its annotator. Facts that are only shown, such as a frequency, are kept here, out
/// of their reach. Each thread needs its own.
class AlleleStream {
 public:
  /// Throws if the header shows another build than the pack's, or lacks the sample. `input` must
  /// outlive the stream.
  explicit AlleleStream(const Input& input);

  /// False if there is neither a pack nor CSQ, ANN or BCSQ, so that nothing can be annotated.
  bool has_source() const { return !annotator_.source().empty(); }

  /// Starts on a chunk of the input's lines, and counts REFs afresh.
  void read(const io::Chunk& chunk, ParsedChunk& parsed);
  /// Takes an allele of a chunk or of a VariantReader. The calls below are about it, until the
  /// next.
  const AnnotatedAllele& annotate(const io::Allele& allele);

  Annotator& annotator() { return annotator_; }
  /// The highest in a reference population, by INFO, CSQ or the pack.
  std::optional<double> frequency(const io::Allele& allele);
  /// For an allele written as "-", which a VCF must anchor; else 'N'.
  char base_before(const io::Allele& allele);

  const RefCounts& refs() const { return refs_; }
  /// For a stream that has seen the whole input so far. Streams that share one add up their `refs`.
  void check_build() const { refs_.check_build(input_); }

 private:
  void check_header();
  void enter_contig(std::string_view name);

  const Input& input_;
  io::VcfParser parser_;
  Annotator annotator_;
  InfoFrequency info_frequency_;
  bool other_mitochondrion_ = false;

  std::string contig_as_written_;
  bool on_mitochondrion_ = false;
  const AnnotatedAllele* annotated_ = nullptr;
  RefCounts refs_;
};

}  // namespace varfed::annotate
