#include "score/columns.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace varfed::score {

std::string_view Row::evidence() const {
  if (!is_scored()) return {};
  return result.verdict.loss_of_function ? "predicted_LoF" : name_of(result.verdict.evidence);
}

std::string_view Row::zygosity() const {
  if (result.carried != io::Carried::yes) return {};
  const auto is_separator = [](char c) { return c == '/' || c == '|'; };
  std::string_view rest = result.genotype;
  // VCF 4.4 may give the first allele's phase too.
  if (is_separator(rest.front())) rest.remove_prefix(1);
  const std::string_view first(rest.begin(), std::ranges::find_if(rest, is_separator));
  if (first.size() == rest.size()) return "hemizygous";
  while (first.size() < rest.size()) {
    rest.remove_prefix(first.size() + 1);
    const std::string_view next(rest.begin(), std::ranges::find_if(rest, is_separator));
    if (next != first) return "heterozygous";
  }
  return "homozygous";
}

std::optional<int64_t> Row::size() const {
  if (allele.span_end > allele.span_start) return allele.span_end - allele.span_start;
  if (allele.form != io::Allele::Form::bases) return std::nullopt;
  const auto length = [](std::string_view bases) { return bases == "-" ? 0 : std::ssize(bases); };
  const int64_t change = std::abs(length(allele.alt) - length(allele.ref));
  return change >= annotate::large_deletion ? std::optional(change) : std::nullopt;
}

std::optional<int64_t> Row::end() const {
  if (!size()) return std::nullopt;
  return std::max(allele.span_end, allele.pos + std::ssize(allele.ref) - 1);
}

std::string_view Row::depth() const {
  const std::string_view own = record.sample_value("DP");
  // With several samples, INFO's depth is their sum.
  if (!own.empty() || record.samples.find('\t') != std::string_view::npos) return own;
  return io::info_value(record.info, "DP");
}

std::string_view Row::integer(std::optional<int64_t> value) {
  if (!value) return {};
  return {written_.data(), std::to_chars(written_.data(), written_.data() + 20, *value).ptr};
}

std::string_view Row::identifier(std::string_view prefix, uint32_t number) {
  if (number == 0) return {};
  char* const digits = std::ranges::copy(prefix, written_.data()).out;
  return {written_.data(), std::to_chars(digits, digits + 10, number).ptr};
}

std::string_view Row::four_decimals(float share) {
  const auto digits = (static_cast<uint32_t>(std::clamp<double>(share, 0, 1) * 2e4) + 1) / 2;
  const auto digit = [digits](uint32_t unit) {
    return static_cast<char>('0' + digits / unit % 10);
  };
  const std::array written{digit(10'000), '.', digit(1000), digit(100), digit(10), digit(1)};
  std::ranges::copy(written, written_.begin());
  return {written_.data(), written.size()};
}

// std::to_chars with a precision would take a tenth of the whole time spent on a variant.
std::string_view Row::decimal(double value, int decimals) {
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

std::string_view Row::three_digits(std::optional<double> value) {
  if (!value) return {};
  int decimals = 0;
  double scaled = *value;
  for (; *value > 0 && scaled < 99.95 && decimals < 9; ++decimals) scaled *= 10;
  std::string_view digits = decimal(*value, decimals);
  while (decimals > 0 && digits.ends_with('0')) digits.remove_suffix(1);
  if (digits.ends_with('.')) digits.remove_suffix(1);
  return digits;
}

std::string_view Row::terms(annotate::Terms terms) {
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
