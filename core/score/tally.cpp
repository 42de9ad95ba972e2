#include "score/tally.hpp"

#include <numeric>

#include "base/error.hpp"
#include "model/verdict.hpp"

namespace varfed::score {

std::string_view describe(annotate::Problem problem) {
  constexpr std::array<std::string_view, problem_count> words{
      "scored",
      "a kind of variant that is not scored, such as a duplication",
      "not a valid change",
      "on a contig that the pack lacks",
      "the pack has no sequence there",
      "REF differs from the genome",
      "no pack was given, and there is no VEP, SnpEff or bcftools annotation",
      "a line or a name that could not be read",
      "in a gene model whose reading frame is broken",
      "the model has nothing for this class of variant with the data at hand"};
  return words[static_cast<size_t>(problem)];
}

uint64_t Tally::alleles() const {
  return std::accumulate(by_problem.begin(), by_problem.end(), uint64_t{0});
}

void Tally::add(const Tally& other) {
  for (size_t index = 0; index < by_problem.size(); ++index)
    by_problem[index] += other.by_problem[index];
  for (size_t index = 0; index < by_call.size(); ++index) by_call[index] += other.by_call[index];
  reference_blocks += other.reference_blocks;
  not_carried += other.not_carried;
  refs.checked += other.refs.checked;
  refs.wrong += other.refs.wrong;
}

std::vector<std::string> Tally::summary_lines() const {
  const auto calls = [this](model::Call call) { return by_call[static_cast<size_t>(call)]; };
  std::vector<std::string> lines{
      text("Scored {} of {} alleles: {} damaging, {} uncertain, {} tolerated",
           count(annotate::Problem::none), alleles(), calls(model::Call::damaging),
           calls(model::Call::uncertain), calls(model::Call::tolerated))};
  for (size_t index = 1; index < problem_count; ++index) {
    if (by_problem[index] == 0) continue;
    lines.push_back(text("{} not scored: {}", by_problem[index],
                         describe(static_cast<annotate::Problem>(index))));
  }
  if (not_carried > 0)
    lines.push_back(text("{} not carried by the sample, and not counted above", not_carried));
  if (reference_blocks > 0) {
    lines.push_back(
        text("{} reference blocks and other records without a variant", reference_blocks));
  }
  return lines;
}

bool RunTotal::add(const Tally& tally, size_t size) {
  constexpr uint64_t enough_refs = 200;
  constexpr size_t most_held = size_t{64} << 20;
  tally_.add(tally);
  tally_.refs.check_build(input_);
  size_ += size;
  const bool build_is_known = input_.pack == nullptr || tally_.refs.checked >= enough_refs;
  return size_ >= (build_is_known ? least_held_ : most_held);
}

}  // namespace varfed::score
