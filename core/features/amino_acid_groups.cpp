#include "annotate/annotator.hpp"
#include "features/groups.hpp"
#include "features/residues.hpp"

namespace varfed::features {
namespace {

struct Property {
  std::string_view name;
  float Residue::* value;
};

constexpr Property paper_properties[] = {
    {"weight", &Residue::weight},         {"hydropathy", &Residue::hydropathy},
    {"occurrence", &Residue::occurrence}, {"pk_carboxyl", &Residue::pk_carboxyl},
    {"pk_amino", &Residue::pk_amino},     {"isoelectric_point", &Residue::isoelectric_point}};

constexpr Property compared_properties[] = {
    {"hydropathy", &Residue::hydropathy}, {"volume", &Residue::volume},
    {"polarity", &Residue::polarity},     {"charge", &Residue::charge},
    {"helix", &Residue::helix},           {"sheet", &Residue::sheet}};

Column column_of(std::string name, const Property& property) {
  const auto [least, greatest] = std::ranges::minmax(residues, {}, property.value);
  return {std::move(name) + std::string(property.name), least.*property.value,
          greatest.*property.value};
}

void fill_substitution(const Locus& locus, float* values) {
  ValueWriter out(values);
  const size_t ref = residue_index(locus.effect.ref_residue);
  const size_t alt = residue_index(locus.effect.alt_residue);
  // bcftools names no residues for a lost start.
  if (ref == residue_count || alt == residue_count ||
      (locus.effect.terms & annotate::term::start_lost) != 0) {
    out.put_missing(3 + 3 * std::size(compared_properties));
    return;
  }
  out.put(blosum62(ref, alt), blosum62(ref, ref), grantham(ref, alt));
  for (const Property& property : compared_properties) {
    const float before = residues[ref].*property.value;
    const float after = residues[alt].*property.value;
    out.put(before, after, after - before);
  }
}

void fill_counts(const Locus& locus, float* values) {
  std::fill_n(values, 2 * residue_count, 0.0F);
  for (const annotate::Effect& effect : locus.annotator->all_effects()) {
    const size_t ref = residue_index(effect.ref_residue);
    const size_t alt = residue_index(effect.alt_residue);
    if (ref < residue_count) ++values[ref];
    if (alt < residue_count) ++values[residue_count + alt];
  }
  ValueWriter out(values + 2 * residue_count);
  for (const char letter : {locus.effect.ref_residue, locus.effect.alt_residue}) {
    const size_t index = residue_index(letter);
    for (const Property& property : paper_properties) {
      out.put(index < residue_count ? residues[index].*property.value : missing);
    }
  }
}

}  // namespace

Group substitution_group() {
  FeatureGroup schema = {
      .name = "substitution",
      .columns = {{"blosum62", -4, 11}, {"ref_blosum62", 4, 11}, {"grantham", 0, 215}}};
  for (const Property& property : compared_properties) {
    const Column ref = column_of("ref_", property);
    schema.columns.push_back(ref);
    schema.columns.push_back(column_of("alt_", property));
    schema.columns.push_back(
        {std::string(property.name) + "_change", ref.low - ref.high, ref.high - ref.low});
  }
  return {schema, {VariantClass::coding}, true, fill_substitution};
}

Group amino_acid_counts_group() {
  FeatureGroup schema = {.name = "amino_acids"};
  for (const std::string side : {"ref_count_", "alt_count_"}) {
    for (const char letter : residue_letters) schema.columns.push_back({side + letter, 0, 10});
  }
  for (const char* side : {"ref_residue_", "alt_residue_"}) {
    for (const Property& property : paper_properties) {
      schema.columns.push_back(column_of(side, property));
    }
  }
  return {schema, {VariantClass::coding}, false, fill_counts};
}

}  // namespace varfed::features
