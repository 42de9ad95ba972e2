#include "dataset/labelled.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "annotate/allele_stream.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "dataset/dataset_builder.hpp"
#include "io/table_layout.hpp"

namespace varfed::dataset {
namespace {

constexpr size_t most_rows = 50'000'000;

/// Reads each row's label, and passes those that are still wanted to `add`, for their status.
template <class Add>
void read_rows(Records& records, RowReader& reader, DatasetBuilder& builder, Labelled& labelled,
               const Add& add) {
  builder.open(records, reader);
  while (records.next()) {
    const auto row = static_cast<uint32_t>(labelled.rows.size());
    if (row == most_rows) {
      throw Error("{} is over the limit of {} rows", records.file_name(), most_rows);
    }
    RowStatus& status = labelled.rows.emplace_back(reader.read_row(row)).status;
    builder.columns().read(row, records, status);
    if (status == RowStatus::used) status = add(reader.read_info(row));
  }
}

/// A table whose own columns are the features.
void read_feature_table(Records& records, RowReader& reader, DatasetBuilder& builder,
                        Labelled& labelled) {
  read_rows(records, reader, builder, labelled, [&](RowInfo info) {
    const features::VariantClass variant_class = reader.locate(info);
    return builder.add(std::move(info), variant_class, nullptr);
  });
}

/// Variants whose features come from the pack, or from a VCF's annotations.
void read_variants(Records& records, RowReader& reader, DatasetBuilder& builder, Labelled& labelled,
                   const pack::Pack* pack) {
  const annotate::Input input{records.file_name(), *records.header(), pack};
  annotate::AlleleStream stream(input);
  if (!stream.has_source()) {
    throw Error("{} has no CSQ, ANN or BCSQ annotations, so its features need a pack", input.name);
  }
  size_t unresolved = 0;
  read_rows(records, reader, builder, labelled, [&](RowInfo info) {
    if (records.allele() == nullptr) return RowStatus::not_scorable;
    const annotate::AnnotatedAllele& annotated = stream.annotate(*records.allele());
    const std::string_view name = records.allele()->name;
    constexpr size_t most_listed = 20;
    if (!name.empty() && !annotated.scorable() && ++unresolved <= most_listed) {
      labelled.notes.push_back(text("{}, line {}: {} is left out: {}", input.name,
                                    records.line_number(), quote(name), annotated.note));
    }
    if (annotated.problem == annotate::Problem::ref_mismatch) return RowStatus::wrong_reference;
    if (annotated.problem == annotate::Problem::no_sequence) return RowStatus::no_sequence;
    if (!annotated.scorable()) return RowStatus::not_scorable;
    info.identity = annotated.variant.is_placed()
                        ? annotated.variant.identity()
                        : hash_text(stream.annotator().hgvs(annotated.effect).protein.view(),
                                    hash_text(annotated.effect.gene));
    info.consequences = annotated.effect.terms;
    info.start = annotated.variant.start;
    info.end = annotated.variant.end;
    info.contig = annotated.variant.contig;
    info.gene = annotated.effect.gene;
    return builder.add(std::move(info), features::class_of(annotated), &stream.annotator());
  });
  stream.check_build();
}

/// A site's own rows are all that it would see in a study, so named sites are kept apart.
void mark_duplicates(const DatasetBuilder& builder, const LabelledOptions& options,
                     std::vector<InputRow>& inputs) {
  std::vector<std::pair<uint64_t, uint32_t>> rows;
  builder.visit_rows([&](const RowInfo& info) {
    if (info.identity == 0 || inputs[info.input_row].status != RowStatus::used) return;
    if (options.noised && info.patient == 0) return;
    uint64_t key = options.noised ? mix(info.identity, info.patient) : info.identity;
    if (!options.site_column.empty()) key = hash_text(info.site, key);
    rows.emplace_back(key, info.input_row);
  });
  std::ranges::sort(rows);
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end =
        std::find_if(first, rows.end(), [&](auto row) { return row.first != first->first; });
    const bool agree = std::all_of(first, end, [&](auto row) {
      return inputs[row.second].label == inputs[first->second].label;
    });
    for (auto row = agree ? first + 1 : first; row != end; ++row) {
      inputs[row->second].status = agree ? RowStatus::repeated : RowStatus::contradicted;
      inputs[row->second].same_as = first->second;
    }
    first = end;
  }
}

}  // namespace

