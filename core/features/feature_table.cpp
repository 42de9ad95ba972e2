#include "features/feature_table.hpp"

#include <charconv>
#include <cmath>

#include "annotate/allele_stream.hpp"
#include "base/strings.hpp"
#include "features/featurizer.hpp"

namespace varfed::features {
namespace {

constexpr VariantClass all_classes[] = {VariantClass::coding, VariantClass::noncoding,
                                        VariantClass::indel, VariantClass::deletion};
constexpr size_t block_size = 1 << 20;

void append_text(std::string& out, std::string_view cell) {
  if (needs_spreadsheet_guard(cell) && !parse_number(cell)) out += '\'';
  for (const char c : cell.empty() ? "." : cell) out += c == '\t' || c == '\n' ? ' ' : c;
  out += '\t';
}

void append_value(std::string& out, float value) {
  if (std::isnan(value)) {
    out += "NA";
  } else {
    char digits[32];
    out.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  }
  out += '\t';
}

class TableWriter {
 public:
  TableWriter(io::VariantReader& reader, const annotate::Input& input,
              const FeatureTableOptions& options)
      : reader_(reader), kept_(options.kept), stream_(input) {
    if (!stream_.has_source()) {
      throw UsageError("--pack is needed, since the input has no CSQ, ANN or BCSQ annotations");
    }
    for (const std::string& name : kept_) {
      if (reader.table() != nullptr) {
        kept_columns_.push_back(reader.table()->require({name}));
      } else if (reader.header().find_info(name) == nullptr) {
        throw UsageError("--keep: the input has no column or INFO key {}", quote(name));
      }
    }
    const Featurizer featurizer(input.pack);
    for (const VariantClass variant_class : all_classes) {
      for (const FeatureGroup& group : featurizer.schema(variant_class, options.groups).groups) {
        if (std::ranges::count(schema_.groups, group.name, &FeatureGroup::name) > 0) continue;
        schema_.groups.push_back(group);
        plans_.push_back(featurizer.plan({{group}}));
      }
    }
  }

  void write_header(std::string& out) const {
    out += "chrom\tpos\tref\talt\tclass\tgene\ttranscript\tconsequence\t";
    for (const std::string& name : kept_) append_text(out, name);
    for (const FeatureGroup& group : schema_.groups) {
      for (const Column& column : group.columns) append_text(out, column.name);
    }
    out += "note\n";
  }

  const annotate::AnnotatedAllele& write_row(const io::Allele& allele, std::string& out) {
    const annotate::AnnotatedAllele& annotated = stream_.annotate(allele);
    const bool known = annotated.scorable();
    const io::Allele placed = stream_.placed(allele);
    append_text(out, placed.chrom);
    append_text(out, std::to_string(placed.pos));
    append_text(out, placed.ref);
    append_text(out, placed.alt);
    append_text(out, known ? name_of(class_of(annotated)) : "");
    append_text(out, annotated.effect.gene);
    append_text(out, annotated.effect.transcript);
    append_text(out, annotate::terms_text(annotated.effect.terms));
    for (size_t index = 0; index < kept_.size(); ++index) {
      append_text(out, kept_columns_.empty() ? io::info_value(allele.info, kept_[index])
                                             : reader_.table()->cell(kept_columns_[index]));
    }
    for (const Plan& plan : plans_) {
      values_.assign(plan.width, missing);
      if (known && plan.has_data(stream_.annotator())) {
        plan.fill(stream_.annotator(), values_.data());
      }
      for (const float value : values_) append_value(out, value);
    }
    append_text(out, annotated.note);
    out.back() = '\n';
    return annotated;
  }

  void check_build() const { stream_.check_build(); }

 private:
  io::VariantReader& reader_;
  const std::vector<std::string>& kept_;
  std::vector<size_t> kept_columns_;
  annotate::AlleleStream stream_;
  Schema schema_;
  std::vector<Plan> plans_;  ///< one a group, so that each is missing on its own
  std::vector<float> values_;
};

}  // namespace

FeatureTableCounts write_feature_table(io::VariantReader& reader, const annotate::Input& input,
                                       const FeatureTableOptions& options, io::Sink& sink) {
  TableWriter writer(reader, input, options);
  FeatureTableCounts counts;
  std::string out;
  const auto flush = [&] {
    writer.check_build();
    sink.write(as_bytes(out));
    out.clear();
  };
  writer.write_header(out);
  while (reader.next()) {
    for (const io::Allele& allele : reader.alleles()) {
      ++counts.alleles;
      counts.without_features += writer.write_row(allele, out).scorable() ? 0 : 1;
    }
    if (out.size() >= block_size) flush();
  }
  flush();
  return counts;
}

std::string list_feature_groups(const pack::Pack* pack) {
  std::string out = "group\tdefault\tclasses\tcolumns\n";
  const Catalogue catalogue(pack);
  for (const Group& group : catalogue.groups()) {
    std::vector<std::string> classes;
    std::vector<std::string> columns;
    for (const VariantClass variant_class : group.classes)
      classes.emplace_back(name_of(variant_class));
    for (const Column& column : group.schema.columns) columns.push_back(column.name);
    for (const std::string& cell : {group.schema.name, std::string(group.by_default ? "yes" : "no"),
                                    join(classes, ","), join(columns, ",")}) {
      append_text(out, cell);
    }
    out.back() = '\n';
  }
  return out;
}

}  // namespace varfed::features
