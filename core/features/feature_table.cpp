#include "features/feature_table.hpp"

#include <charconv>
#include <cmath>

#include "annotate/build_check.hpp"
#include "base/strings.hpp"
#include "features/catalogue.hpp"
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
  TableWriter(io::VariantReader& reader, const pack::Pack* pack, const FeatureTableOptions& options)
      : reader_(reader),
        kept_(options.kept),
        featurizer_(pack, reader.header(), options.transcripts) {
    if (featurizer_.source().empty()) {
      throw UsageError("--pack is needed, since the input has no CSQ, ANN or BCSQ annotations");
    }
    for (const std::string& name : kept_) {
      if (reader.table() != nullptr) {
        kept_columns_.push_back(reader.table()->require({name}));
      } else if (reader.header().find_info(name) == nullptr) {
        throw UsageError("--keep: the input has no column or INFO key {}", quote(name));
      }
    }
    for (const VariantClass variant_class : all_classes) {
      for (const FeatureGroup& group : featurizer_.schema(variant_class, options.groups).groups) {
        if (std::ranges::count(schema_.groups, group.name, &FeatureGroup::name) > 0) continue;
        schema_.groups.push_back(group);
        plans_.push_back(featurizer_.plan({{group}}));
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

  const annotate::Description& write_row(const io::Allele& allele, std::string& out) {
    const annotate::Description& description = featurizer_.describe(allele);
    const bool known = description.scorable();
    append_text(out, allele.chrom);
    append_text(out, std::to_string(allele.pos));
    append_text(out, allele.ref);
    append_text(out, allele.alt);
    append_text(out, known ? name_of(class_of(description)) : "");
    append_text(out, description.effect.gene);
    append_text(out, description.effect.transcript);
    append_text(out, annotate::terms_text(description.effect.terms));
    for (size_t index = 0; index < kept_.size(); ++index) {
      append_text(out, kept_columns_.empty() ? io::info_value(allele.info, kept_[index])
                                             : reader_.table()->cell(kept_columns_[index]));
    }
    for (const Plan& plan : plans_) {
      values_.assign(plan.width, missing);
      if (known && featurizer_.has_data(plan)) featurizer_.fill(plan, values_.data());
      for (const float value : values_) append_value(out, value);
    }
    append_text(out, description.note);
    out.back() = '\n';
    return description;
  }

 private:
  io::VariantReader& reader_;
  const std::vector<std::string>& kept_;
  std::vector<size_t> kept_columns_;
  Featurizer featurizer_;
  Schema schema_;
  std::vector<Plan> plans_;  ///< one a group, so that each is missing on its own
  std::vector<float> values_;
};

}  // namespace

FeatureTableCounts write_feature_table(io::VariantReader& reader, std::string_view input_name,
                                       const pack::Pack* pack, const FeatureTableOptions& options,
                                       io::Sink& sink) {
  TableWriter writer(reader, pack, options);
  for (const io::VcfHeader::Contig& contig : reader.header().contigs) {
    if (pack != nullptr)
      annotate::check_contig_build(input_name, contig.name, contig.length, *pack);
  }
  FeatureTableCounts counts;
  uint64_t refs_checked = 0;
  uint64_t refs_wrong = 0;
  std::string out;
  const auto flush = [&] {
    if (pack != nullptr)
      annotate::check_ref_mismatches(input_name, refs_checked, refs_wrong, *pack);
    sink.write(as_bytes(out));
    out.clear();
  };
  writer.write_header(out);
  while (reader.next()) {
    for (const io::Allele& allele : reader.alleles()) {
      const annotate::Description& description = writer.write_row(allele, out);
      const bool wrong = description.obstacle == annotate::Obstacle::ref_mismatch;
      ++counts.alleles;
      counts.without_features += !description.scorable();
      refs_checked += wrong || (description.scorable() && allele.form == io::Allele::Form::bases);
      refs_wrong += wrong;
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
