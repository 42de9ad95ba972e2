#include "rank/phenotype.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "base/strings.hpp"
#include "io/json.hpp"
#include "io/prose.hpp"

namespace varfed::rank {
namespace {

using nlohmann::json;

constexpr size_t largest_phenopacket = size_t{16} << 20;
constexpr size_t largest_list = size_t{1} << 20;
constexpr size_t longest_list_line = 30'000;
constexpr size_t most_notes = 20;

/// Keeps the first of a file's notes, and counts the rest.
void shorten(std::vector<std::string>& notes, size_t first) {
  const size_t count = notes.size() - first;
  if (count <= most_notes) return;
  notes.resize(first + most_notes);
  notes.push_back(text("{} more entries of the phenotype were not used", count - most_notes));
}

/// Null where `object` is no object, or has neither spelling of the key.
const json& field(const json& object, const char* key, const char* other_key = "") {
  static const json null;
  if (object.contains(key)) return object[key];
  return object.contains(other_key) ? object[other_key] : null;
}

Phenotype read_phenopacket(const json& whole, const std::string& source, const Ontology& ontology,
                           std::vector<std::string>& notes) {
  const json& packet = whole.contains("proband") ? whole["proband"] : whole;
  const json& features = field(packet, "phenotypicFeatures", "phenotypic_features");
  if (!features.is_array()) throw Error("{} has no phenotypicFeatures of one patient", source);
  Phenotype phenotype;
  const json& sex = field(field(packet, "subject"), "sex");
  const std::string written = sex.is_string() ? sex.get<std::string>() : "";
  phenotype.sex = parse_sex(trim(written)).value_or(Sex::unknown);
  // The schema's other two values are UNKNOWN_SEX and OTHER_SEX.
  if (!parse_sex(trim(written)) && !written.ends_with("_SEX")) {
    notes.push_back(text("{}: the sex {} was not understood", source, quote(written)));
  }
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
  while (!words.empty()) {
    if (equal_ignoring_case(word, take_until(words, ' '))) return true;
  }
  return false;
}

bool denies(std::string_view word) {
  return is_among(word, "! no not without absent excluded negative negated denied denies ruled");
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

/// Where "HP:" or "HP_" next stands, in either case.
size_t find_id(std::string_view words, size_t from = 0) {
  for (size_t at = from; at + 2 < words.size(); ++at) {
    const bool has_mark = words[at + 2] == ':' || words[at + 2] == '_';
    if (has_mark && equal_ignoring_case(words.substr(at, 2), "hp")) return at;
  }
  return std::string_view::npos;
}
bool has_id(std::string_view words) { return find_id(words) != std::string_view::npos; }

class ListReader {
 public:
  ListReader(io::LineReader& lines, const Ontology& ontology, std::vector<std::string>& notes)
      : lines_(lines), ontology_(ontology), notes_(notes) {}

  Phenotype read() {
    header_line_ = find_header();
    std::string storage;
    size_t size = 0;
    for (std::string_view line; lines_.next(line);) {
      if (line.size() > longest_list_line) {
        lines_.fail("the line is over the limit of {} characters", longest_list_line);
      }
      size += line.size() + 1;
      if (size > largest_list) {
        lines_.fail("the list is over the limit of {} MiB", largest_list >> 20);
      }
      line = io::plain_line(line, storage);
      if (!line.starts_with('#')) read_line(line);
    }
    return phenotype_;
  }

 private:
  struct Item {
    TermId term;
    bool is_excluded;
    bool is_name;
  };

  struct Meaning {
    TermId term = 0;
    bool is_synonym = false;
    std::optional<TermId> rival;  ///< another term with the same synonym
  };

  /// A row of headings. Under one such as "excluded", "yes" would deny a term, so that is none.
  bool is_header(std::string_view line) {
    const auto is_heading = [](std::string_view word) {
      return is_heading_word(word) || affirms(word);
    };
    const auto words = words_of(line);
    const auto cells = split_any(line, "\t,;|");
    return !has_id(line) && std::ranges::count_if(words, is_heading) > 1 &&
           std::ranges::none_of(words, denies) &&
           std::ranges::any_of(cells,
                               [](auto cell) {
                                 const auto own = words_of(cell);
                                 return !own.empty() && std::ranges::all_of(own, is_heading_word);
                               }) &&
           std::ranges::none_of(cells, [&](auto cell) { return meaning_of(cell) != nullptr; });
  }

  /// The number of a header's line, above which stand titles; 0 if there is none.
  size_t find_header() {
    std::string_view start = lines_.preview();
    for (size_t number = 1; !start.empty() && number <= 20; ++number) {
      const std::string_view line = take_until(start, '\n').substr(0, longest_list_line);
      if (has_id(line)) break;
      if (is_header(line)) return number;
    }
    return 0;
  }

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
    ids_.clear();
    for (size_t at = find_id(line); at != std::string_view::npos; at = find_id(line, at + 3)) {
      ids_.push_back(line.substr(at, 10));
    }
    // A name may hold a comma, as "Intellectual disability, severe" does.
    for (const std::string_view part : split_any(line, ";\t|")) {
      if (!has_id(part) && (read_remark(part) || read_name(part))) continue;
      for (const std::string_view item : split_any(part, ",")) read_item(item);
    }
    for (const Item& item : items_) {
      (item.is_excluded || line_excludes_ ? phenotype_.excluded : phenotype_.observed)
          .push_back(item.term);
    }
  }

  void read_item(std::string_view item) {
    if (has_id(item)) return read_ids(item);
    if (read_remark(item) || is_in_a_name(item) || read_name(item)) return;
    const auto words = words_of(item);
    if (words.size() == 1 && is_among(words[0], "true false y n 0")) {
      lines_.fail("{} may mean present or absent; write 'observed' or 'excluded'", quote(item));
    }
    if (!ids_.empty() || lines_.line_number() < header_line_) {
      notes_.push_back(text("{}, line {}: {} was not understood", lines_.name(),
                            lines_.line_number(), quote(item)));
      return;
    }
    const auto like = search_terms(ontology_, item, 1);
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
      if (!term) {
        lines_.fail("{} is not a term in the ontology of {}; it is mistyped, or needs a newer one",
                    quote(id), ontology_.release);
      }
      std::vector<std::string_view> words = words_of(item.substr(0, start));
      item.remove_prefix(end);
      if (!has_id(item)) {
        for (const std::string_view word : words_of(item)) words.push_back(word);
      }
      add({*term, under_excluded_ || is_denied(words, ontology_.terms[*term]), false});
    }
  }

