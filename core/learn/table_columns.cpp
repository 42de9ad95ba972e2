#include "learn/table_columns.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/strings.hpp"
#include "features/featurizer.hpp"
#include "io/table_layout.hpp"

namespace varfed {
namespace {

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

bool may_come_from_table(const FeatureGroup& group) {
  return group.source == table_source || group.name == track_group(group.source).name;
}

std::string_view column_behind(const FeatureGroup& group, size_t index) {
  return group.source == table_source ? column_behind(group.columns[index].name) : group.source;
}

TableColumns::Entry& TableColumns::entry_for(const Records& records, size_t place) {
  const auto found = std::ranges::find(entries_, place, &Entry::place);
  if (found != entries_.end()) return *found;
  return entries_.emplace_back(TableColumn(records.names()[place]), place);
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
    if (std::ranges::count(records.names(), name) > 1) {
      throw Error("{}: two columns are called {}; remove or rename one", records.file_name(),
                  quote(name));
    }
    entry_for(records, place).group = group;
  }
  if (records.header() != nullptr || !options_.schemas.empty()) return;
  for (const std::string& pattern : options_.ignore) {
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
  for (Entry& entry : entries_) entry.place = records.require({entry.cells.name()});
  if (!std::exchange(chosen_, true)) choose(records, reader);
}

const TableColumn* TableColumns::want(Records& records, std::string_view name) {
  const std::optional<size_t> place = records.find({name});
  return place ? &entry_for(records, *place).cells : nullptr;
}

void TableColumns::read(uint32_t row, const Records& records) {
  for (Entry& entry : entries_) entry.cells.add(row, records, entry.place);
}

std::vector<FeatureGroup> TableColumns::groups(std::span<const uint32_t> rows, bool beside_pack,
                                               std::vector<std::string>& notes) const {
  std::vector<FeatureGroup> result;
  for (const Entry& entry : entries_) {
    if (entry.group.empty()) continue;
    const std::string& name = entry.cells.name();
    const std::vector<Column> columns = entry.cells.features(rows, notes);
    if (columns.empty()) continue;
    if (beside_pack && entry.group == name && columns[0].name == name) {
      result.push_back(track_group(name));
      continue;
    }
    auto group = std::ranges::find(result, entry.group, &FeatureGroup::name);
    if (group == result.end()) {
      group = result.insert(group, {.name = entry.group, .source = std::string(table_source)});
    }
    group->columns.insert(group->columns.end(), columns.begin(), columns.end());
  }
  return result;
}

std::vector<float> TableColumns::values(const FeatureGroup& group, size_t index,
                                        std::span<const uint32_t> rows) const {
  const std::string_view name = column_behind(group, index);
  auto entry = std::ranges::find_if(entries_, [&](auto& e) { return e.cells.name() == name; });
  if (entry == entries_.end()) {
    entry =
        std::ranges::find_if(entries_, [&](auto& e) { return same_name(e.cells.name(), name); });
  }
  return entry->cells.values(group.source == table_source ? group.columns[index].name : name, rows);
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

}  // namespace varfed
