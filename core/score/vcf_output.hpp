#pragma once

#include <span>

#include "base/quick_text.hpp"
#include "score/columns.hpp"
#include "score/vcf_declarations.hpp"

namespace varfed::score {

/// The input's records with the results added to INFO, in place of any from an earlier run.
class VcfOutput {
 public:
  explicit VcfOutput(const io::VcfHeader& input);

  std::string header(const std::vector<std::pair<std::string, std::string>>& provenance,
                     const Declarations& undeclared) const;
  void append(const ScoredChunk& chunk, std::span<const uint8_t> chosen, QuickText& out);
  const Declarations& undeclared() const { return undeclared_.declarations(); }

 private:
  void append_record(const ScoredChunk& chunk, const io::VcfRecord& record, size_t first,
                     size_t end, QuickText& out);
  void append_results(const ScoredChunk& chunk, size_t first, size_t end, QuickText& out);
  void append_entries_of_kind(Row& row, QuickText& out);

  const io::VcfHeader& input_;
  bool scored_before_;
  UndeclaredNames undeclared_;
  std::vector<QuickText> lists_;  ///< by column, for a record of several ALTs
  std::vector<std::pair<ResultKind, QuickText>> kinds_;  ///< their entries, by a hash
};

}  // namespace varfed::score
