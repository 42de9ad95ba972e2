#include "dataset/table_columns.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/strings.hpp"
#include "features/featurizer.hpp"

namespace varfed::dataset {
namespace {

/// A model holds 65,536 features, and training keeps a histogram for each.
constexpr size_t most_feature_columns = 20'000;

/// A mistyped name would otherwise leave in a column that the user believes is out.
void require_matches(const Records& records, std::span<const std::string> patterns) {
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const std::string& name) { return fits(name, pattern); };
    if (std::ranges::any_of(records.names(), matches)) continue;
    throw UsageError("{} has no column called {}", records.file_name(), quote(pattern));
  }
}

/// They name a gene, so a model would learn which genes its data favours and nothing about others.
bool names_a_gene(std::string_view column) {
  static const std::vector<std::string> patterns = {"gene",    "gene_name",  "gene name",
                                                    "*symbol", "transcript", "feature*id"};
  return fits_any(column, patterns);
}

}  // namespace

bool may_come_from_table(const features::FeatureGroup& group) {
  return group.source == table_source || group.name == features::track_group(group.source).name;
}

std::vector<std::string_view> columns_behind(const features::FeatureGroup& group, size_t index) {
  if (group.source != table_source) return {group.source};
  return columns_behind(group.columns[index].name);
}

TableColumns::Entry& TableColumns::entry_for(const Records& records, size_t place) {
  Entry*& entry = by_place_[place];
  if (entry != nullptr) return *entry;
  if (entries_.size() == most_feature_columns) {
    throw Error("{} is over the limit of {} columns of features", records.file_name(),
                most_feature_columns);
  }
  const std::string& name = records.names()[place];
  entry = &entries_.emplace_back(TableColumn(name, categories_for(name)), place);
  if (!by_name_.try_emplace(name, entry).second) {
    throw Error("{}: two columns are called {}; remove or rename one", records.file_name(),
                quote(name));
  }
  return *entry;
}

std::vector<std::string> TableColumns::categories_for(const std::string& column) const {
  std::vector<std::string> categories;
  for (std::string_view texts : options_.categories) {
    if (!fits(column, trim(take_until(texts, '=')))) continue;
    while (!texts.empty()) categories.push_back(to_lower(trim(take_until(texts, '|'))));
  }
  return categories;
}

std::string TableColumns::group_for(const std::string& column) const {
  for (std::string_view patterns : options_.column_groups) {
    const std::string_view name = take_until(patterns, '=');
    if (name.empty() || patterns.empty()) {
      throw UsageError("the group {} is not of the form NAME=COLUMN+COLUMN", quote(name));
    }
    for (const std::string_view pattern : split(patterns, '+')) {
      if (fits(column, pattern)) return std::string(name);
    }
  }
  return column;
}

void TableColumns::choose(const Records& records, const RowReader& reader) {
  const bool all_are_features = records.header() == nullptr && options_.columns.empty();
  require_matches(records, options_.compared_columns);
  for (std::string_view texts : options_.categories) {
    const std::string column(trim(take_until(texts, '=')));
    if (texts.empty()) throw UsageError("write the categories of {} as COLUMN=A|B", quote(column));
    require_matches(records, {&column, 1});
  }
  if (options_.schemas.empty()) require_matches(records, options_.columns);
  for (size_t place = 0; place < records.names().size(); ++place) {
    const std::string& name = records.names()[place];
    if (fits_any(name, options_.compared_columns)) entry_for(records, place).compared = true;
    if (!options_.schemas.empty()) continue;
    const auto is_named = [&](const std::string& given) {
      return equal_ignoring_case(given, name);
    };
    const bool barred = is_never_a_feature(name) || reader.reads(place);
    if (barred && std::ranges::any_of(options_.columns, is_named)) {
      throw UsageError(
          "column {} cannot be a feature: coordinates, labels, sites, patients and "
          "other tools' scores never are",
          quote(name));
    }
    const bool usual =
        all_are_features && !names_a_gene(name) && !fits_any(name, options_.compared_columns);
    if (barred || !(usual || fits_any(name, options_.columns))) continue;
    const std::string group = group_for(name);
    const bool group_chosen =
        records.header() != nullptr || options_.groups.empty() || fits_any(group, options_.groups);
    if (!group_chosen || fits_any(name, options_.ignore) || fits_any(group, options_.ignore))
      continue;
    entry_for(records, place).group = group;
  }
  if (records.header() == nullptr && options_.schemas.empty()) check_patterns(records);
}

