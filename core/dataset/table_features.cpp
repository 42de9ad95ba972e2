#include "dataset/table_features.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/strings.hpp"
#include "features/group.hpp"
#include "features/residues.hpp"
#include "io/table_layout.hpp"
#include "io/variant_columns.hpp"

namespace varfed::dataset {
namespace {

constexpr std::string_view joint = "::";
constexpr size_t most_levels = 32;
/// A rarer value teaches nothing.
constexpr size_t least_rows_of_a_level = 10;

constexpr std::pair<std::string_view, float features::Residue::*> residue_properties[] = {
    {"hydropathy", &features::Residue::hydropathy}, {"volume", &features::Residue::volume},
    {"polarity", &features::Residue::polarity},     {"charge", &features::Residue::charge},
    {"helix", &features::Residue::helix},           {"sheet", &features::Residue::sheet}};

size_t residue_in(std::string_view cell) {
  return cell.size() == 1 ? features::residue_index(to_upper(cell[0])) : features::residue_count;
}

/// Whether a text, in lower case, is a word that anyone knows. No other may name a feature, since a
/// cell can hold a patient's name or diagnosis.
bool is_public_word(std::string_view word) {
  static const std::vector<std::string_view> vocabulary = split(
      "+ yes no donor acceptor high moderate low modifier unknown "
      // Segway's states, which CADD's tables hold
      "c0 c1 e/gm f0 f1 ge0 ge1 ge2 gm0 gm1 gs h3k9me1 l0 l1 r0 r1 r2 r3 r4 r5 tf0 tf1 tf2 tss",
      ' ');
  if (word == "*" || residue_in(word) < features::residue_count) return true;
  if (std::ranges::count(vocabulary, word) > 0) return true;
  while (!word.empty()) {
    const std::string_view term = word.substr(0, word.find_first_of("&,+"));
    if (annotate::parse_terms(term) == 0) return false;
    word.remove_prefix(std::min(word.size(), term.size() + 1));
  }
  return true;
}

std::optional<std::pair<double, double>> parse_fraction(std::string_view cell) {
  const auto part = parse_integer(take_until(cell, '/'));
  const auto whole = parse_integer(cell);
  if (!part || !whole || *whole <= 0) return std::nullopt;
  return std::pair<double, double>(*part, *whole);
}

std::optional<double> parse_truth(std::string_view cell) {
  if (equal_ignoring_case(cell, "true")) return 1;
  if (equal_ignoring_case(cell, "false")) return 0;
  return std::nullopt;
}

float derive(std::string_view how, std::string_view cell) {
  const std::string_view verb = take_until(how, ' ');
  if (verb == "is") return equal_ignoring_case(cell, how) ? 1 : 0;
  if (verb == "has") return (annotate::parse_terms(cell) & annotate::parse_terms(how)) != 0 ? 1 : 0;
  const size_t residue = residue_in(cell);
  if (verb == "residue")
    return residue < features::residue_count ? static_cast<float>(residue) : features::missing;
  for (const auto& [name, property] : residue_properties) {
    if (verb == name)
      return residue < features::residue_count ? features::residues[residue].*property
                                               : features::missing;
  }
  const auto fraction = parse_fraction(cell);
  if (!fraction) return features::missing;
  const auto [part, whole] = *fraction;
  if (verb == "share") return static_cast<float>(part / whole);
  return static_cast<float>(verb == "part" ? part : whole);
}

void check_name(const std::string& name) {
  if (name.find(joint) != std::string::npos || name.ends_with(':') ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    throw Error("{} cannot be a feature: take the colons or control characters out of its name",
                quote(name));
  }
}

std::vector<std::string_view> parts_of(std::string_view feature) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos;) {
    end = feature.find("::");
    parts.push_back(feature.substr(0, end));
    if (end != std::string_view::npos) feature.remove_prefix(end + 2);
  }
  return parts;
}

Combination residue_change(const std::string& ref, const std::string& alt) {
  Combination change{"residue change", {{text("{}::blosum62::{}", alt, ref)}}};
  for (const std::string_view property : {"hydropathy", "volume", "charge"}) {
    for (const std::string_view how : {"change", "distance"}) {
      change.features.push_back({text("{}::{} {}::{}", alt, property, how, ref)});
    }
  }
  return change;
}

/// How much phyloP changes from each alignment to the next.
Combination between_clades(const std::vector<std::string>& columns) {
  Combination changes{"phyloP differences", {}};
  const std::string* previous = nullptr;
  for (const std::string& column : columns) {
    if (!fits(column, "*phylop*")) continue;
    if (previous != nullptr)
      changes.features.push_back({text("{}::change::{}", column, *previous)});
    previous = &column;
  }
  return changes;
}

