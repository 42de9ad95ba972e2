#pragma once

#include "js.hpp"
#include "score/result_writer.hpp"

namespace varfed::wasm {

/// A Scorer with all that it needs, for a worker that is handed chunks of a file.
class ChunkScorer {
 public:
  /// `header` is a VcfHeader's lines. `transcripts` and `lab` are streams, or null. `model` must
  /// outlive it.
  ChunkScorer(const std::string& name, const js::Uint8Array& header, const js::Ranges& pack,
              const model::Model& model, const std::string& sample,
              const emscripten::val& transcripts, const emscripten::val& lab);

  /// The calls below are about this chunk, until the next. `chosen` has a byte for each allele, or
  /// none for all, which every call but `write` and `detail` needs.
  void score(const js::Uint8Array& text, double first_line, const js::Uint8Array& chosen);
  /// The same for all of a chunk that is in the core already. It must stay there meanwhile.
  void score_in_place(const io::Chunk& chunk);
  /// Scores a row of the table again from its allele. False if that takes the record's INFO too.
  bool score_row(const score::Cells& cells);
  js::Uint8Array tally() const;
  js::Uint8Array table_rows() const;
  /// For each allele, the text of each column and a tab.
  js::Uint8Array cells() const;
  /// JSON: all that the variant's panel shows.
  std::string detail(size_t index);
  /// JSON: every missense change of some residues of a detail's protein.
  std::string missense_scores(const std::string& protein_json, size_t first, size_t count);

  /// Chooses the output's format by a file's name.
  void write_as(const std::string& file_name);
  js::Uint8Array write();
  /// Header lines for `start`, which takes those of every worker, joined.
  std::string undeclared();
  js::Uint8Array start(const std::string& undeclared);
  js::Uint8Array end();

  const score::ScoreJob& job() const { return job_; }
  const score::ScoredChunk& scored() const;

 private:
  score::ResultWriter& writer();

  std::unique_ptr<pack::Pack> pack_;
  score::ScoreJob job_;
  score::Scorer scorer_;
  /// For names of our own making, whose lines lack the columns and samples of the input's.
  score::ScoreJob names_job_;
  std::optional<score::Scorer> names_scorer_;
  io::Chunk chunk_;
  Bytes chosen_;
  const score::ScoredChunk* scored_ = nullptr;
  std::optional<score::ResultWriter> writer_;
  QuickText written_;
};

}  // namespace varfed::wasm
