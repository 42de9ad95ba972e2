// What the variant's panel shows.
#include <nlohmann/json.hpp>

#include "score/call_rule.hpp"
#include "scoring.hpp"

namespace varfed::wasm {
namespace {

using nlohmann::json;

/// Tracks are shown over this many bases on each side of the variant's first.
constexpr int64_t flank = 30;
/// A large deletion can touch thousands.
constexpr size_t most_transcripts = 200;

json describe_effect(const annotate::Effect& effect, const annotate::Hgvs& hgvs) {
  return {{"gene", effect.gene},
          {"transcript", effect.transcript},
          {"consequence", annotate::terms_text(effect.terms)},
          {"coding", hgvs.coding.view()},
          {"protein", hgvs.protein.view()},
          {"exon", effect.exon},
          {"lastExon", effect.last_exon},
          {"intron", effect.intron},
          {"exonCount", effect.exon_count},
          {"residue", effect.protein_position},
          {"proteinLength", effect.protein_length}};
}

json describe_transcript(const pack::Transcript& transcript, const annotate::Variant& variant) {
  json exons = json::array();
  for (const pack::Exon& exon : transcript.exons) exons.push_back({exon.start, exon.end});
  return {{"reverse", transcript.reverse},
          {"exons", exons},
          {"coding", {transcript.cds_start, transcript.cds_end}},
          {"variant", {variant.start, variant.end}}};
}

json tracks_around(const pack::Pack& pack, const annotate::Variant& variant) {
  json tracks = json::array();
  const auto contig = pack.find_contig(variant.contig);
  if (!contig) return tracks;
  pack::PackCursor cursor(pack);
  std::vector<float> values(2 * flank + 1);
  for (uint32_t track = 0; track < pack.tracks().size(); ++track) {
    cursor.read_track(track, *contig, variant.start - flank, values);
    tracks.push_back({{"name", pack.tracks()[track]}, {"values", values}});
  }
  return tracks;
}

json describe_explanation(const learn::Explanation& explanation, const score::Result& result) {
  const features::Schema& schema = result.submodel->schema;
  json groups = json::array();
  for (size_t group = 0; group < explanation.by_group.size(); ++group) {
    groups.push_back({{"name", schema.groups[group].name}, {"value", explanation.by_group[group]}});
  }
  json corrections = json::array();
  for (const model::Correction& correction : result.submodel->corrections) {
    const double shift = correction.shift(score::stratum_of(result), result.gene);
    if (shift != 0) corrections.push_back({{"name", correction.name}, {"value", shift}});
  }
  return {{"inLogOdds", explanation.in_log_odds},
          {"baseline", explanation.baseline},
          {"groups", groups},
          {"corrections", corrections}};
}

}  // namespace

std::string ChunkScorer::detail(size_t index) {
  const score::Result& result = scored().results.at(index);
  json detail{{"effects", json::array()}, {"tracks", json::array()}};
  if (result.submodel != nullptr) {
    detail["reasonForCall"] = score::explain_call(result);
    try {
      detail["explanation"] = describe_explanation(scorer_.explain(index), result);
    } catch (const Error& error) {
      detail["unexplained"] = error.what();
    }
  }
  if (result.terms == 0) return js::to_text(detail);

  const annotate::AnnotatedAllele& annotated = scorer_.stream().annotate(scored().alleles[index]);
  annotate::Annotator& annotator = scorer_.stream().annotator();
  if (annotated.effect.model != nullptr) {
    detail["gene"] = describe_transcript(*annotated.effect.model, annotated.variant);
  }
  if (pack_) detail["tracks"] = tracks_around(*pack_, annotated.variant);
  const std::span<const annotate::Effect> effects = annotator.all_effects();
  detail["effectCount"] = effects.size();
  for (const annotate::Effect& effect : effects.first(std::min(effects.size(), most_transcripts))) {
    if (effect.transcript.empty()) continue;
    detail["effects"].push_back(describe_effect(effect, annotator.hgvs(effect)));
  }
  return js::to_text(detail);
}

}  // namespace varfed::wasm
