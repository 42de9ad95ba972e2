#include "rank/phenotype.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/strings.hpp"
#include "io/lines.hpp"

namespace varfed::rank {
namespace {

using nlohmann::json;

constexpr size_t largest_file = size_t{16} << 20;
constexpr size_t longest_list_line = 30'000;
/// Each name costs a search of the ontology.
constexpr size_t most_searches = 1000;

/// Null where `object` is no object, or has neither spelling of the key.
const json& field(const json& object, const char* key, const char* other_key = "") {
  static const json null;
  if (object.contains(key)) return object[key];
  return object.contains(other_key) ? object[other_key] : null;
}

Phenotype read_phenopacket(const std::string& content, const std::string& source,
                           const Ontology& ontology, std::vector<std::string>& notes) {
  const json whole = json::parse(content, nullptr, false);
  if (whole.is_discarded()) throw Error("{} is not a phenopacket: its JSON is broken", source);
  const json& packet = whole.contains("proband") ? whole["proband"] : whole;
  const json& features = field(packet, "phenotypicFeatures", "phenotypic_features");
  if (!features.is_array()) throw Error("{} has no phenotypicFeatures of one patient", source);
  Phenotype phenotype;
  const json& sex = field(field(packet, "subject"), "sex");
  if (sex.is_string()) phenotype.sex = parse_sex(sex.get<std::string>()).value_or(Sex::unknown);
  for (const json& feature : features) {
    const json& id = field(field(feature, "type"), "id");
    // The schema's first version says "negated".
    const json& excluded = field(feature, "excluded", "negated");
    if (!id.is_string() || !(excluded.is_null() || excluded.is_boolean())) {
      throw Error("{}: a feature needs a type with an id, and may be excluded with true", source);
    }
    if (const auto term = ontology.find(id.get<std::string>())) {
      (excluded == true ? phenotype.excluded : phenotype.observed).push_back(*term);
    } else {
      notes.push_back(text("{} was not used: the ontology of {} does not have it",
                           quote(id.get<std::string>()), ontology.release));
    }
  }
  return phenotype;
}

std::vector<std::string_view> split_any(std::string_view rest, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!rest.empty()) {
    const size_t end = std::min(rest.find_first_of(separators), rest.size());
    if (!trim(rest.substr(0, end)).empty()) parts.push_back(trim(rest.substr(0, end)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return parts;
}

std::vector<std::string_view> words_of(std::string_view phrase) {
  return split_any(phrase, " \t,;|:()[]\"'*-.");
}

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), to_lower(word)) > 0;
}

bool denies(std::string_view word) {
  return is_among(word, "! no not without absent excluded negative negated");
}
bool affirms(std::string_view word) { return is_among(word, "observed present positive yes"); }
bool is_heading_word(std::string_view word) {
  return is_among(word,
                  "hpo id ids hpo_id hpo_name hpo_term term terms name label code status "
                  "phenotype phenotypes features signs");
}

bool has_word(std::string_view name, std::string_view word) {
  return std::ranges::any_of(words_of(name),
                             [&](auto own) { return equal_ignoring_case(own, word); });
}

bool is_in_name(std::string_view phrase, const Term& term) {
  const auto has_all = [&](const std::string& name) {
    return std::ranges::all_of(words_of(phrase), [&](auto word) { return has_word(name, word); });
  };
  return has_all(term.name) || std::ranges::any_of(term.synonyms, has_all);
}

/// By the words beside its id. "Absent speech" and "No speech" name a term, and deny nothing.
bool is_denied(const std::vector<std::string_view>& words, const Term& term) {
  const auto is_all_said = [&](const std::string& name) {
    return std::ranges::equal(words_of(name), words, equal_ignoring_case);
  };
  return std::ranges::none_of(term.synonyms, is_all_said) &&
         std::ranges::any_of(words, [&](std::string_view word) {
           return word.starts_with('!') || word.ends_with('!') ||
                  (denies(word) && !has_word(term.name, word));
         });
}

class ListReader {
 public:
  ListReader(io::LineReader& lines, const Ontology& ontology, std::vector<std::string>& notes)
      : lines_(lines), ontology_(ontology), notes_(notes) {}

