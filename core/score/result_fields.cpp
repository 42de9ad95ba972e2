#include "score/result_fields.hpp"

#include <algorithm>

namespace varfed::score {

std::string_view evidence_of(const model::Verdict& verdict) {
  return verdict.loss_of_function ? "predicted_LoF" : name_of(verdict.evidence);
}

std::string_view name_of(io::Carried carried) {
  if (carried == io::Carried::unknown) return {};
  return carried == io::Carried::yes ? "yes" : "no";
}

std::string_view FieldValues::write_score(float score) {
  const auto digits = (static_cast<uint32_t>(std::clamp<double>(score, 0, 1) * 2e4) + 1) / 2;
  const auto digit = [digits](uint32_t unit) {
    return static_cast<char>('0' + digits / unit % 10);
  };
  const std::array written{digit(10'000), '.', digit(1000), digit(100), digit(10), digit(1)};
  std::ranges::copy(written, written_.begin());
  return {written_.data(), written.size()};
}

// std::to_chars with a precision would take a tenth of the whole time spent on a variant.
std::string_view FieldValues::write_decimal(double value, int decimals) {
  constexpr size_t room = 24;
  constexpr std::array<double, 10> scales{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  const double halves = std::clamp(value, 0.0, 1e9) * scales[static_cast<size_t>(decimals)] * 2;
  uint64_t digits = (static_cast<uint64_t>(halves) + 1) / 2;
  size_t start = room;
  for (int place = 0; digits > 0 || place <= decimals; ++place, digits /= 10) {
    if (place == decimals && place > 0) written_[--start] = '.';
    written_[--start] = static_cast<char>('0' + digits % 10);
  }
  return {written_.data() + start, room - start};
}

std::string_view FieldValues::write_three_digits(double value) {
  int decimals = 0;
  double scaled = value;
  for (; value > 0 && scaled < 99.95 && decimals < 9; ++decimals) scaled *= 10;
  std::string_view digits = write_decimal(value, decimals);
  while (decimals > 0 && digits.ends_with('0')) digits.remove_suffix(1);
  if (digits.ends_with('.')) digits.remove_suffix(1);
  return digits;
}

std::string_view FieldValues::write_terms(annotate::Terms terms) {
  if (terms == 0) return {};
  if (terms == annotate::worst_term(terms)) return annotate::term_name(terms);
  char* next = written_.data();
  for (; terms != 0; terms &= terms - 1) {
    next = std::ranges::copy(annotate::term_name(terms), next).out;
    *next++ = '&';
  }
  return {written_.data(), next - 1};
}

}  // namespace varfed::score
