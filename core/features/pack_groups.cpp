#include <cmath>

#include "annotate/annotator.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "features/featurizer.hpp"
#include "features/groups.hpp"

// A group for each track, interval set and gene-table column of a pack.
namespace varfed::features {
namespace {

/// The bases that a variant replaces or, for an insertion, the two that it parts.
annotate::Range touched_bases(const annotate::Variant& variant) {
  return {variant.start - variant.is_insertion(), variant.end + variant.is_insertion()};
}

/// Missing if any base has no value.
float mean_value(const Locus& locus, uint32_t track) {
  const annotate::Range bases = touched_bases(locus.variant);
  float sum = 0;
  for (int64_t position = bases.start; position < bases.end; ++position) {
    sum += locus.cursor->track_value(track, locus.annotator->contig(), position);
  }
  return sum / static_cast<float>(bases.length());
}

Column track_column(const pack::Pack& pack, uint32_t track) {
  Column column = track_group(pack.tracks()[track]).columns.front();
  if (column.low == column.high) std::tie(column.low, column.high) = pack.track_range(track);
  return column;
}

Group group_over_track(FeatureGroup schema, uint32_t track) {
  return {.schema = std::move(schema), .has_data = [track](const Locus& locus) {
            return !std::isnan(mean_value(locus, track));
          }};
}

Column gene_column(const std::string& name) {
  if (name == "loeuf") return {name, 0, 2};
  for (const std::string_view probability : {"pli", "pnull", "prec", "phaplo", "ptriplo"}) {
    if (name == probability) return {name, 0, 1};
  }
  return {name};
}

}  // namespace

FeatureGroup track_group(std::string_view track) {
  const std::string name(track);
  Column column = {name};
  if (to_lower(track).starts_with("phylop")) column = {name, -4, 10};
  if (to_lower(track).starts_with("phastcons")) column = {name, 0, 1};
  return {.name = "track_" + name, .source = name, .columns = {column}};
}

Group track_site_group(const pack::Pack& pack, uint32_t track) {
  Group group = group_over_track(track_group(pack.tracks()[track]), track);
  group.schema.columns = {track_column(pack, track)};
  group.classes = small_classes();
  // A model needs all its tracks, so a patchy one would leave most variants without a score.
  group.by_default = pack.track_coverage(track) >= 0.8;
  group.fill = [track](const Locus& locus, float* values) { *values = mean_value(locus, track); };
  return group;
}

Group track_window_group(const pack::Pack& pack, uint32_t track) {
  const Column column = track_column(pack, track);
  Group group = group_over_track({.name = "window_" + column.name, .source = column.name}, track);
  for (const std::string_view place : window_places) {
    group.schema.columns.push_back({text("{}_{}", column.name, place), column.low, column.high});
  }
  group.classes = snv_classes();
  group.fill = [track](const Locus& locus, float* values) {
    locus.cursor->read_track(track, locus.annotator->contig(), locus.variant.start - 2,
                             {values, 5});
  };
  return group;
}

Group interval_group(const pack::Pack& pack, uint32_t set) {
  const std::string& name = pack.interval_sets()[set];
  const auto fill = [set, found = std::vector<const pack::Interval*>()](const Locus& locus,
                                                                        float* values) mutable {
    const annotate::Range bases = touched_bases(locus.variant);
    locus.cursor->find_intervals(set, locus.annotator->contig(), bases.start, bases.end, found);
    const auto strongest = std::ranges::max_element(found, {}, &pack::Interval::value);
    ValueWriter(values).put(!found.empty(), found.empty() ? 0 : (*strongest)->value);
  };
  return {{.name = "intervals_" + name,
           .source = name,
           .columns = {{"in_" + name, 0, 1}, {name + "_signal"}}},
          small_classes(),
          false,
          fill};
}

Group gene_column_group(const pack::Pack& pack, uint32_t column) {
  const std::string& name = pack.gene_columns()[column];
  const auto fill = [column](const Locus& locus, float* values) {
    const pack::Transcript* transcript = locus.effect.model;
    *values = transcript != nullptr ? transcript->gene->values[column] : missing;
  };
  return {{.name = "gene_" + name, .source = name, .columns = {gene_column(name)}},
          small_classes(),
          false,
          fill};
}

}  // namespace varfed::features
