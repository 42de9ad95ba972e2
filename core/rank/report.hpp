#pragma once

#include <string>
#include <vector>

#include "rank/ranking.hpp"

// A ranking in words, for people.
namespace varfed::rank {

/// One row for each allele of each candidate.
std::string ranking_tsv(const Ranking& ranking);

/// What was searched, and what became of every allele.
std::vector<std::string> summary_lines(const Ranking& ranking);

/// Whether a column of `varfed score` is about the allele, and not about the sample that was shown.
bool is_about_allele(std::string_view column);

}  // namespace varfed::rank