void TableColumns::check_patterns(const Records& records) const {
  const std::vector<Combination> combinations = combinations_among(records.names());
  for (const std::string& pattern : options_.ignore) {
    if (std::ranges::count(combinations, pattern, &Combination::name) > 0) continue;
    const auto names_group = [&](const std::string& name) {
      return fits(group_for(name), pattern);
    };
    if (pattern.find('*') == std::string::npos &&
        std::ranges::none_of(records.names(), names_group)) {
      require_matches(records, {&pattern, 1});
    }
  }
  for (const std::string& pattern : options_.groups) {
    if (std::ranges::none_of(entries_,
                             [&](const Entry& entry) { return fits(entry.group, pattern); })) {
      throw UsageError("{} has no feature group called {}", records.file_name(), quote(pattern));
    }
  }
}

void TableColumns::open(Records& records, const RowReader& reader) {
  by_place_.clear();
  for (Entry& entry : entries_) {
    entry.place = records.require({entry.cells.name()});
    by_place_[entry.place] = &entry;
  }
  if (!std::exchange(chosen_, true)) choose(records, reader);
}

const TableColumn& TableColumns::need(Records& records, std::string_view name) {
  const std::optional<size_t> place = records.find({name});
  if (!place)
    throw Error("{} has no column called {}, which the model needs", records.file_name(),
                quote(name));
  Entry& entry = entry_for(records, *place);
  by_name_.try_emplace(std::string(name), &entry);
  return entry.cells;
}

void TableColumns::read(uint32_t row, const Records& records, RowStatus status) {
  // Such a row may be a total or a note, with anything in its cells.
  const bool is_blank = status == RowStatus::no_variant || status == RowStatus::no_label;
  for (Entry& entry : entries_) {
    entry.cells.reach(row);
    if (!is_blank) entry.cells.add(row, records, entry.place);
  }
}

std::vector<std::string> TableColumns::names() const {
  std::vector<std::string> all;
  for (const Entry& entry : entries_) all.push_back(entry.cells.name());
  return all;
}

const TableColumns::Entry& TableColumns::entry_called(std::string_view name) const {
  return *by_name_.at(std::string(name));
}

/// That of its columns if they share one, or else its own; empty if the options leave it out.
std::string TableColumns::group_of(const Combination& combination) const {
  const std::vector<std::string_view> columns = columns_behind(combination.features[0].name);
  const std::string& first = entry_called(columns[0]).group;
  if (std::ranges::all_of(columns, [&](auto name) { return entry_called(name).group == first; }))
    return first;
  const bool wanted = options_.groups.empty() && !fits_any(combination.name, options_.ignore);
  return wanted ? combination.name : "";
}

std::vector<features::FeatureGroup> TableColumns::groups(std::span<const uint32_t> rows,
                                                         bool beside_pack,
                                                         std::vector<std::string>& notes) const {
  std::vector<features::FeatureGroup> result;
  std::unordered_map<std::string, size_t> places;
  const auto add = [&](const std::string& name, const std::vector<features::Column>& features) {
    const auto [place, is_new] = places.try_emplace(name, result.size());
    if (is_new) result.push_back({name, std::string(table_source)});
    std::vector<features::Column>& columns = result[place->second].columns;
    columns.insert(columns.end(), features.begin(), features.end());
  };
  std::vector<std::string> combinable;
  for (const Entry& entry : entries_) {
    if (entry.group.empty()) continue;
    const std::string& name = entry.cells.name();
    const std::vector<features::Column> features = entry.cells.features(rows, notes);
    if (features.empty()) continue;
    const bool is_number = features[0].name == name;
    if (beside_pack && is_number && entry.group == name) {
      result.push_back(features::track_group(name));
      continue;
    }
    add(entry.group, features);
    if (is_number || entry.cells.holds_residues()) combinable.push_back(name);
  }
  for (const Combination& combination : combinations_among(combinable)) {
    if (const std::string group = group_of(combination); !group.empty())
      add(group, combination.features);
  }
  return result;
}

std::vector<float> TableColumns::values(const features::FeatureGroup& group, size_t index,
                                        std::span<const uint32_t> rows) const {
  std::vector<const TableColumn*> columns;
  for (const std::string_view name : columns_behind(group, index))
    columns.push_back(&entry_called(name).cells);
  const std::string& feature =
      group.source == table_source ? group.columns[index].name : group.source;
  return columns.size() == 1 ? columns[0]->values(feature, rows)
                             : combined_values(feature, columns, rows);
}

std::vector<ComparedColumn> TableColumns::compared(size_t input_rows) const {
  std::vector<uint32_t> rows(input_rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<ComparedColumn> result;
  for (const Entry& entry : entries_) {
    if (entry.compared) result.push_back({entry.cells.name(), entry.cells.values("", rows)});
  }
  return result;
}

}  // namespace varfed::dataset
