#pragma once

#include <optional>

#include "io/gzip.hpp"
#include "score/scorer.hpp"
#include "score/vcf_output.hpp"

namespace varfed::score {

struct OutputFormat {
  bool vcf = false;  ///< else TSV
  bool bgzip = false;
  bool provenance = false;  ///< above a TSV's header, as a VCF always has it
};

/// By the ending: ".vcf" or anything else, perhaps followed by ".gz" or ".bgz".
OutputFormat format_of(std::string_view file_name);

/// What a result must travel with, as names and values: the version, the sample, the build, the
/// pack, the model's hash and the research-use notice.
std::vector<std::pair<std::string, std::string>> provenance(const ScoreJob& job);

void append_tsv_line(const Cells& cells, QuickText& out);

/// A file is `start`, then each chunk's text in order, then `end`. One writer for each thread.
class ResultWriter {
 public:
  ResultWriter(const ScoreJob& job, OutputFormat format);

  /// `undeclared` is the union of every writer's, so a VCF's header is best made last.
  std::string start(const Declarations& undeclared = {});
  /// Replaces `out`. `chosen` has a flag for each result, or is empty for all. A VCF keeps whole
  /// records: each that has a chosen allele.
  void write(const ScoredChunk& chunk, QuickText& out, std::span<const uint8_t> chosen = {});
  std::string end() const;

  /// Header lines for what the records written use and the input's header lacks.
  const Declarations& undeclared() const { return vcf_.undeclared(); }

 private:
  std::string_view compressed(std::string_view plain);

  const ScoreJob& job_;
  OutputFormat format_;
  VcfOutput vcf_;
  std::optional<io::BgzipCompressor> compressor_;
  std::string compressed_;
};

}  // namespace varfed::score
