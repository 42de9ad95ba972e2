#include "rank/matching.hpp"

#include <algorithm>

#include "base/exact_math.hpp"

namespace varfed::rank {
namespace {

constexpr float never = -1000;
/// The absence of a sign that fewer patients have says little.
constexpr uint8_t frequent = 50;
/// A match that scores less is too loose to show as one.
constexpr float least_shown = 1.5F;

float higher(float a, float b) { return a > b ? a : b; }

std::optional<int> quoted_percent(const Disease& disease, size_t sign) {
  return disease.quotable[sign] != 0 ? std::optional<int>(disease.percents[sign]) : std::nullopt;
}

}  // namespace

PhenotypeMatcher::PhenotypeMatcher(const Ontology& ontology, const Phenotype& phenotype,
                                   const MatchWeights& weights)
    : ontology_(ontology), weights_(weights), denied_by_(ontology.terms.size(), no_term) {
  // A term adds nothing to a narrower one.
  std::vector<bool> implied(ontology.terms.size());
  for (const TermId term : phenotype.observed) {
    for (const TermId broader : ontology.lineage(term))
      implied[broader] = implied[broader] || broader != term;
  }
  for (const TermId term : phenotype.observed) {
    if (!implied[term]) observed_.push_back(term);
  }
  for (size_t first = 0; first < observed_.size(); first += lane_count) {
    add_block(std::span(observed_).subspan(first, std::min(lane_count, observed_.size() - first)));
  }
  const auto count = static_cast<double>(std::max<size_t>(1, observed_.size()));
  divisor_ = static_cast<float>(exact::exp(weights.damping * exact::log(count)));
  by_percent_[0] = never;
  for (size_t percent = 1; percent <= 100; ++percent) {
    by_percent_[percent] = weights.rarity * static_cast<float>(exact::log(percent / 100.0));
  }
  for (const TermId term : phenotype.excluded) denied_by_[term] = term;
  for (size_t term = 0; term < denied_by_.size() && !phenotype.excluded.empty(); ++term) {
    for (const TermId parent : ontology.terms[term].parents) {
      if (denied_by_[term] == no_term) denied_by_[term] = denied_by_[parent];
    }
  }
}

void PhenotypeMatcher::add_block(std::span<const TermId> terms) {
  // First, the information of the narrowest ancestor that each sign shares with each term.
  std::vector<Lanes>& values = blocks_.emplace_back(ontology_.terms.size());
  Lanes own{};
  for (size_t lane = 0; lane < terms.size(); ++lane) {
    own[lane] = ontology_.terms[terms[lane]].information;
    for (const TermId term : ontology_.lineage(terms[lane])) {
      values[term][lane] = ontology_.terms[term].information;
    }
  }
  for (size_t sign = 0; sign < values.size(); ++sign) {
    Lanes shared = values[sign];
    for (const TermId parent : ontology_.terms[sign].parents) {
      for (size_t lane = 0; lane < lane_count; ++lane) {
        shared[lane] = higher(shared[lane], values[parent][lane]);
      }
    }
    values[sign] = shared;
  }
  for (size_t sign = 0; sign < values.size(); ++sign) {
    const float information = ontology_.terms[sign].information;
    Lanes scores = values[sign];
    for (size_t lane = 0; lane < lane_count; ++lane) {
      const float shared = scores[lane];
      const float gaps =
          weights_.term_gap * (own[lane] - shared) + weights_.sign_gap * (information - shared);
      scores[lane] = shared + (shared < own[lane] ? -gaps : weights_.exact);
    }
    values[sign] = scores;
  }
}

/// A disease with many signs explains any term by chance.
float PhenotypeMatcher::breadth_of(const Disease& disease) const {
  uint32_t percents = 100;
  for (const uint8_t percent : disease.percents) percents += percent;
  return weights_.breadth * static_cast<float>(exact::log(percents / 1000.0));
}

DiseaseFit PhenotypeMatcher::fit(const Disease& disease) const {
  DiseaseFit fit;
  const float chance = weights_.chance + breadth_of(disease);
  size_t left = observed_.size();
  for (const std::vector<Lanes>& values : blocks_) {
    Lanes best;
    best.fill(never);
    for (size_t index = 0; index < disease.signs.size(); ++index) {
      const Lanes& scores = values[disease.signs[index]];
      const float rarity = by_percent_[disease.percents[index]];
      for (size_t lane = 0; lane < lane_count; ++lane) {
        best[lane] = higher(best[lane], scores[lane] + rarity);
      }
    }
    for (size_t lane = 0; lane < lane_count && left > 0; ++lane, --left) {
      fit.match += higher(best[lane] - chance, 0) / divisor_;
    }
  }
  uint32_t denied = 0;
  for (size_t index = 0; index < disease.signs.size(); ++index) {
    const uint8_t percent = disease.percents[index];
    if (percent > frequent && denied_by_[disease.signs[index]] != no_term)
      denied += percent - frequent;
  }
  fit.contradiction = static_cast<float>(denied) / (100 - frequent);
  return fit;
}

TermMatch::Kind PhenotypeMatcher::relate(TermId term, TermId sign) const {
  if (term == sign) return TermMatch::Kind::same;
  if (std::ranges::count(ontology_.lineage(sign), term) > 0) return TermMatch::Kind::narrower;
  if (std::ranges::count(ontology_.lineage(term), sign) > 0) return TermMatch::Kind::broader;
  return TermMatch::Kind::related;
}

std::vector<TermMatch> PhenotypeMatcher::explain(const Disease& disease) const {
  std::vector<TermMatch> matches;
  for (size_t place = 0; place < observed_.size(); ++place) {
    TermMatch match{.term = observed_[place]};
    float best = never / 2;
    for (size_t index = 0; index < disease.signs.size(); ++index) {
      const TermId sign = disease.signs[index];
      const uint8_t percent = disease.percents[index];
      float score = blocks_[place / lane_count][sign][place % lane_count] + by_percent_[percent];
      if (sign == match.term && percent > 0) score = -never;
      if (score <= best) continue;
      best = score;
      match.sign = sign;
      match.percent = quoted_percent(disease, index);
    }
    if (best > never / 2) match.kind = relate(match.term, match.sign);
    if (match.kind >= TermMatch::Kind::broader && best < least_shown) {
      match = {.term = match.term};
    }
    matches.push_back(match);
  }
  for (size_t index = 0; index < disease.signs.size(); ++index) {
    const TermId sign = disease.signs[index];
    if (disease.percents[index] > frequent && denied_by_[sign] != no_term) {
      matches.push_back(
          {denied_by_[sign], TermMatch::Kind::contradicted, sign, quoted_percent(disease, index)});
    }
  }
  return matches;
}

}  // namespace varfed::rank
