#include "score/result_fields.hpp"

#include <algorithm>

namespace varfed {
namespace {

std::string_view evidence_of(const Verdict& verdict) {
  return verdict.loss_of_function ? "predicted_LoF" : name_of(verdict.evidence);
}

std::string_view name_of(Carried carried) {
  if (carried == Carried::unknown) return {};
  return carried == Carried::yes ? "yes" : "no";
}

}  // namespace

FieldValues::FieldValues(const ScoredChunk& chunk, size_t index) {
  const Result& result = chunk.results[index];
  const VcfRecord& record = chunk.records[result.record];
  const Verdict& verdict = result.verdict;
  const bool scored = result.member != nullptr;
  const bool calibrated = scored && verdict.caveat != Caveat::not_calibrated;
  constexpr std::string_view none;
  values_ = {record.chrom,
             record.pos,
             record.ref,
             chunk.alleles[index].alt,
             result.gene,
             write_terms(result.terms),
             scored ? write_decimal(result.score, 4) : none,
             scored ? name_of(verdict.call) : none,
             result.note,
             scored && verdict.high_confidence ? "high" : none,
             calibrated ? write_three_digits(verdict.likelihood_ratio) : none,
             scored ? evidence_of(verdict) : none,
             result.terms != 0 ? impact_name(impact_of(result.terms)) : none,
             result.transcript,
             result.hgvs_coding,
             result.hgvs_protein,
             scored ? std::string_view(result.member->name) : none,
             result.genotype,
             name_of(result.carried),
             result.depth,
             record.filter,
             result.frequency ? write_three_digits(*result.frequency) : none};
}

// std::to_chars with a precision would take a tenth of the whole time spent on a variant.
std::string_view FieldValues::write_decimal(double value, int decimals) {
  constexpr size_t room = 24;
  constexpr std::array<double, 10> scales{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  const double halves = std::clamp(value, 0.0, 1e9) * scales[static_cast<size_t>(decimals)] * 2;
  uint64_t digits = (static_cast<uint64_t>(halves) + 1) / 2;
  used_ += room;
  size_t start = used_;
  for (int place = 0; digits > 0 || place <= decimals; ++place, digits /= 10) {
    if (place == decimals && place > 0) written_[--start] = '.';
    written_[--start] = static_cast<char>('0' + digits % 10);
  }
  return {written_.data() + start, used_ - start};
}

std::string_view FieldValues::write_three_digits(double value) {
  int decimals = 0;
  for (double scaled = value; value > 0 && scaled < 99.95 && decimals < 9; scaled *= 10) ++decimals;
  std::string_view digits = write_decimal(value, decimals);
  while (decimals > 0 && digits.ends_with('0')) digits.remove_suffix(1);
  if (digits.ends_with('.')) digits.remove_suffix(1);
  return digits;
}

std::string_view FieldValues::write_terms(Terms terms) {
  if (terms == 0) return {};
  if (terms == worst_term(terms)) return term_name(terms);
  const size_t start = used_;
  for (; terms != 0; terms &= terms - 1) {
    const std::string_view name = term_name(terms);
    std::ranges::copy(name, written_.begin() + static_cast<ptrdiff_t>(used_));
    used_ += name.size();
    written_[used_++] = '&';
  }
  return {written_.data() + start, used_ - start - 1};
}

}  // namespace varfed
