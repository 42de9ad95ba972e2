#include "dataset/dataset.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"

namespace varfed::dataset {

Dataset take_rows(const Dataset& data, std::span<const uint32_t> rows) {
  const MatrixView matrix = data.matrix();
  Dataset taken{.variant_class = data.variant_class, .schema = data.schema};
  taken.values.reserve(rows.size() * matrix.width);
  taken.labels.reserve(rows.size());
  taken.info.reserve(rows.size());
  for (const uint32_t row : rows) {
    const std::span<const float> values = matrix.row(row);
    taken.values.insert(taken.values.end(), values.begin(), values.end());
    taken.labels.push_back(data.labels[row]);
    taken.info.push_back(data.info[row]);
  }
  return taken;
}

Dataset take_groups(const Dataset& data, std::span<const std::string> names) {
  Dataset taken{.variant_class = data.variant_class, .labels = data.labels, .info = data.info};
  const std::vector<uint32_t> group_of = group_of_columns(data.schema);
  std::vector<size_t> columns;
  for (const std::string& name : names) {
    const auto group = std::ranges::find(data.schema.groups, name, &features::FeatureGroup::name);
    if (group == data.schema.groups.end()) throw Error("there is no feature group {}", quote(name));
    taken.schema.groups.push_back(*group);
    for (size_t column = 0; column < group_of.size(); ++column) {
      if (&data.schema.groups[group_of[column]] == &*group) columns.push_back(column);
    }
  }
  const MatrixView matrix = data.matrix();
  taken.values.reserve(matrix.rows * columns.size());
  for (size_t row = 0; row < matrix.rows; ++row) {
    for (const size_t column : columns) taken.values.push_back(matrix.row(row)[column]);
  }
  return taken;
}

void append_rows(Dataset& data, const Dataset& more) {
  if (data.schema != more.schema) throw Error("rows with different columns cannot be pooled");
  data.values.insert(data.values.end(), more.values.begin(), more.values.end());
  data.labels.insert(data.labels.end(), more.labels.begin(), more.labels.end());
  data.info.insert(data.info.end(), more.info.begin(), more.info.end());
}

std::vector<uint32_t> group_of_columns(const features::Schema& schema) {
  std::vector<uint32_t> group_of;
  for (uint32_t group = 0; group < schema.groups.size(); ++group) {
    group_of.insert(group_of.end(), schema.groups[group].columns.size(), group);
  }
  return group_of;
}

std::vector<uint64_t> row_identities(const Dataset& data) {
  const MatrixView matrix = data.matrix();
  std::vector<uint64_t> identities(data.size());
  for (size_t row = 0; row < data.size(); ++row) {
    uint64_t& identity = identities[row];
    identity = data.info[row].identity;
    if (identity != 0) continue;
    for (const float value : matrix.row(row)) {
      // The bits of a NaN differ between platforms.
      identity = mix(identity, std::isnan(value) ? ~0U : std::bit_cast<uint32_t>(value));
    }
  }
  return identities;
}

std::vector<std::vector<uint32_t>> privacy_units(const Dataset& data) {
  std::vector<std::vector<uint32_t>> units;
  std::unordered_map<uint64_t, size_t> unit_of_patient;
  for (uint32_t row = 0; row < data.size(); ++row) {
    const uint64_t patient = data.info[row].patient;
    size_t unit = units.size();
    if (patient != 0) unit = unit_of_patient.try_emplace(patient, unit).first->second;
    if (unit == units.size()) units.emplace_back();
    units[unit].push_back(row);
  }
  return units;
}

}  // namespace varfed::dataset