  /// A name beside its own id is one item, which either of them may exclude.
  void add(const Item& item) {
    const bool is_same = !items_.empty() && items_.back().term == item.term;
    if (is_same && (item.is_name || items_.back().is_name)) {
      items_.back().is_excluded |= item.is_excluded;
    } else {
      items_.push_back(item);
    }
  }

  /// Whether it is a piece of the name of the id before it, or of the one after it.
  bool is_in_a_name(std::string_view phrase) const {
    const auto after = std::ranges::lower_bound(ids_, phrase.data(), {},
                                                [](std::string_view id) { return id.data(); });
    const auto has_phrase = [&](std::string_view id) {
      const auto term = ontology_.find(id);
      return term && is_in_name(phrase, ontology_.terms[*term]);
    };
    return (after != ids_.begin() && has_phrase(after[-1])) ||
           (after != ids_.end() && has_phrase(*after));
  }

  /// A cell such as "excluded", about the term before it or, if it comes first, the whole line.
  bool read_remark(std::string_view cell) {
    auto words = words_of(cell);
    // These add nothing to "ruled" and "not".
    std::erase_if(words, [](auto word) { return is_among(word, "out seen found detected"); });
    if (words.empty()) return true;
    const auto is_status = [](std::string_view word) { return denies(word) || affirms(word); };
    if (!std::ranges::all_of(words, is_status)) return false;
    (items_.empty() ? line_excludes_ : items_.back().is_excluded) =
        std::ranges::any_of(words, denies);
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
    const Meaning* meaning = meaning_of(name);
    if (meaning == nullptr) return false;
    const auto [term, is_synonym, rival] = *meaning;
    // Beside an id, a synonym of two terms is left to be found in that id's names.
    if (rival && !ids_.empty()) return false;
    if (rival) {
      lines_.fail("{} may be {} or {}; give its id", quote(name), ontology_.terms[term].name,
                  ontology_.terms[*rival].name);
    }
    add({term, is_excluded, true});
    return true;
  }

  const Meaning* meaning_of(std::string_view wording) {
    if (meanings_.empty()) index_wordings();
    std::string plain;
    spell_plainly(wording, plain);
    const auto found = meanings_.find(plain);
    return found == meanings_.end() ? nullptr : &found->second;
  }

  /// A term's name goes before another's synonym.
  void index_wordings() {
    std::string plain;
    meanings_.reserve(3 * ontology_.terms.size());
    for (const bool synonyms : {false, true}) {
      for (size_t index = 0; index < ontology_.terms.size(); ++index) {
        const Term& term = ontology_.terms[index];
        if (!term.is_abnormality) continue;
        const auto id = static_cast<TermId>(index);
        for (const std::string& wording :
             synonyms ? std::span(term.synonyms) : std::span(&term.name, 1)) {
          spell_plainly(wording, plain);
          Meaning& meaning = meanings_.try_emplace(plain, Meaning{id, synonyms}).first->second;
          if (meaning.is_synonym && meaning.term != id) meaning.rival = id;
        }
      }
    }
  }

  io::LineReader& lines_;
  const Ontology& ontology_;
  std::vector<std::string>& notes_;
  std::unordered_map<std::string, Meaning> meanings_;  ///< made when the first name is read
  size_t header_line_ = 0;
  Phenotype phenotype_;
  bool under_excluded_ = false;

  // Of the line being read.
  std::vector<std::string_view> ids_;
  std::vector<Item> items_;
  bool line_excludes_ = false;
};

}  // namespace

Phenotype read_phenotype(io::Source& source, const Ontology& ontology,
                         std::vector<std::string>& notes) {
  io::LineReader lines(source);
  const size_t first_note = notes.size();
  Phenotype phenotype = io::is_json(lines)
                            ? read_phenopacket(io::read_json(lines, largest_phenopacket),
                                               source.name(), ontology, notes)
                            : ListReader(lines, ontology, notes).read();
  shorten(notes, first_note);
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
