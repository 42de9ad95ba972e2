#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// How two isoforms of a protein are matched, and how one finds the other among thousands.
namespace varfed::protein {

/// A stretch that two sequences share letter for letter. Places count from 0.
struct Run {
  size_t query = 0;
  size_t subject = 0;
  size_t length = 0;
  bool operator==(const Run&) const = default;
};

/// In the query's order. Isoforms differ by whole exons and builds by single residues, so exact
/// runs are enough, and a residue outside them is one that differs.
std::vector<Run> shared_runs(std::string_view query, std::string_view subject);

/// The lowest `count` hashes of a sequence's short words, ascending. Isoforms share most of theirs.
std::vector<uint32_t> sketch(std::string_view sequence, size_t count);

}  // namespace varfed::protein
