#include "dataset/labels.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/table.hpp"

namespace varfed::dataset {
namespace {

bool is_among(std::string_view wording, std::string_view list) {
  while (!list.empty()) {
    if (take_until(list, ' ') == wording) return true;
  }
  return false;
}

/// `wording` is in lower case, without spaces and punctuation.
Label known_wording(std::string_view wording) {
  constexpr std::pair<Label, std::string_view> wordings[] = {
      {Label::pathogenic,
       "pathogenic likelypathogenic probablypathogenic probablepathogenic definitelypathogenic "
       "clearlypathogenic p lp plp lpp path likelypath damaging deleterious likelydeleterious "
       "diseasecausing"},
      {Label::benign,
       "benign likelybenign probablybenign b lb blb lbb nonpathogenic notpathogenic "
       "likelynotpathogenic likelynonpathogenic probablynotpathogenic probablenonpathogenic "
       "neutral tolerated polymorphism benignpolymorphism"},
      {Label::uncertain,
       "uncertain unknown unclear vus vous us u uncertainsignificance unknownsignificance "
       "uncertainclinicalsignificance unknownclinicalsignificance variantofuncertainsignificance "
       "variantofunknownsignificance vushigh vusmid vuslow hotvus coldvus vusfavourpathogenic "
       "vusfavorpathogenic vusfavourbenign vusfavorbenign possiblypathogenic possiblybenign "
       "uncertainriskallele"},
      {Label::conflicting,
       "conflicting conflictinginterpretations conflictinginterpretationsofpathogenicity "
       "conflictingclassifications conflictingclassificationsofpathogenicity "
       "conflictingdatafromsubmitters"},
      // ClinVar's terms that say nothing of pathogenicity.
      {Label::absent,
       "other nolabel notprovided notreported notreportedforsimplevariant notclassified "
       "unclassified "
       "riskfactor likelyriskallele establishedriskallele drugresponse association "
       "associationnotfound protective affects lowpenetrance reducedpenetrance conferssensitivity "
       "noclassificationforthesinglevariant noclassificationsfromunflaggedrecords "
       "nointerpretationforthesinglevariant"}};
  if (wording.empty()) return Label::absent;
  for (const auto& [label, list] : wordings) {
    if (is_among(wording, list)) return label;
    if (wording.ends_with("variant") && is_among(wording.substr(0, wording.size() - 7), list)) {
      return label;
    }
  }
  return Label::not_understood;
}

/// Removes ACMG's criteria, such as "ps1pm2supporting", from the end.
std::string_view without_criteria(std::string_view wording) {
  for (;;) {
    std::string_view rest = wording;
    for (const std::string_view strength : {"verystrong", "strong", "moderate", "supporting"}) {
      if (rest.ends_with(strength)) rest.remove_suffix(strength.size());
    }
    if (rest.size() < 3 || !is_digit(rest.back())) return wording;
    rest.remove_suffix(1);
    const size_t length = rest.ends_with("pvs") ? 3 : 2;
    if (!is_among(rest.substr(rest.size() - length), "pvs ps pm pp ba bs bp")) return wording;
    wording = rest.substr(0, rest.size() - length);
  }
}

/// The parts between slashes, commas, brackets and the like, as `known_wording` takes them.
std::vector<std::string> parts_of(std::string_view words) {
  constexpr std::string_view typographic[] = {"\u00a0", "\u2013", "\u2014"};
  std::vector<std::string> parts(1);
  while (!words.empty()) {
    const auto sign =
        std::ranges::find_if(typographic, [&](auto s) { return words.starts_with(s); });
    const bool is_sign = sign != std::end(typographic);
    const char c = is_sign ? ' ' : to_lower(words.front());
    words.remove_prefix(is_sign ? sign->size() : 1);
    if (std::string_view("|/,;:&()[]").find(c) != std::string_view::npos) {
      parts.emplace_back();
    } else if (std::string_view(" _-.+*").find(c) == std::string_view::npos) {
      parts.back() += c;
    }
  }
  return parts;
}

Label combine(Label a, Label b) {
  if (a == b || b == Label::absent) return a;
  if (a == Label::absent) return b;
  if (a == Label::not_understood || b == Label::not_understood) return Label::not_understood;
  return Label::conflicting;
}

/// Removes a class such as "class4" or "4" from the start, and returns what it means.
Label take_class(std::string_view& wording) {
  for (const std::string_view prefix : {"acmgclass", "acmg", "class", "c", ""}) {
    if (!wording.starts_with(prefix) || wording.size() == prefix.size()) continue;
    const int number = wording[prefix.size()] - '0';
    if (number < (prefix.empty() ? 0 : 1) || number > 5) continue;
    wording.remove_prefix(prefix.size() + 1);
    // A bare 1 may be class 1 or "yes", so the words beside it decide.
    return prefix.empty() && number < 2 ? Label::absent : NumericLabels::meaning(number, true);
  }
  return Label::absent;
}

}  // namespace

Label parse_label(std::string_view words) {
  if (io::is_missing(words)) return Label::absent;
  const std::string lower = to_lower(words);
  if (is_among(lower, "true yes positive")) return Label::pathogenic;
  if (is_among(lower, "false no negative")) return Label::benign;
  if (std::ranges::none_of(lower, [](char c) { return c >= 'a' && c <= 'z'; })) {
    return Label::not_understood;
  }
  Label label = Label::absent;
  for (const std::string& part : parts_of(words)) {
    std::string_view wording = without_criteria(part);
    label = combine(label, take_class(wording));
    label = combine(label, known_wording(wording));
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

bool NumericLabels::are_acmg_classes(bool by_name_alone) const {
  if (seen_.empty()) return false;
  const int least = *seen_.begin();
  const int greatest = *seen_.rbegin();
  if (least >= 1 && (named_for_classes_ || (greatest >= 3 && !by_name_alone))) return true;
  const bool lone_one = least == 1 && has_words_;
  const bool are_flags =
      greatest <= 1 && seen_.size() <= 2 && !lone_one && !(least == -1 && greatest == 0);
  if (are_flags && !(by_name_alone && named_for_classes_)) return false;
  std::vector<std::string> numbers;
  for (const int number : seen_) numbers.push_back(std::to_string(number));
  throw Error(
      "{} holds {}{}, which may be 0/1 labels (1 is pathogenic) or ACMG classes (1 is benign); "
      "write them as words, such as pathogenic and benign, or call a column of classes acmg_class",
      place_, join(numbers, ", "), has_words_ ? " beside words" : "");
}

Label NumericLabels::meaning(int number, bool acmg_classes) {
  if (!acmg_classes) return number == 1 ? Label::pathogenic : Label::benign;
  if (number == 3) return Label::uncertain;
  return number > 3 ? Label::pathogenic : Label::benign;
}

}  // namespace varfed::dataset
