#pragma once

#include <span>

#include "score/result.hpp"
#include "score/vcf_declarations.hpp"

namespace varfed {

/// The input's records with the results added to INFO, in place of any from an earlier run.
class VcfOutput {
 public:
  explicit VcfOutput(const VcfHeader& input);

  std::string header(const std::vector<std::pair<std::string, std::string>>& provenance,
                     const Declarations& undeclared) const;
  void append(const ScoredChunk& chunk, std::span<const uint8_t> chosen, std::string& out);
  const Declarations& undeclared() const { return undeclared_.declarations(); }

 private:
  void append_record(const ScoredChunk& chunk, const VcfRecord& record, size_t first, size_t end,
                     std::string& out);
  void append_results(const ScoredChunk& chunk, size_t first, size_t end, std::string& out);

  const VcfHeader& input_;
  bool scored_before_;
  UndeclaredNames undeclared_;
  std::vector<std::string> lists_;  ///< by field, for a record of several ALTs
};

}  // namespace varfed
