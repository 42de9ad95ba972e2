#include "dataset/labelled.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "annotate/allele_stream.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "dataset/table_columns.hpp"
#include "features/featurizer.hpp"
#include "io/table_layout.hpp"
#include "pack/pack.hpp"

namespace varfed::dataset {
namespace {

constexpr size_t most_rows = 50'000'000;

/// A dataset in the making. Until the end, its values are only those that the featurizer fills.
struct Target {
  Dataset data;
  std::vector<bool> from_table;  ///< for each group of its schema
  std::vector<const TableColumn*> tracks_from_table;
  features::Plan plan;  ///< for the other groups, in the file being read
};

RowStatus status_of(annotate::Problem problem) {
  if (problem == annotate::Problem::ref_mismatch) return RowStatus::wrong_reference;
  return problem == annotate::Problem::no_sequence ? RowStatus::no_sequence
                                                   : RowStatus::not_scorable;
}

class Reading {
 public:
  Reading(const pack::Pack* pack, const LabelledOptions& options)
      : pack_(pack), options_(options), columns_(options) {
    for (const auto& [variant_class, schema] : options.schemas) {
      targets_.push_back({.data = {.variant_class = variant_class, .schema = schema}});
    }
  }

  void read(io::Source& source);
  Labelled finish();

 private:
  void bind(Target& target, Records& records);
  features::Schema chosen_schema(features::VariantClass variant_class) const;
  bool supplies_track(Records& records, const Target& target, const features::FeatureGroup& group);
  RowStatus place(Records& records, const RowReader& reader, uint32_t row);
  Target* target_for(features::VariantClass variant_class, Records& records, uint32_t row);
  void note_columns(const std::string& file, const RowReader& reader);
  void mark_duplicates();
  Dataset assemble(Target& target);

