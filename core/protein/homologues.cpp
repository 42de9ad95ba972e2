#include "protein/homologues.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::protein {
namespace {

bool is_residue(char letter) { return residue_index(letter) < residue_count; }

/// Henikoff and Henikoff's (1994): a sequence weighs more where its residues are rare ones, so
/// that twenty rodents do not outvote one marsupial.
std::vector<float> sequence_weights(size_t length, std::span<const Aligned> rows) {
  std::vector<std::array<float, residue_count + 1>> columns(length);
  for (const Aligned& row : rows) {
    size_t place = row.start;
    for (const char letter : row.letters) ++columns[place++][residue_index(letter)];
  }
  for (auto& column : columns) {
    column[residue_count] = 0;
    const float total = std::accumulate(column.begin(), column.end(), 0.0F);
    const auto kinds = static_cast<float>(std::ssize(column) - std::ranges::count(column, 0.0F));
    for (float& count : column) count = count > 0 ? total / (kinds * count) : 0;
  }
  std::vector<float> weights;
  for (const Aligned& row : rows) {
    float sum = 0;
    size_t place = row.start;
    for (const char letter : row.letters) sum += columns[place++][residue_index(letter)];
    const auto residues = std::ranges::count_if(row.letters, is_residue);
    weights.push_back(sum / static_cast<float>(std::max<ptrdiff_t>(residues, 1)));
  }
  return weights;
}

/// `trust` turns a letter's local identity into a weight.
template <class Trust>
void add_row(std::string_view human, const Aligned& row, size_t set, float depth,
             const Trust& trust, Tallies& tallies) {
  const std::vector<float> identity = local_identity(human, row);
  for (size_t along = 0; along < row.letters.size(); ++along) {
    if (!is_residue(row.letters[along])) continue;
    Tally& tally = tallies[row.start + along][set];
    tally.shares[residue_index(row.letters[along])] += trust(identity[along]);
    tally.depth += depth;
  }
}

void normalise(Tallies& tallies) {
  for (auto& sets : tallies) {
    for (Tally& tally : sets) {
      const float total = std::accumulate(tally.shares.begin(), tally.shares.end(), 0.0F);
      for (float& share : tally.shares) share = total > 0 ? share / total : 0;
    }
  }
}

}  // namespace

std::vector<float> local_identity(std::string_view human, const Aligned& aligned) {
  constexpr size_t reach = 8;
  constexpr int fewest_compared = 12;
  const std::string& letters = aligned.letters;
  std::vector<int> same = {0};
  std::vector<int> known = {0};
  for (size_t along = 0; along < letters.size(); ++along) {
    same.push_back(same.back() + (letters[along] == human[aligned.start + along]));
    known.push_back(known.back() + (is_residue(letters[along]) || letters[along] == '-'));
  }
  std::vector<float> identity(letters.size());
  for (size_t along = 0; along < letters.size(); ++along) {
    const auto around = [&](const std::vector<int>& sums) {
      return sums[std::min(along + reach + 1, letters.size())] - sums[along + 1] + sums[along] -
             sums[along - std::min(along, reach)];
    };
    identity[along] = static_cast<float>(around(same)) /
                      static_cast<float>(std::max(around(known), fewest_compared));
  }
  return identity;
}

Tallies tally_mammals(std::string_view human, std::span<const Aligned> species,
                      const std::vector<bool>& is_primate) {
  // A genome that differs greatly has more often been misaligned than evolved quickly.
  constexpr float heaviest = 1.5F;
  const std::vector<float> weights = sequence_weights(human.size(), species);
  Tallies tallies(human.size());
  for (size_t row = 0; row < species.size(); ++row) {
    const auto trust = [weight = std::min(weights[row], heaviest)](float identity) {
      return weight * (0.05F + identity * identity);
    };
    add_row(human, species[row], is_primate[row] ? 0 : 1, 1, trust, tallies);
  }
  normalise(tallies);
  return tallies;
}

Tallies tally_homologues(std::string_view human, std::span<const Aligned> hits) {
  const std::vector<float> weights = sequence_weights(human.size(), hits);
  Tallies tallies(human.size());
  for (size_t row = 0; row < hits.size(); ++row) {
    float same = 0;
    float compared = 0;
    size_t place = hits[row].start;
    for (const char letter : hits[row].letters) {
      same += letter == human[place++] ? 1 : 0;
      compared += is_residue(letter) ? 1 : 0;
    }
    if (same == compared) continue;  // the human protein itself
    const float difference = 1 - same / compared;
    const auto trust = [&](float identity) { return weights[row] * (0.15F + identity); };
    // A sequence that is nearly the human one says little by agreeing with it.
    const float depth = std::min(0.02F + 2 * difference, 1.0F);
    add_row(human, hits[row], difference < 0.5F ? 0 : 1, depth, trust, tallies);
  }
  normalise(tallies);
  return tallies;
}

Hit read_traceback(std::string_view operations, std::string_view human, size_t start) {
  Hit hit = {{start}};
  size_t subject = 0;
  const auto add = [&](std::optional<char> letter) {
    const size_t place = start + hit.aligned.letters.size();
    if (place >= human.size()) throw Error("the alignment is longer than its protein");
    hit.aligned.letters += letter.value_or(human[place]);
    hit.subject_offsets.push_back(letter == '-' ? subject : subject++);
  };
  while (!operations.empty()) {
    const auto digits = std::ranges::find_if_not(operations, is_digit) - operations.begin();
    if (digits == 0 && operations.size() < 2) throw Error("the alignment is cut short");
    if (digits > 0) {
      const int64_t same = parse_integer(operations.substr(0, digits)).value_or(INT64_MAX);
      for (int64_t count = 0; count < same; ++count) add(std::nullopt);
    } else if (operations[0] == '-') {
      ++subject;
    } else {
      add(operations[1]);
    }
    operations.remove_prefix(digits > 0 ? digits : 2);
  }
  return hit;
}

}  // namespace varfed::protein
