#include "score/tally.hpp"

#include <numeric>

#include "annotate/build_check.hpp"
#include "base/error.hpp"
#include "model/verdict.hpp"

namespace varfed::score {

std::string_view describe(Outcome outcome) {
  constexpr std::array<std::string_view, outcome_count> words{
      "scored",
      "a kind of variant that is not scored, such as a duplication",
      "not a valid change",
      "on a contig that the pack lacks",
      "the pack has no sequence there",
      "REF differs from the genome",
      "no pack was given, and there is no VEP, SnpEff or bcftools annotation",
      "the model has nothing for this class of variant with the data at hand"};
  return words[static_cast<size_t>(outcome)];
}

uint64_t Tally::alleles() const {
  return std::accumulate(by_outcome.begin(), by_outcome.end(), uint64_t{0});
}

void Tally::add(const Tally& other) {
  for (size_t index = 0; index < by_outcome.size(); ++index)
    by_outcome[index] += other.by_outcome[index];
  for (size_t index = 0; index < by_call.size(); ++index) by_call[index] += other.by_call[index];
  reference_blocks += other.reference_blocks;
  not_carried += other.not_carried;
  refs_checked += other.refs_checked;
  refs_wrong += other.refs_wrong;
}

void Tally::check_build(const std::string& input_name, const pack::Pack& pack) const {
  annotate::check_ref_mismatches(input_name, refs_checked, refs_wrong, pack);
}

std::vector<std::string> Tally::summary_lines() const {
  const auto calls = [this](model::Call call) { return by_call[static_cast<size_t>(call)]; };
  std::vector<std::string> lines{
      text("Scored {} of {} alleles: {} damaging, {} uncertain, {} tolerated",
           count(Outcome::scored), alleles(), calls(model::Call::damaging),
           calls(model::Call::uncertain), calls(model::Call::tolerated))};
  for (size_t index = 1; index < outcome_count; ++index) {
    if (by_outcome[index] == 0) continue;
    lines.push_back(
        text("{} not scored: {}", by_outcome[index], describe(static_cast<Outcome>(index))));
  }
  if (not_carried > 0) lines.push_back(text("{} not carried by the sample", not_carried));
  if (reference_blocks > 0) {
    lines.push_back(
        text("{} reference blocks and other records without a variant", reference_blocks));
  }
  return lines;
}

}  // namespace varfed::score