  Phenotype read() {
    for (std::string_view line; lines_.next(line);) {
      if (line.size() > longest_list_line) lines_.fail("the line is too long for a list of terms");
      if (!trim(line).starts_with('#')) read_line(trim(line));
    }
    return phenotype_;
  }

 private:
  struct Item {
    TermId term;
    bool is_excluded;
  };

  void read_line(std::string_view line) {
    std::string_view rest = line;
    const std::string_view heading = take_until(rest, ':');
    std::vector<std::string_view> words = words_of(heading);
    std::erase_if(words, is_heading_word);
    if (words.size() == 1 && heading.find_first_of("\t,;") == std::string_view::npos &&
        (denies(words[0]) || affirms(words[0]))) {
      under_excluded_ = denies(words[0]);
      line = rest;
    } else if (words.empty()) {
      line = rest;
    }
    if (is_header(line)) return;
    items_.clear();
    line_excludes_ = false;
    // A name may hold a comma, as "Intellectual disability, severe" does.
    for (const std::string_view part : split_any(line, ";\t|")) {
      if (!has_id(part) && (read_remark(part) || read_name(part))) continue;
      for (const std::string_view item : split_any(part, ",")) read_item(item, line);
    }
    for (const auto [term, is_excluded] : items_) {
      (is_excluded || line_excludes_ ? phenotype_.excluded : phenotype_.observed).push_back(term);
    }
  }

  /// Under a heading such as "excluded", "true" would deny a term, so that is no header to skip.
  bool is_header(std::string_view line) const {
    const auto words = words_of(line);
    return phenotype_.observed.empty() && !has_id(line) &&
           std::ranges::count_if(words, is_heading_word) > 1 &&
           std::ranges::none_of(words, denies) && std::ranges::none_of(words, affirms);
  }

  static size_t find_id(std::string_view item) {
    const std::string lower = to_lower(item);
    return std::min(lower.find("hp:"), lower.find("hp_"));
  }
  static bool has_id(std::string_view item) { return find_id(item) != std::string::npos; }

  void read_item(std::string_view item, std::string_view line) {
    if (has_id(item)) return read_ids(item);
    if (read_remark(item) || is_in_a_name(item, line) || read_name(item)) return;
    if (has_id(line)) {
      notes_.push_back(text("{}, line {}: {} was not understood", lines_.name(),
                            lines_.line_number(), quote(item)));
      return;
    }
    const auto like = search(item);
    lines_.fail("{} is not the id or name of an HPO term{}", quote(item),
                like.empty() ? ""
                             : text("; the nearest is {}, {}", ontology_.terms[like[0].term].id(),
                                    ontology_.terms[like[0].term].name));
  }

  /// Ids, each perhaps with its name and a word that excludes it.
  void read_ids(std::string_view item) {
    for (size_t start = find_id(item); start != std::string::npos; start = find_id(item)) {
      size_t end = start + 3;
      while (end < item.size() && is_digit(item[end])) ++end;
      const std::string_view id = item.substr(start, end - start);
      const auto term = ontology_.find(id);
      if (!term)
        lines_.fail("{} is not a term in the ontology of {}", quote(id), ontology_.release);
      std::vector<std::string_view> words = words_of(item.substr(0, start));
      item.remove_prefix(end);
      if (!has_id(item)) {
        for (const std::string_view word : words_of(item)) words.push_back(word);
      }
      items_.push_back({*term, under_excluded_ || is_denied(words, ontology_.terms[*term])});
    }
  }

  bool is_in_a_name(std::string_view phrase, std::string_view line) const {
    for (size_t start = find_id(line); start != std::string::npos; start = find_id(line)) {
      const auto term = ontology_.find(line.substr(start, 10));
      if (term && is_in_name(phrase, ontology_.terms[*term])) return true;
      line.remove_prefix(start + 3);
    }
    return false;
  }

