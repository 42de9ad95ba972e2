#include "protein/exons.hpp"

#include <algorithm>

namespace varfed::protein {
namespace {

using Junctions = std::span<const Junction>;

/// Adds the longest row of junctions that are spaced alike, and those on either side of it.
void match_junctions(Junctions query, Junctions subject, std::vector<Run>& runs) {
  constexpr size_t fewest = 3;  // one exon may have another's length by chance
  Run best;
  for (size_t from = 0; from < query.size(); ++from) {
    for (size_t place = 0; place < subject.size(); ++place) {
      const auto alike = [&](const Junction& ours, const Junction& theirs) {
        return ours.splits_codon == theirs.splits_codon &&
               ours.residue - query[from].residue == theirs.residue - subject[place].residue;
      };
      const Junctions rest = query.subspan(from);
      const auto count = static_cast<size_t>(
          std::ranges::mismatch(rest, subject.subspan(place), alike).in1 - rest.begin());
      if (count > best.length) best = {from, place, count};
    }
  }
  if (best.length < fewest) return;
  match_junctions(query.first(best.query), subject.first(best.subject), runs);
  // A split codon may be completed by another exon.
  const size_t split = query[best.query].splits_codon ? 1 : 0;
  const size_t first = query[best.query].residue + split;
  runs.push_back({first, subject[best.subject].residue + split,
                  query[best.query + best.length - 1].residue - first});
  match_junctions(query.subspan(best.query + best.length),
                  subject.subspan(best.subject + best.length), runs);
}

}  // namespace

std::vector<Junction> junctions_from_gaps(const std::vector<bool>& lacks_mammals) {
  constexpr size_t margin = 2;
  std::vector<Junction> junctions;
  size_t gap = 0;
  for (size_t place = 0; place < lacks_mammals.size(); ++place) {
    if (!lacks_mammals[place] && (gap == 2 * margin || gap == 2 * margin + 1)) {
      junctions.push_back({place - gap + margin, gap > 2 * margin});
    }
    gap = lacks_mammals[place] ? gap + 1 : 0;
  }
  return junctions;
}

ExonMatch match_exons(const ExonStructure& query, const ExonStructure& subject) {
  if (query.length == subject.length) return {{{0, 0, query.length}}};
  std::vector<Run> rows;
  match_junctions(query.junctions, subject.junctions, rows);
  ExonMatch match;
  Run before;
  const auto guess_up_to = [&](const Run& after) {
    const size_t from = before.query + before.length;
    const size_t place = before.subject + before.length;
    const size_t length = std::min(after.query - from, after.subject - place);
    if (length == 0) return;
    const Run backwards = {after.query - length, after.subject - length, length};
    const Run forwards = {from, place, length};
    if (backwards == forwards) return match.sure.push_back(forwards);
    // Most isoforms differ in how they start.
    match.guessed.push_back(from == 0 ? backwards : forwards);
    match.guessed.push_back(from == 0 ? forwards : backwards);
  };
  for (const Run& run : rows) {
    guess_up_to(run);
    before = match.sure.emplace_back(run);
  }
  guess_up_to({query.length, subject.length, 0});
  return match;
}

}  // namespace varfed::protein