  const pack::Pack* pack_;
  const LabelledOptions& options_;
  TableColumns columns_;
  std::optional<features::Featurizer> featurizer_;
  annotate::Input input_;  ///< the file being read
  std::optional<annotate::AlleleStream> stream_;
  std::deque<Target> targets_;
  Labelled result_;
};

/// A column stands in for a track when the user says so, or when nothing else could be scored.
bool Reading::supplies_track(Records& records, const Target& target,
                             const features::FeatureGroup& group) {
  if (options_.schemas.empty() || !may_come_from_table(group) || !records.find({group.source}))
    return false;
  const auto same_class = [&](const Target& other) {
    return other.data.variant_class == target.data.variant_class;
  };
  const bool is_last = &*std::find_if(targets_.rbegin(), targets_.rend(), same_class) == &target;
  return fits_any(group.source, options_.columns) ||
         (is_last && (pack_ == nullptr || !pack_->find_track(group.source)));
}

void Reading::bind(Target& target, Records& records) {
  const bool is_first_file = target.from_table.empty();
  features::Schema computed;
  for (size_t index = 0; index < target.data.schema.groups.size(); ++index) {
    const features::FeatureGroup& group = target.data.schema.groups[index];
    if (is_first_file) {
      target.from_table.push_back(group.source == table_source ||
                                  supplies_track(records, target, group));
    }
    if (!target.from_table[index]) computed.groups.push_back(group);
    for (size_t feature = 0; target.from_table[index] && feature < group.columns.size();
         ++feature) {
      for (const std::string_view name : columns_behind(group, feature)) {
        const TableColumn& column = columns_.need(records, name);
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

features::Schema Reading::chosen_schema(features::VariantClass variant_class) const {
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

Target* Reading::target_for(features::VariantClass variant_class, Records& records, uint32_t row) {
  const auto of_class = [&](const Target& target) {
    return target.data.variant_class == variant_class;
  };
  if (options_.schemas.empty() && std::ranges::none_of(targets_, of_class)) {
    Target& target = targets_.emplace_back(Dataset{.variant_class = variant_class});
    if (featurizer_) target.data.schema = chosen_schema(variant_class);
    bind(target, records);
  }
  Target* with_gaps = nullptr;
  for (Target& target : targets_) {
    const bool takes_class =
        of_class(target) ||
        (target.data.variant_class == features::VariantClass::any && !options_.schemas.empty());
    if (!takes_class || !target.plan.usable()) continue;
    if (featurizer_ && !target.plan.has_data(stream_->annotator())) continue;
    const auto is_gap = [&](const TableColumn* column) { return column->is_missing_at(row); };
    if (std::ranges::none_of(target.tracks_from_table, is_gap)) return &target;
    with_gaps = &target;
  }
  return with_gaps;
}

RowStatus Reading::place(Records& records, const RowReader& reader, uint32_t row) {
  RowInfo info = reader.read_info(row);
  features::VariantClass variant_class = features::VariantClass::any;
  if (featurizer_) {
    if (records.allele() == nullptr) return RowStatus::not_scorable;
    const annotate::AnnotatedAllele& annotated = stream_->annotate(*records.allele());
    if (!annotated.scorable()) return status_of(annotated.problem);
    variant_class = features::class_of(annotated);
    info.identity = annotated.variant.identity();
    info.consequences = annotated.effect.terms;
    info.start = annotated.variant.start;
    info.end = annotated.variant.end;
    info.contig = annotated.variant.contig;
    info.gene = annotated.effect.gene;
  } else {
    variant_class = reader.locate(info);
  }
  if (options_.autosomes_only && !info.contig.empty() && !is_digit(info.contig[0])) {
    return RowStatus::not_chosen;
  }
  if (!options_.classes.empty() && std::ranges::count(options_.classes, variant_class) == 0) {
    return RowStatus::not_chosen;
  }
  Target* target = target_for(variant_class, records, row);
  if (target == nullptr) return RowStatus::lacks_data;
  std::vector<float>& values = target->data.values;
  values.resize(values.size() + target->plan.width);
  if (featurizer_)
    target->plan.fill(stream_->annotator(), values.data() + values.size() - target->plan.width);
  target->data.info.push_back(std::move(info));
  return RowStatus::used;
}

void Reading::read(io::Source& source) {
  Records records(source, pack_ != nullptr, label_names(options_), options_.noised);
  RowReader reader(records, options_);
  if (!result_.rows.empty() && featurizer_.has_value() != (records.header() != nullptr)) {
    throw Error("{}: without a pack, feature tables and VCFs cannot be pooled", source.name());
  }
  if (records.header() != nullptr) {
    input_ = {source.name(), *records.header(), pack_};
    stream_.emplace(input_);
    featurizer_.emplace(pack_);
  }
  if (stream_ && !stream_->has_source()) {
    throw Error("{} has no CSQ, ANN or BCSQ annotations, so its features need a pack",
                source.name());
  }
  columns_.open(records, reader);
  note_columns(source.name(), reader);
  for (Target& target : targets_) bind(target, records);
  if (!targets_.empty() && std::ranges::none_of(targets_, &features::Plan::usable, &Target::plan)) {
    throw Error("the features of {} cannot be made without {}", source.name(),
                targets_.back().plan.lacking);
  }
  while (records.next()) {
    const auto row = static_cast<uint32_t>(result_.rows.size());
    if (row == most_rows) throw Error("{} is over the limit of {} rows", source.name(), most_rows);
    InputRow& input = result_.rows.emplace_back(reader.read_row(row));
    columns_.read(row, records, input.status);
    if (input.status != RowStatus::used) continue;
    input.status = place(records, reader, row);
  }
  if (stream_) stream_->check_build();
  reader.finish(result_);
}

void Reading::note_columns(const std::string& file, const RowReader& reader) {
  if (result_.columns_read.empty()) result_.patient_column = reader.patient_column();
  if (options_.noised && !io::same_name(result_.patient_column, reader.patient_column())) {
    throw Error("{} must name its patients in the same column as the files before it", file);
  }
  std::ranges::copy(reader.columns_read(), std::back_inserter(result_.columns_read));
}

/// A site's own rows are all that it would see in a study, so named sites are kept apart.
void Reading::mark_duplicates() {
  std::vector<std::pair<uint64_t, uint32_t>> rows;
  for (const Target& target : targets_) {
    for (const RowInfo& info : target.data.info) {
      if (info.identity == 0 || result_.rows[info.input_row].status != RowStatus::used) continue;
      if (options_.noised && info.patient == 0) continue;
      uint64_t key = options_.noised ? mix(info.identity, info.patient) : info.identity;
      if (!options_.site_column.empty()) key = hash_text(info.site, key);
      rows.emplace_back(key, info.input_row);
    }
  }
  std::ranges::sort(rows);
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end =
        std::find_if(first, rows.end(), [&](auto row) { return row.first != first->first; });
    const bool agree = std::all_of(first, end, [&](auto row) {
      return result_.rows[row.second].label == result_.rows[first->second].label;
    });
    for (auto row = agree ? first + 1 : first; row != end; ++row) {
      result_.rows[row->second].status = agree ? RowStatus::repeated : RowStatus::contradicted;
      result_.rows[row->second].same_as = first->second;
    }
    first = end;
  }
}

Dataset Reading::assemble(Target& target) {
  Dataset& raw = target.data;
  Dataset data{.variant_class = raw.variant_class, .schema = raw.schema};
  std::vector<size_t> kept;
  std::vector<uint32_t> rows;
  for (size_t index = 0; index < raw.info.size(); ++index) {
    const InputRow& input = result_.rows[raw.info[index].input_row];
    if (input.status != RowStatus::used) continue;
    kept.push_back(index);
    rows.push_back(raw.info[index].input_row);
    data.labels.push_back(static_cast<uint8_t>(input.label));
    data.info.push_back(std::move(raw.info[index]));
  }
  if (rows.empty()) return data;
  const features::Schema given = data.schema;
  for (features::FeatureGroup& group :
       columns_.groups(rows, featurizer_.has_value(), result_.notes)) {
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

Labelled Reading::finish() {
  mark_duplicates();
  for (Target& target : targets_) {
    Dataset data = assemble(target);
    if (options_.schemas.empty() && data.values.empty()) {
      for (const RowInfo& info : data.info)
        result_.rows[info.input_row].status = RowStatus::lacks_data;
      if (data.size() > 0 && !featurizer_) {
        result_.notes.emplace_back(
            "the table has no feature columns; a reference pack makes features from coordinates");
      }
      continue;
    }
    result_.datasets.push_back(std::move(data));
  }
  if (options_.schemas.empty()) std::ranges::sort(result_.datasets, {}, &Dataset::variant_class);
  result_.compared = columns_.compared(result_.rows.size());
  std::ranges::copy(columns_.names(), std::back_inserter(result_.columns_read));
  std::set<std::string> seen;
  std::erase_if(result_.columns_read, [&](const auto& name) { return !seen.insert(name).second; });
  std::ranges::sort(result_.notes);
  result_.notes.erase(std::ranges::unique(result_.notes).begin(), result_.notes.end());
  return std::move(result_);
}

}  // namespace

Labelled read_labelled(std::span<io::Source* const> sources, const pack::Pack* pack,
                       const LabelledOptions& options) {
  Reading reading(pack, options);
  for (io::Source* source : sources) reading.read(*source);
  return reading.finish();
}

Labelled read_labelled(io::Source& source, const pack::Pack* pack, const LabelledOptions& options) {
  return read_labelled(std::array{&source}, pack, options);
}

}  // namespace varfed::dataset
