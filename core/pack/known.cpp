#include "pack/known.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace varfed::pack {
namespace {

std::string_view take_item(std::string_view& rest) {
  const std::string_view taken(rest.begin(), std::ranges::find_if(rest, [](char letter) {
                                 return letter == ';' || letter == '|' || letter == '&' ||
                                        letter == ',' || letter == '/';
                               }));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

Significance significance_of_term(std::string_view term) {
  using enum Significance;
  std::string word = to_lower(term.substr(0, term.find('(')));
  std::ranges::replace(word, '_', ' ');
  const std::string_view name = trim(word);
  if (name.empty() || name == ".") return none;
  if (name == "pathogenic") return pathogenic;
  if (name == "likely pathogenic") return likely_pathogenic;
  if (name == "benign") return benign;
  if (name == "likely benign") return likely_benign;
  if (name.starts_with("uncertain") || name.starts_with("vus")) return uncertain;
  if (name.starts_with("conflicting") && name.ends_with("pathogenicity")) return conflicting;
  if (name == "risk factor" || name.ends_with("risk allele")) return risk_factor;
  return name == "drug response" ? drug_response : other;
}

}  // namespace

Significance parse_significance(std::string_view written) {
  using enum Significance;
  std::array<bool, static_cast<size_t>(pathogenic) + 1> seen{};
  while (!written.empty()) {
    seen[static_cast<size_t>(significance_of_term(take_item(written)))] = true;
  }
  const auto has = [&](Significance value) { return seen[static_cast<size_t>(value)]; };
  const bool harmful = has(pathogenic) || has(likely_pathogenic);
  const bool harmless = has(benign) || has(likely_benign);
  if (has(conflicting) || int{harmful} + int{harmless} + int{has(uncertain)} > 1) {
    return harmful ? conflicting_with_pathogenic : conflicting;
  }
  if (has(pathogenic) && has(likely_pathogenic)) return pathogenic_or_likely;
  if (has(benign) && has(likely_benign)) return benign_or_likely;
  for (const Significance value : {pathogenic, likely_pathogenic, benign, likely_benign, uncertain,
                                   risk_factor, drug_response, other}) {
    if (has(value)) return value;
  }
  return none;
}

std::string_view name_of(Significance significance) {
  constexpr std::string_view names[] = {"",
                                        "Benign",
                                        "Benign/Likely_benign",
                                        "Likely_benign",
                                        "other",
                                        "drug_response",
                                        "Uncertain_significance",
                                        "Conflicting",
                                        "Conflicting_with_pathogenic",
                                        "risk_factor",
                                        "Likely_pathogenic",
                                        "Pathogenic/Likely_pathogenic",
                                        "Pathogenic"};
  return names[static_cast<size_t>(significance)];
}

uint8_t stars_of(std::string_view review_status) {
  if (review_status.starts_with("practice_guideline")) return 4;
  if (review_status.starts_with("reviewed_by_expert_panel")) return 3;
  if (!review_status.starts_with("criteria_provided")) return 0;
  return review_status.find("_multiple") != std::string_view::npos ? 2 : 1;
}

std::string disease_of(std::string_view written) {
  while (!written.empty()) {
    const std::string_view name = take_until(written, '|');
    if (name == "not_provided" || name == "not_specified" || name == "See_cases" || name == ".") {
      continue;
    }
    constexpr size_t longest_name = 200;
    std::string disease(name.substr(0, longest_name));
    std::ranges::replace(disease, '_', ' ');
    return disease;
  }
  return {};
}

uint32_t parse_rsid(std::string_view list, bool bare) {
  const auto is_valid = [](int64_t number) { return number > 0 && number <= UINT32_MAX; };
  // The usual case, a list of one, needs no splitting.
  const int64_t only = list.starts_with("rs") ? parse_integer(list.substr(2)).value_or(0) : 0;
  if (is_valid(only)) return static_cast<uint32_t>(only);
  while (!list.empty()) {
    std::string_view item = take_item(list);
    if (item.starts_with("rs")) {
      item.remove_prefix(2);
    } else if (!bare) {
      continue;
    }
    const int64_t number = parse_integer(item).value_or(0);
    if (is_valid(number)) return static_cast<uint32_t>(number);
  }
  return 0;
}

}  // namespace varfed::pack
