#include "dataset/dataset_builder.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "pack/pack.hpp"

namespace varfed::dataset {

DatasetBuilder::DatasetBuilder(const pack::Pack* pack, const LabelledOptions& options)
    : pack_(pack), options_(options), columns_(options) {
  for (const auto& [variant_class, schema] : options.schemas) {
    targets_.push_back({.data = {.variant_class = variant_class, .schema = schema}});
  }
}

void DatasetBuilder::open(Records& records, const RowReader& reader) {
  if (records_ != nullptr && featurizer_.has_value() != (records.header() != nullptr)) {
    throw Error("{}: without a pack, feature tables and VCFs cannot be pooled",
                records.file_name());
  }
  records_ = &records;
  if (records.header() != nullptr) featurizer_.emplace(pack_);
  columns_.open(records, reader);
  for (Target& target : targets_) bind(target);
  if (!targets_.empty() && std::ranges::none_of(targets_, &features::Plan::usable, &Target::plan)) {
    throw Error("the features of {} cannot be made without {}", records.file_name(),
                targets_.back().plan.lacking);
  }
}

/// A column stands in for a track when the user says so, or when nothing else could be scored.
bool DatasetBuilder::supplies_track(const Target& target, const features::FeatureGroup& group) {
  if (options_.schemas.empty() || !may_come_from_table(group) || !records_->find({group.source}))
    return false;
  const auto same_class = [&](const Target& other) {
    return other.data.variant_class == target.data.variant_class;
  };
  const bool is_last = &*std::find_if(targets_.rbegin(), targets_.rend(), same_class) == &target;
  return fits_any(group.source, options_.columns) ||
         (is_last && (pack_ == nullptr || !pack_->find_track(group.source)));
}

void DatasetBuilder::bind(Target& target) {
  const bool is_first_file = target.from_table.empty();
  features::Schema computed;
  for (size_t index = 0; index < target.data.schema.groups.size(); ++index) {
    const features::FeatureGroup& group = target.data.schema.groups[index];
    if (is_first_file) {
      target.from_table.push_back(group.source == table_source || supplies_track(target, group));
    }
    if (!target.from_table[index]) computed.groups.push_back(group);
    for (size_t feature = 0; target.from_table[index] && feature < group.columns.size();
         ++feature) {
      for (const std::string_view name : columns_behind(group, feature)) {
        const TableColumn& column = columns_.need(*records_, name);
        if (group.source != table_source) target.tracks_from_table.push_back(&column);
      }
    }
  }
  target.plan = featurizer_ ? featurizer_->plan(computed) : features::Plan{};
  if (!featurizer_ && !computed.groups.empty()) target.plan.lacking = "a pack";
  for (features::Group& group : target.plan.groups) {
    if (equal_ignoring_case(group.schema.name, features::track_group(options_.add_on).name)) {
      group.has_data = {};
    }
  }
}

features::Schema DatasetBuilder::chosen_schema(features::VariantClass variant_class) const {
  std::vector<std::string> names = options_.groups;
  if (names.empty()) names.emplace_back("default");
  if (pack_ != nullptr && pack_->find_track(options_.add_on)) {
    names.push_back(features::track_group(options_.add_on).name);
  }
  features::Schema schema = featurizer_->schema(variant_class, names);
  std::erase_if(schema.groups, [&](const features::FeatureGroup& group) {
    return fits_any(group.name, options_.ignore);
  });
  return schema;
}

RowStatus DatasetBuilder::add(RowInfo info, features::VariantClass variant_class,
                              annotate::Annotator* annotator) {
  if ((options_.autosomes_only && !info.contig.empty() && !is_digit(info.contig[0])) ||
      (!options_.classes.empty() && std::ranges::count(options_.classes, variant_class) == 0)) {
    return RowStatus::not_chosen;
  }
  const auto takes_class = [&](const Target& target) {
    return target.data.variant_class == variant_class ||
           (target.data.variant_class == features::VariantClass::any && !options_.schemas.empty());
  };
  if (options_.schemas.empty() && std::ranges::none_of(targets_, takes_class)) {
    Target& target = targets_.emplace_back(Dataset{.variant_class = variant_class});
    if (featurizer_) target.data.schema = chosen_schema(variant_class);
    bind(target);
  }
  // The first that the row has all the data for, or else the last that lacks only a table's cell.
  Target* chosen = nullptr;
  for (Target& target : targets_) {
    if (!takes_class(target) || !target.plan.usable()) continue;
    if (annotator != nullptr && !target.plan.has_data(*annotator)) continue;
    chosen = &target;
    const auto is_gap = [&](const TableColumn* cells) {
      return cells->is_missing_at(info.input_row);
    };
    if (std::ranges::none_of(target.tracks_from_table, is_gap)) break;
  }
  if (chosen == nullptr) return RowStatus::lacks_data;
  std::vector<float>& values = chosen->data.values;
  const size_t filled = values.size();
  values.resize(filled + chosen->plan.width);
  if (annotator != nullptr) chosen->plan.fill(*annotator, values.data() + filled);
  chosen->data.info.push_back(std::move(info));
  return RowStatus::used;
}

void DatasetBuilder::visit_rows(const std::function<void(const RowInfo&)>& use) const {
  for (const Target& target : targets_) std::ranges::for_each(target.data.info, use);
}

Dataset DatasetBuilder::assemble(Target& target, Labelled& labelled) {
  Dataset& raw = target.data;
  Dataset data{.variant_class = raw.variant_class, .schema = raw.schema};
  std::vector<size_t> kept;
  std::vector<uint32_t> rows;
  for (size_t index = 0; index < raw.info.size(); ++index) {
    const InputRow& input = labelled.rows[raw.info[index].input_row];
    if (input.status != RowStatus::used) continue;
    kept.push_back(index);
    rows.push_back(raw.info[index].input_row);
    data.labels.push_back(static_cast<uint8_t>(input.label));
    data.info.push_back(std::move(raw.info[index]));
  }
  if (rows.empty()) return data;
  const features::Schema given = data.schema;
  for (features::FeatureGroup& group :
       columns_.groups(rows, featurizer_.has_value(), labelled.notes)) {
    if (std::ranges::count(given.groups, group.name, &features::FeatureGroup::name) > 0) {
      throw UsageError("{} is both a column and one of the pack's groups", quote(group.name));
    }
    data.schema.groups.push_back(std::move(group));
    target.from_table.push_back(true);
  }
  const size_t width = data.schema.width();
  const size_t raw_width = raw.values.size() / raw.info.size();
  data.values.resize(rows.size() * width);
  for (size_t group = 0, to = 0, from = 0; group < data.schema.groups.size(); ++group) {
    const size_t count = data.schema.groups[group].columns.size();
    for (size_t feature = 0; target.from_table[group] && feature < count; ++feature) {
      const std::vector<float> values = columns_.values(data.schema.groups[group], feature, rows);
      for (size_t row = 0; row < rows.size(); ++row)
        data.values[row * width + to + feature] = values[row];
    }
    for (size_t row = 0; !target.from_table[group] && row < rows.size(); ++row) {
      std::copy_n(&raw.values[kept[row] * raw_width + from], count, &data.values[row * width + to]);
    }
    to += count;
    from += target.from_table[group] ? 0 : count;
  }
  raw = {};
  for (size_t row = 0; row < data.size(); ++row) {
    const std::span<const float> values = data.matrix().row(row);
    uint64_t& identity = data.info[row].identity;
    if (identity == 0)
      identity = hash_text({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  return data;
}

void DatasetBuilder::finish(Labelled& labelled) {
  for (Target& target : targets_) {
    Dataset data = assemble(target, labelled);
    if (options_.schemas.empty() && data.values.empty()) {
      for (const RowInfo& info : data.info)
        labelled.rows[info.input_row].status = RowStatus::lacks_data;
      if (data.size() > 0 && !featurizer_) {
        labelled.notes.emplace_back(
            "the table has no feature columns; a reference pack makes features from coordinates");
      }
      continue;
    }
    labelled.datasets.push_back(std::move(data));
  }
  if (options_.schemas.empty()) std::ranges::sort(labelled.datasets, {}, &Dataset::variant_class);
  labelled.compared = columns_.compared(labelled.rows.size());
}

}  // namespace varfed::dataset