float combine(std::string_view how, float first, float second) {
  if (how == "plus") return first + second;
  if (how == "over") return std::isfinite(first / second) ? first / second : features::missing;
  if (how == "change") return first - second;
  if (how == "distance") return std::abs(first - second);
  if (how != "blosum62")
    throw Error("a model's feature is made by {}, which this release does not know", quote(how));
  if (std::isnan(first + second)) return features::missing;
  return static_cast<float>(
      features::blosum62(static_cast<size_t>(first), static_cast<size_t>(second)));
}

}  // namespace

bool is_never_a_feature(std::string_view column) {
  static const std::vector<std::string> patterns = {"peer_*",
                                                    "pos_*",
                                                    "start_grch*",
                                                    "end_grch*",
                                                    "*_hg19",
                                                    "*_hg38",
                                                    "patient*",
                                                    "sample*",
                                                    "proband*",
                                                    "submitter*",
                                                    "id",
                                                    "*_id",
                                                    "rsid",
                                                    "site",
                                                    "split",
                                                    "fold",
                                                    "batch",
                                                    "source",
                                                    "coding",
                                                    "label",
                                                    "clnsig*",
                                                    "clinsig",
                                                    "clinical_significance",
                                                    "classification",
                                                    "acmg*",
                                                    "review_status",
                                                    "*stars*",
                                                    "first_seen",
                                                    "",
                                                    "unnamed: *"};
  const auto is_it = [&](std::string_view name) { return io::is_heading_for(column, name); };
  static const io::Names locating = io::VariantColumns::expected_names();
  return fits_any(column, patterns) || std::ranges::any_of(locating, is_it);
}

void TableColumn::reach(size_t row) {
  numbers_.resize(row + 1, features::missing);
  words_.resize(row + 1);
}

void TableColumn::add(size_t row, const Records& records, size_t column) {
  const std::string_view cell = records.cell(column);
  if (io::is_missing(cell)) return;
  std::optional<double> number = records.number(column);
  if (!number) number = parse_truth(cell);
  if (number) {
    numbers_[row] = static_cast<float>(*number);
    if (!std::isfinite(numbers_[row]))
      records.fail_cell(column, "which is too large for a feature");
    ++number_cells_;
    return;
  }
  if (text_cells_++ == 0) {
    first_text_ = text("{}, line {}: column {} holds {}", records.file_name(),
                       records.line_number(), quote(name_), quote(cell));
  }
  const auto [word, is_new] = word_of_.try_emplace(to_lower(cell), spellings_.size());
  if (is_new) spellings_.push_back(word->first);
  words_[row] = word->second;
}

bool TableColumn::is_missing_at(size_t row) const {
  return std::isnan(numbers_[row]) && words_[row] == 0;
}

bool TableColumn::holds_residues() const {
  const auto is_residue = [](std::string_view cell) {
    return residue_in(cell) < features::residue_count;
  };
  return std::ranges::count_if(spellings_, is_residue) >= 15;
}

void TableColumn::require_numbers() const {
  if (text_cells_ == 0) return;
  throw Error("{}, where a number is expected; correct it, write NA, or ignore the column",
              first_text_);
}

std::vector<features::Column> TableColumn::features(std::span<const uint32_t> rows,
                                                    std::vector<std::string>& notes) const {
  check_name(name_);
  if (text_cells_ > number_cells_) return text_features(rows, notes);
  require_numbers();
  const auto differs = [&](uint32_t row) {
    return std::bit_cast<uint32_t>(numbers_[row]) != std::bit_cast<uint32_t>(numbers_[rows[0]]);
  };
  if (std::ranges::none_of(rows, differs)) return {};
  return {{name_}};
}

