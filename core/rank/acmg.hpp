#pragma once

#include <span>
#include <string>
#include <vector>

#include "rank/ranking.hpp"

// The criteria of Richards et al. 2015, added up as the points of Tavtigian et al. 2020.
namespace varfed::rank {

enum class Strength : uint8_t { supporting, moderate, strong, very_strong, stand_alone };

std::string_view name_of(Strength strength);
/// Throws for any other text.
Strength parse_strength(std::string_view name);

struct Criterion {
  std::string_view code;
  Strength strength = Strength::supporting;
  std::string_view description = {};
};

/// All 28, each at its usual strength.
std::span<const Criterion> criteria();

struct Suggestion {
  std::string_view code;
  Strength strength = Strength::supporting;
  std::string reason;
  bool is_supported = true;  ///< false where the reason says what must be looked up first
};

/// From the allele alone.
std::vector<Suggestion> suggest_criteria(const RareAllele& allele);
/// With its family and its disease.
std::vector<Suggestion> suggest_criteria(const FamilyAllele& one, const Candidate& candidate,
                                         const Ranking& ranking);

struct Classification {
  int points = 0;
  int acmg_class = 3;
};

/// Throws for a criterion that is unknown, repeated, or at a strength that it cannot have.
Classification classify(std::span<const Criterion> accepted);

}  // namespace varfed::rank