Labelled read_labelled(std::span<io::Source* const> sources, const pack::Pack* pack,
                       const LabelledOptions& options) {
  Labelled labelled;
  DatasetBuilder builder(pack, options);
  std::set<std::string> seen;
  const auto note_columns = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (seen.insert(name).second) labelled.columns_read.push_back(name);
    }
  };
  for (io::Source* source : sources) {
    Records records(*source, pack != nullptr, label_names(options), options.noised);
    RowReader reader(records, options);
    if (source == sources.front()) labelled.patient_column = reader.patient_column();
    if (options.noised && !io::same_name(labelled.patient_column, reader.patient_column())) {
      throw Error("{} must name its patients in the same column as the files before it",
                  source->name());
    }
    note_columns(reader.columns_read());
    if (records.header() != nullptr) {
      read_variants(records, reader, builder, labelled, pack);
    } else {
      read_feature_table(records, reader, builder, labelled);
    }
    reader.finish(labelled);
  }
  mark_duplicates(builder, options, labelled.rows);
  builder.finish(labelled);
  note_columns(builder.columns().names());
  std::ranges::sort(labelled.notes);
  labelled.notes.erase(std::ranges::unique(labelled.notes).begin(), labelled.notes.end());
  return labelled;
}

Labelled read_labelled(io::Source& source, const pack::Pack* pack, const LabelledOptions& options) {
  return read_labelled(std::array{&source}, pack, options);
}

std::string_view reason_for(RowStatus status) {
  constexpr std::array<std::string_view, 13> reasons = {"",
                                                        "not chosen",
                                                        "no variant in the row",
                                                        "no label",
                                                        "label not understood",
                                                        "uncertain significance",
                                                        "conflicting classifications",
                                                        "labelled both ways in different rows",
                                                        "repeats an earlier row",
                                                        "REF disagrees with the genome",
                                                        "no sequence in the pack",
                                                        "not a variant that can be scored",
                                                        "no data for the features"};
  return reasons[static_cast<size_t>(status)];
}

std::vector<LeftOut> left_out(const Labelled& labelled) {
  std::map<RowStatus, size_t> counts;
  for (const InputRow& row : labelled.rows) ++counts[row.status];
  std::vector<LeftOut> result;
  for (const auto& [status, rows] : counts) {
    if (status != RowStatus::used) result.push_back({reason_for(status), rows});
  }
  return result;
}

std::vector<std::string> summary_lines(const Labelled& labelled) {
  std::vector<std::string> lines;
  // A model may have several submodels for a class, each with its own dataset.
  struct Counts {
    size_t rows = 0;
    size_t pathogenic = 0;
    size_t features = 0;
  };
  std::map<features::VariantClass, Counts> classes;
  for (const Dataset& data : labelled.datasets) {
    if (data.size() == 0) continue;
    Counts& counts = classes[data.variant_class];
    counts.rows += data.size();
    counts.pathogenic += std::ranges::count(data.labels, 1);
    counts.features = std::max(counts.features, data.schema.width());
  }
  for (const auto& [variant_class, counts] : classes) {
    lines.push_back(text("{}: {} pathogenic and {} benign rows, {} features",
                         name_of(variant_class), counts.pathogenic, counts.rows - counts.pathogenic,
                         counts.features));
  }
  for (const auto& [reason, rows] : left_out(labelled)) {
    lines.push_back(text("left out {}: {}", rows, reason));
  }
  lines.insert(lines.end(), labelled.notes.begin(), labelled.notes.end());
  return lines;
}

}  // namespace varfed::dataset
