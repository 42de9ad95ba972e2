#include "dataset/labels.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/table.hpp"

namespace varfed::dataset {
namespace {

using Words = std::initializer_list<std::string_view>;

/// `part` is in lower case, with letters and digits alone.
Label parse_part(std::string_view part) {
  const auto is = [&](Words words) { return std::ranges::find(words, part) != words.end(); };
  const auto has = [&](Words words) {
    return std::ranges::any_of(words, [&](auto word) { return part.find(word) != part.npos; });
  };
  if (has({"conflict"})) return Label::conflicting;
  if (has({"uncertain", "unknown", "unclear", "vus", "vous", "possibly"}) || is({"us", "u"})) {
    return Label::uncertain;
  }
  if (has({"nonpathogenic", "notpathogenic"})) return Label::benign;
  if (has({"notbenign", "nonbenign", "unlikely"})) return Label::not_understood;
  const bool pathogenic =
      has({"pathogenic"}) || is({"p", "lp", "plp", "lpp", "path", "likelypath", "true", "yes",
                                 "damaging", "deleterious", "diseasecausing", "positive"});
  const bool benign = has({"benign"}) || is({"b", "lb", "blb", "lbb", "false", "no", "neutral",
                                             "tolerated", "polymorphism", "negative"});
  if (pathogenic || benign) {
    return pathogenic && benign ? Label::conflicting : static_cast<Label>(pathogenic);
  }
  if (part.size() > 1 && part.back() >= '1' && part.back() <= '5') {
    const int number = part.back() - '0';
    part.remove_suffix(1);
    if (is({"class", "c", "acmg", "acmgclass"})) return NumericLabels::meaning(number, true);
    return Label::not_understood;
  }
  // ClinVar's terms that say nothing of pathogenicity.
  const bool aside =
      has({"notprovided", "notreported", "risk", "drugresponse", "association", "protective",
           "affects", "penetrance", "sensitivity", "noclassif", "nointerpret"}) ||
      is({"", "other"});
  return aside ? Label::absent : Label::not_understood;
}

Label combine(Label a, Label b) {
  if (a == b || b == Label::absent) return a;
  if (a == Label::absent) return b;
  if (a == Label::not_understood || b == Label::not_understood) return Label::not_understood;
  return Label::conflicting;
}

}  // namespace

Label parse_label(std::string_view words) {
  if (io::is_missing(words)) return Label::absent;
  Label label = Label::absent;
  std::string part;
  for (const char character : to_lower(words) + '|') {
    if (is_digit(character) || (character >= 'a' && character <= 'z')) part += character;
    if (std::string_view("|/,;&").find(character) == std::string_view::npos) continue;
    label = combine(label, parse_part(part));
    part.clear();
  }
  return label;
}

NumericLabels::NumericLabels(std::string place, std::string_view column_name)
    : place_(std::move(place)),
      named_for_classes_(to_lower(column_name).find("acmg") != std::string::npos) {}

bool NumericLabels::add(double number) {
  if (number < -1 || number > 5 || number != std::floor(number)) return false;
  seen_.insert(static_cast<int>(number));
  return true;
}

bool NumericLabels::are_acmg_classes() const {
  if (seen_.empty()) return false;
  const int least = *seen_.begin();
  const int greatest = *seen_.rbegin();
  if (least >= 1 && (greatest >= 3 || named_for_classes_)) return true;
  const bool lone_one = least == 1 && has_words_;
  if (greatest <= 1 && seen_.size() <= 2 && !lone_one && !(least == -1 && greatest == 0)) {
    return false;
  }
  std::vector<std::string> numbers;
  for (const int number : seen_) numbers.push_back(std::to_string(number));
  throw Error(
      "{} holds {}{}, which may be 0/1 labels (1 is pathogenic) or ACMG classes (1 is benign); "
      "write them as words, such as pathogenic and benign",
      place_, join(numbers, ", "), has_words_ ? " beside words" : "");
}

Label NumericLabels::meaning(int number, bool acmg_classes) {
  if (!acmg_classes) return number == 1 ? Label::pathogenic : Label::benign;
  if (number == 3) return Label::uncertain;
  return number > 3 ? Label::pathogenic : Label::benign;
}

}  // namespace varfed::dataset
