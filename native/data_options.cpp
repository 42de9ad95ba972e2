#include "data_options.hpp"

#include <deque>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "io/table_layout.hpp"
#include "model/bundled.hpp"
#include "pack/pack.hpp"

namespace varfed::native {

features::VariantClass class_named(std::string_view name) {
  using enum features::VariantClass;
  for (const features::VariantClass variant_class : {coding, noncoding, indel, deletion}) {
    if (io::same_name(name, name_of(variant_class))) return variant_class;
  }
  throw UsageError("{} is no class: choose from coding, noncoding, indel and deletion",
                   quote(name));
}

std::vector<Option> DataOptions::row_options() {
  return {
      {"--pack", &pack_path, "Make features from each row's coordinates with this pack", "PACK"},
      {"--where", &labelled.where, "Use only rows such as split=train, site!=A or stars=2|3",
       "COLUMN=VALUE"},
      {"--classes", &classes, "Use only these of coding, noncoding, indel and deletion", "LIST"},
      {"--autosomes-only", &labelled.autosomes_only, "Leave out X, Y and MT"},
      {"--label-column", &labelled.label_column, "The labels, if not in label, CLNSIG or the like",
       "NAME"},
      {"--site-column", &labelled.site_column, "The column that names each row's site", "NAME"},
      {"--patient-column", &labelled.patient_column, "The column that names each row's patient",
       "NAME"}};
}

std::vector<Option> DataOptions::feature_options() {
  return {{"--groups", &labelled.groups, "Use only these feature groups", "LIST"},
          {"--columns", &labelled.columns,
           "With a pack, add these columns as features; without, use only these", "LIST"},
          {"--ignore", &labelled.ignore, "Leave out these columns or groups; * stands for anything",
           "LIST"},
          {"--column-group", &labelled.column_groups, "Make one feature group of several columns",
           "NAME=COLUMN+COLUMN"},
          {"--categories", &labelled.categories,
           "Make features of these texts, which the model or study file then holds", "COLUMN=A|B"}};
}

std::vector<Option> DataOptions::filter_options() {
  return {{.names = "--benign-within",
           .target = &filters.benign_within,
           .help = "Keep only benign rows this near a pathogenic one (FATHMM-XF: 1000)",
           .value_name = "BASES",
           .range = {{1, 1e9}}},
          {"--match-lengths", &filters.match_lengths,
           "Keep deletions in pathogenic and benign pairs of one length"}};
}

dataset::LabelledOptions DataOptions::parsed() const {
  dataset::LabelledOptions options = labelled;
  for (auto* list : {&options.groups, &options.columns, &options.ignore, &options.column_groups,
                     &options.compared_columns}) {
    *list = split_lists(*list);
  }
  for (const std::string& name : split_lists(classes)) options.classes.push_back(class_named(name));
  return options;
}

dataset::Labelled DataOptions::read_quietly() const {
  const dataset::LabelledOptions options = parsed();
  std::optional<pack::Pack> pack;
  if (!pack_path.empty()) pack = pack::open_pack(pack_path);
  std::deque<io::FileSource> files;
  std::vector<io::Source*> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back(&files.emplace_back(path));
  dataset::Labelled result = dataset::read_labelled(sources, pack ? &*pack : nullptr, options);
  evaluate::apply_filters(result, filters);
  return result;
}

dataset::Labelled DataOptions::read() const {
  dataset::Labelled result = read_quietly();
  for (const std::string& line : dataset::summary_lines(result)) say(line);
  return result;
}

std::vector<std::string> DataOptions::inputs() const {
  std::vector<std::string> files = paths;
  if (!pack_path.empty()) files.push_back(pack_path);
  return files;
}

std::shared_ptr<const model::Model> open_start(const std::string& path) {
  if (path.empty() || path == "bundled" || path == "scratch") return nullptr;
  return std::make_shared<const model::Model>(open_model(path));
}

model::Model open_model(const std::string& path) {
  constexpr std::string_view prefix = "bundled:";
  if (path.empty() || path == "bundled") return model::bundled_model();
  if (!path.starts_with(prefix))
    return model::load_model(io::read_file(path, model::largest_model_file), path);
  std::vector<std::string> names;
  for (const model::BundledFile& file : model::bundled_files()) {
    // A file's name starts with its rank, as in "2-sequence".
    const std::string_view name = file.name.substr(file.name.find_first_not_of("0123456789-"));
    if (name == path.substr(prefix.size())) return model::load_model(file.bytes, path);
    names.emplace_back(name);
  }
  throw UsageError("there is no model {}; the bundled ones are {}", quote(path), join(names, ", "));
}

Option lab_option(std::string& path) {
  return {"--lab", &path, "The lab's own classifications, to show beside each variant", "TABLE"};
}

std::shared_ptr<const score::LabClasses> open_lab(const std::string& path,
                                                  const annotate::Input& reference) {
  if (path.empty()) return nullptr;
  io::FileSource sheet(path);
  auto lab = std::make_shared<const score::LabClasses>(sheet, reference);
  say(text("Variants classified in {}: {}", path, lab->size()));
  for (const std::string& note : lab->notes()) say(note);
  for (const std::string& contradiction : lab->contradictions()) say(contradiction);
  return lab;
}

}  // namespace varfed::native
