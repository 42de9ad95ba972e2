#include "annotate/annotation_alleles.hpp"

#include <algorithm>

#include "annotate/normaliser.hpp"
#include "base/strings.hpp"

namespace varfed::annotate {
namespace {

bool is_sequence(std::string_view alt) {
  return !alt.empty() && alt != "*" && alt != "." && alt.front() != '<';
}

template <class Test>
bool any_alt(const io::Allele& allele, const Test& test) {
  for (std::string_view rest = allele.all_alts; !rest.empty();) {
    const std::string_view alt = take_until(rest, ',');
    if (is_sequence(alt) && test(alt)) return true;
  }
  return false;
}

bool has_padding_base(const io::Allele& allele) {
  const std::string_view ref = allele.ref;
  return !ref.empty() && any_alt(allele, [ref](auto alt) { return alt.size() != ref.size(); }) &&
         !any_alt(allele, [ref](auto alt) { return to_upper(alt[0]) != to_upper(ref[0]); });
}

bool spells(std::string_view name, std::string_view bases) {
  return bases.empty() ? name == "-" : equal_ignoring_case(name, bases);
}

}  // namespace

AlleleNames::AlleleNames(const io::Allele& allele, const Variant& variant, bool drops_first_base) {
  if (allele.form == io::Allele::Form::span) {
    names_ = {allele.alt, "deletion", "DEL"};
    return;
  }
  const size_t dropped = drops_first_base && has_padding_base(allele) ? 1 : 0;
  // Other versions and options trim more, or less. Such a name must fit no other ALT.
  const auto if_unique = [&](std::string_view name) {
    const bool fits_another = any_alt(allele, [&](std::string_view alt) {
      Variant other = {.ref = allele.ref, .alt = alt};
      trim_shared_bases(other);
      return alt != allele.alt && (equal_ignoring_case(name, alt.substr(dropped)) ||
                                   equal_ignoring_case(name, other.alt));
    });
    return fits_another ? std::nullopt : std::optional(name);
  };
  names_ = {allele.alt.substr(std::min(dropped, allele.alt.size())), if_unique(variant.alt),
            if_unique(allele.alt)};
}

int AlleleNames::distance(std::string_view name) const {
  const auto fits = [name](const auto& known) { return known && spells(name, *known); };
  return static_cast<int>(std::ranges::find_if(names_, fits) - names_.begin());
}

bool is_same_change(std::string_view dna_change, const Variant& variant) {
  const size_t digits = std::ranges::find_if_not(dna_change, is_digit) - dna_change.begin();
  const std::optional<int64_t> position = parse_integer(dna_change.substr(0, digits));
  if (!position || *position > io::longest_contig) return false;
  std::string_view alt = dna_change.substr(digits);
  const std::string_view ref = take_until(alt, '>');
  Variant named = {
      .start = *position - 1, .end = *position - 1 + std::ssize(ref), .ref = ref, .alt = alt};
  trim_shared_bases(named);
  return named.start == variant.start && named.end == variant.end &&
         equal_ignoring_case(named.alt, variant.alt);
}

bool alts_share_place(const io::Allele& allele) {
  return !any_alt(allele, [&](std::string_view alt) {
    return alt != allele.alt &&
           (allele.ref.size() != 1 || alt.size() != 1 || allele.alt.size() != 1);
  });
}

}  // namespace varfed::annotate
