#include "features/groups.hpp"
#include "genome/annotator.hpp"

namespace varfed {
namespace {

/// VEP, SnpEff and bcftools agree on a variant's worst term far more often than on its others,
/// so each variant raises the first of these that it has, and no more.
constexpr std::pair<std::string_view, Terms> kinds[] = {
    {"canonical_splice", term::canonical_splice | term::transcript_ablation},
    {"start_lost", term::start_lost},
    {"frameshift", term::frameshift},
    {"stop_gained", term::stop_gained},
    {"stop_lost", term::stop_lost},
    {"inframe", term::inframe_insertion | term::inframe_deletion | term::protein_altering},
    {"missense", term::missense},
    {"synonymous", term::synonymous | term::stop_retained | term::start_retained},
    {"five_prime_utr", term::five_prime_utr},
    {"three_prime_utr", term::three_prime_utr}};

/// The terms that Ensembl had in 2017.
constexpr Terms paper_terms =
    ((Terms{1} << term::count) - 1) &
    ~(term::splice_donor_5th_base | term::splice_donor_region | term::splice_polypyrimidine_tract |
      term::start_retained | term::coding_transcript);
static_assert(std::popcount(paper_terms) == 35);

/// Ensembl has since split these from the splice region.
constexpr Terms splice_region =
    term::splice_region | term::splice_donor_5th_base | term::splice_donor_region;

void fill_consequence(const Site& site, float* values) {
  ValueWriter out(values);
  Terms terms = site.effect.terms;
  const bool in_region = (terms & splice_region) != 0 && !is_canonical_splice(terms);
  for (const auto& [name, kind] : kinds) {
    out.put((terms & kind) != 0);
    if ((terms & kind) != 0) terms = 0;
  }
  out.put(in_region);
}

void fill_flags(const Site& site, float* values) {
  ValueWriter out(values);
  Terms terms = 0;
  size_t transcripts = 0;
  for (const Effect& effect : site.annotator->all_effects()) {
    terms |= effect.terms;
    transcripts += !effect.transcript.empty();
  }
  if ((terms & splice_region) != 0) terms |= term::splice_region;
  for (Terms rest = paper_terms; rest != 0; rest &= rest - 1) {
    out.put((terms & worst_term(rest)) != 0);
  }
  out.put(transcripts);
}

}  // namespace

Group consequence_group() {
  FeatureGroup schema = {.name = "consequence"};
  for (const auto& [name, kind] : kinds) schema.columns.push_back({std::string(name), 0, 1});
  schema.columns.push_back({"splice_region", 0, 1});
  return {schema, small_classes(), true, fill_consequence};
}

Group consequence_flags_group() {
  FeatureGroup schema = {.name = "consequence_flags"};
  for (Terms rest = paper_terms; rest != 0; rest &= rest - 1) {
    schema.columns.push_back({"any_" + std::string(term_name(rest)), 0, 1});
  }
  schema.columns.push_back({"transcript_count", 0, 20});
  return {schema, small_classes(), false, fill_flags};
}

}  // namespace varfed
