// What the variant's panel shows.
#include <nlohmann/json.hpp>

#include "score/call_rule.hpp"
#include "score/missense_map.hpp"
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

/// The columns of the profile around a residue, numbered as its effect numbers it.
json describe_profile(const protein::Place& place, const annotate::Effect& effect) {
  constexpr size_t reach = 7;
  json columns = json::array();
  const size_t end = std::min(place.index + reach + 1, place.profile->size());
  for (size_t index = place.index - std::min(place.index, reach); index < end; ++index) {
    const protein::Column& column = place.profile->column(index);
    json shares;
    for (const char residue : protein::residue_letters) {
      const float root = column.tolerance(residue);
      shares[std::string{residue}] =
          residue == column.residue ? column.conservation() : root * root * root;
    }
    const auto offset = static_cast<int64_t>(index) - static_cast<int64_t>(place.index);
    columns.push_back({{"position", effect.protein_position + offset},
                       {"residue", std::string{column.residue}},
                       {"shares", shares}});
  }
  return {{"position", effect.protein_position},
          {"alt", std::string(effect.alt_residue == 0 ? 0 : 1, effect.alt_residue)},
          {"columns", columns}};
}

json describe_protein(const score::NamedProtein& named, const annotate::Effect& effect) {
  // An annotation may count along another isoform than the profiles'.
  const auto place = static_cast<size_t>(effect.protein_position - 1);
  const bool agrees = place < named.sequence.size() && named.sequence[place] == effect.ref_residue;
  return {{"gene", named.gene},
          {"transcript", named.transcript},
          {"sequence", named.sequence},
          {"position", agrees ? effect.protein_position : 0}};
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
  if (const protein::Place place = annotator.profile_place()) {
    detail["profile"] = describe_profile(place, annotated.effect);
  }
  if (const auto named = score::protein_of(annotator)) {
    detail["protein"] = describe_protein(*named, annotated.effect);
  }
  const std::span<const annotate::Effect> effects = annotator.all_effects();
  detail["effectCount"] = effects.size();
  for (const annotate::Effect& effect : effects.first(std::min(effects.size(), most_transcripts))) {
    if (effect.transcript.empty()) continue;
    detail["effects"].push_back(describe_effect(effect, annotator.hgvs(effect)));
  }
  return js::to_text(detail);
}

std::string ChunkScorer::missense_scores(const std::string& protein_json, size_t first,
                                         size_t count) {
  const json given = json::parse(protein_json);
  if (!names_scorer_) {
    names_job_ = job_;
    names_job_.input.header = {};
    names_job_.input.sample.clear();
    names_scorer_.emplace(names_job_);
  }
  const auto scores = score::score_missense(
      *names_scorer_, {given["gene"], given["transcript"], given["sequence"]}, first, count);
  json columns = json::array();
  for (size_t cell = 0; cell < scores.size(); ++cell) {
    const size_t residue = cell % protein::residue_count;
    if (residue == 0) columns.push_back(json::object());
    if (!scores[cell]) continue;
    columns.back()[std::string{protein::residue_letters[residue]}] =
        json::array({scores[cell]->score, name_of(scores[cell]->call)});
  }
  return js::to_text(columns);
}

}  // namespace varfed::wasm