  /// A cell such as "excluded", about the term before it or, if it comes first, the whole line.
  bool read_remark(std::string_view cell) {
    const auto words = words_of(cell);
    if (words.empty()) return true;
    const auto is_status = [](std::string_view word) { return denies(word) || affirms(word); };
    if (!std::ranges::all_of(words, is_status)) return false;
    if (items_.empty()) line_excludes_ = denies(words[0]);
    for (Item& item : items_) {
      if (item.term == items_.back().term) item.is_excluded = denies(words[0]);
    }
    return true;
  }

  bool read_name(std::string_view name) {
    const bool has_mark = name.starts_with('!');
    if (add_by_name(name, has_mark || under_excluded_)) return true;
    const auto words = words_of(name);
    return words.size() > 1 && denies(words[0]) &&
           add_by_name(name.substr(static_cast<size_t>(words[1].data() - name.data())), true);
  }

  bool add_by_name(std::string_view name, bool is_excluded) {
    const auto found = search(name);
    if (found.empty() || !found[0].is_exact) return false;
    const Term& first = ontology_.terms[found[0].term];
    if (found.size() > 1 && found[1].is_exact && found[0].wording != first.name) {
      lines_.fail("{} may be {} or {}; give its id", quote(name), first.name,
                  ontology_.terms[found[1].term].name);
    }
    // A name beside its own id says nothing more.
    if (items_.empty() || items_.back().term != found[0].term) {
      items_.push_back({found[0].term, is_excluded});
    }
    return true;
  }

  std::vector<FoundTerm> search(std::string_view name) {
    if (++searches_ > most_searches) lines_.fail("the list has too many names; give ids alone");
    return search_terms(ontology_, name, 2);
  }

  io::LineReader& lines_;
  const Ontology& ontology_;
  std::vector<std::string>& notes_;
  Phenotype phenotype_;
  std::vector<Item> items_;  ///< of the line being read
  bool line_excludes_ = false;
  bool under_excluded_ = false;
  size_t searches_ = 0;
};

}  // namespace

Phenotype read_phenotype(io::Source& source, const Ontology& ontology,
                         std::vector<std::string>& notes) {
  io::MemorySource whole(source.name(), std::string(as_text(io::read_all(source, largest_file))));
  io::LineReader lines(whole);
  Phenotype phenotype;
  if (trim(lines.preview()).starts_with('{')) {
    std::string content;
    for (std::string_view line; lines.next(line) && content.size() <= largest_file;)
      content += line;
    phenotype = read_phenopacket(content, source.name(), ontology, notes);
  } else {
    phenotype = ListReader(lines, ontology, notes).read();
  }
  settle_terms(phenotype, ontology, notes);
  if (phenotype.observed.empty() && phenotype.excluded.empty()) {
    throw Error("{} names no sign or symptom, such as HP:0001250", source.name());
  }
  return phenotype;
}

void settle_terms(Phenotype& phenotype, const Ontology& ontology, std::vector<std::string>& notes) {
  std::set<TermId> seen, implied;
  const auto is_dropped = [&](TermId id) {
    const Term& term = ontology.terms[id];
    if (!seen.insert(id).second) return true;
    if (term.is_abnormality && !implied.contains(id)) return false;
    notes.push_back(text("{} ({}) was not {}", term.name, term.id(),
                         term.is_abnormality ? "excluded: it, or a kind of it, is also observed"
                                             : "used: it is not a sign or symptom"));
    return true;
  };
  std::erase_if(phenotype.observed, is_dropped);
  if (phenotype.observed.size() > most_observed_terms) {
    throw Error("a phenotype may have {} observed terms at most", most_observed_terms);
  }
  for (const TermId term : phenotype.observed) {
    for (const TermId broader : ontology.lineage(term)) implied.insert(broader);
  }
  seen.clear();
  std::erase_if(phenotype.excluded, is_dropped);
  if (phenotype.excluded.size() > most_excluded_terms) {
    throw Error("a phenotype may have {} excluded terms at most", most_excluded_terms);
  }
}

}  // namespace varfed::rank
