#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "annotate/annotator.hpp"
#include "annotate/known.hpp"
#include "io/vcf_record.hpp"

namespace varfed::annotate {

class NameResolver;
struct Resolution;
struct SpeltAllele;

/// A file of variants and what it is read against. Every thread's stream shares one.
struct Input {
  std::string name;
  io::VcfHeader header;
  const pack::Pack* pack = nullptr;      ///< null to use the file's own annotations
  std::string sample;                    ///< whose genotypes to show; empty for the first
  std::vector<std::string> transcripts;  ///< the lab's own choice for their genes
};

/// The build that a header shows, or nothing. Contig lengths outrank ##reference, which a lift-over
/// may leave as it was.
std::string_view build_of(const io::VcfHeader& header);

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
  ~AlleleStream();

  /// False if there is neither a pack nor CSQ, ANN or BCSQ, so that nothing can be annotated.
  bool has_source() const { return !annotator_.source().empty(); }

  /// Starts on a chunk of the input's lines, and counts REFs afresh. A name becomes the record of
  /// each allele that it stands for, and these last until the next chunk.
  void read(const io::Chunk& chunk, ParsedChunk& parsed);
  /// Takes an allele of a chunk or of a VariantReader. The calls below are about it, until the
  /// next.
  /// Where the pack knows nothing, the file's own annotations serve. An allele that cannot be
  /// scored still has the contig, start and end of its variant.
  const AnnotatedAllele& annotate(const io::Allele& allele);

  Annotator& annotator() { return *current_; }
  /// The allele itself or, for a name from a VariantReader, the one that it stands for.
  io::Allele placed(const io::Allele& allele) const {
    return allele.name.empty() || placed_.empty() ? allele : placed_[0];
  }
  /// Every gene that it overlaps, whether or not it can be scored.
  std::span<const std::string_view> genes();
  /// From the pack, or else from the file. `id` is its record's ID column.
  const Known& known(const io::Allele& allele, std::string_view id = {});
  /// For an allele written as "-", which a VCF must anchor; else 'N'.
  char base_before(const io::Allele& allele);

  const RefCounts& refs() const { return refs_; }
  /// For a stream that has seen the whole input so far. Streams that share one add up their `refs`.
  void check_build() const { refs_.check_build(input_); }

 private:
  void check_header();
  const Resolution& resolve(std::string_view name);
  void parse_named(const SpeltAllele& spelt, std::string_view name, io::VcfRecord& record,
                   std::vector<io::Allele>& alleles);
  void add_named_records(const io::VcfRecord& record, ParsedChunk& parsed);
  const AnnotatedAllele& annotate_name(const io::Allele& allele);
  const AnnotatedAllele& annotate_placed(const io::Allele& allele, const pack::Transcript* named);
  void enter_contig(std::string_view name);
  const AnnotatedAllele& annotate_from_pack(const io::Allele& allele,
                                            const pack::Transcript* named);
  const AnnotatedAllele& refuse(const io::Allele& allele, Problem problem, std::string_view note);
  bool can_check_ref(const io::Allele& allele);
  void add_facts_of_protein(const Resolution& resolution);
  void add_facts_in_pack(const io::Allele& allele);
  std::string_view deleted_bases(const io::Allele& allele);

  const Input& input_;
  io::VcfParser parser_;
  Annotator annotator_;
  std::optional<Annotator> from_file_;      ///< for a file that has annotations beside a pack
  std::unique_ptr<NameResolver> resolver_;  ///< made for the first name, as is the next
  std::optional<Annotator> of_proteins_;
  std::deque<std::string> named_texts_;  ///< the lines and notes that names have become
  std::vector<io::Allele> placed_;
  std::string named_gene_;
  FactsInFile facts_in_file_;
  bool header_confirms_build_ = false;
  bool other_mitochondrion_ = false;

  std::string contig_as_written_;
  std::string_view contig_;
  std::optional<pack::ContigId> contig_id_;
  Annotator* current_ = &annotator_;
  const AnnotatedAllele* annotated_ = nullptr;
  AnnotatedAllele refused_;
  std::vector<const pack::Gene*> found_genes_;
  std::vector<std::string_view> genes_;
  std::string bases_;
  Known known_;
  std::string same_residue_;
  RefCounts refs_;
};

}  // namespace varfed::annotate