std::vector<features::Column> TableColumn::text_features(std::span<const uint32_t> rows,
                                                         std::vector<std::string>& notes) const {
  std::vector<size_t> counts(spellings_.size());
  for (const uint32_t row : rows) ++counts[words_[row]];
  const size_t filled = rows.size() - counts[0];
  size_t fractions = 0;
  size_t consequences = 0;
  size_t in_public_words = 0;
  std::map<std::string, size_t> levels;
  std::map<std::string, size_t> terms;
  for (size_t word = 1; word < counts.size(); ++word) {
    if (counts[word] == 0) continue;
    annotate::Terms held = annotate::parse_terms(spellings_[word]);
    fractions += parse_fraction(spellings_[word]) ? counts[word] : 0;
    consequences += held != 0 ? counts[word] : 0;
    if (is_public_word(spellings_[word])) {
      levels["is " + spellings_[word]] = counts[word];
      in_public_words += counts[word];
    }
    for (; held != 0; held &= held - 1)
      terms[text("has {}", annotate::term_name(held))] += counts[word];
  }
  const auto named = [&](std::string_view how) { return text("{}{}{}", name_, joint, how); };
  if (filled == 0) return {};
  if (!categories_.empty()) {
    std::vector<features::Column> columns;
    for (const std::string& category : categories_) {
      check_name(category);
      columns.push_back({named("is " + category), 0, 1});
    }
    return columns;
  }
  if (fractions * 10 >= filled * 9)
    return {{named("part")}, {named("whole")}, {named("share"), 0, 1}};
  const bool is_public = in_public_words * 10 >= filled * 9;
  if ((levels.size() > most_levels || !is_public) && consequences * 10 >= filled * 9) {
    levels = terms;
  } else if (!is_public) {
    notes.push_back(
        text("column {} is no feature: its texts are in no public vocabulary, and "
             "would be written into the model",
             quote(name_)));
    return {};
  }
  std::vector<features::Column> columns;
  if (holds_residues() && levels.size() > 1) {
    for (const auto& [name, property] : residue_properties) columns.push_back({named(name)});
  }
  for (const auto& [how, count] : levels) {
    if (count >= least_rows_of_a_level && count < rows.size()) {
      columns.push_back({named(how), 0, 1});
    }
  }
  return columns;
}

std::vector<float> TableColumn::values(std::string_view feature,
                                       std::span<const uint32_t> rows) const {
  std::vector<float> result;
  result.reserve(rows.size());
  const size_t split_at = feature.find(joint);
  if (split_at == std::string_view::npos) {
    require_numbers();
    for (const uint32_t row : rows) result.push_back(numbers_[row]);
    return result;
  }
  std::vector<float> by_word;
  for (const std::string& spelling : spellings_) {
    by_word.push_back(derive(feature.substr(split_at + joint.size()), spelling));
  }
  for (const uint32_t row : rows) result.push_back(by_word[words_[row]]);
  return result;
}

std::vector<Combination> combinations_among(const std::vector<std::string>& columns) {
  std::unordered_map<std::string, size_t> places;
  for (const std::string& column : columns)
    places.try_emplace(to_lower(column), &column - columns.data());
  const auto find = [&](std::string_view name) {
    const auto place = places.find(to_lower(name));
    return place == places.end() ? columns.end() : columns.begin() + std::ptrdiff_t(place->second);
  };
  std::vector<Combination> found;
  for (const auto& [ref, alt] :
       {std::pair{"aa_ref", "aa_alt"}, {"ref_aa", "alt_aa"}, {"oAA", "nAA"}}) {
    if (find(ref) == columns.end() || find(alt) == columns.end()) continue;
    found.push_back(residue_change(*find(ref), *find(alt)));
  }
  const std::vector<std::string> scores = {"*phylop*", "*phastcons*", "*phcons", "gerps", "gerp"};
  std::vector<std::string> conservation;
  for (const std::string& column : columns) {
    if (fits_any(column, scores)) conservation.push_back(column);
    if (const auto share = find("rel" + column); share != columns.end()) {
      found.push_back({"length from " + column, {{text("{}::over::{}", column, *share)}}});
    }
  }
  if (find("GerpS") != columns.end() && find("GerpN") != columns.end()) {
    found.push_back({"GERP against neutral",
                     {{text("{}::change::{}", *find("GerpS"), *find("GerpN"))},
                      {text("{}::over::{}", *find("GerpS"), *find("GerpN"))}}});
  }
  if (const Combination clades = between_clades(columns); !clades.features.empty()) {
    found.push_back(clades);
  }
  if (conservation.size() > 1) {
    conservation.insert(conservation.begin() + 1, "plus");
    found.push_back({"summed conservation", {{join(conservation, "::")}}});
  }
  return found;
}

std::vector<std::string_view> columns_behind(std::string_view feature) {
  std::vector<std::string_view> parts = parts_of(feature);
  if (parts.size() > 1) parts.erase(parts.begin() + 1);
  return parts;
}

std::vector<float> combined_values(std::string_view feature,
                                   std::span<const TableColumn* const> columns,
                                   std::span<const uint32_t> rows) {
  std::string_view how = parts_of(feature)[1];
  std::string operand;
  if (how == "blosum62") operand = "::residue";
  if (how.find(' ') != std::string_view::npos) operand = text("::{}", take_until(how, ' '));
  std::vector<float> result = columns[0]->values(operand, rows);
  for (const TableColumn* column : columns.subspan(1)) {
    const std::vector<float> next = column->values(operand, rows);
    for (size_t row = 0; row < rows.size(); ++row)
      result[row] = combine(how, result[row], next[row]);
  }
  return result;
}

}  // namespace varfed::dataset
