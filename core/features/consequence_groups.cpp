#include "annotate/annotator.hpp"
#include "features/groups.hpp"

namespace varfed::features {
namespace {

/// VEP, SnpEff and bcftools agree on a variant's worst term far more often than on its others,
/// so each variant raises the first of these that it has, and no more.
constexpr std::pair<std::string_view, annotate::Terms> kinds[] = {
    {"canonical_splice", annotate::term::canonical_splice | annotate::term::transcript_ablation},
    {"start_lost", annotate::term::start_lost},
    {"frameshift", annotate::term::frameshift},
    {"stop_gained", annotate::term::stop_gained},
    {"stop_lost", annotate::term::stop_lost},
    {"inframe", annotate::term::inframe_insertion | annotate::term::inframe_deletion |
                    annotate::term::protein_altering},
    {"missense", annotate::term::missense},
    {"synonymous",
     annotate::term::synonymous | annotate::term::stop_retained | annotate::term::start_retained},
    {"five_prime_utr", annotate::term::five_prime_utr},
    {"three_prime_utr", annotate::term::three_prime_utr}};

/// The terms that Ensembl had in 2017.
constexpr annotate::Terms paper_terms =
    ((annotate::Terms{1} << annotate::term::count) - 1) &
    ~(annotate::term::splice_donor_5th_base | annotate::term::splice_donor_region |
      annotate::term::splice_polypyrimidine_tract | annotate::term::start_retained |
      annotate::term::coding_transcript);
static_assert(std::popcount(paper_terms) == 35);

/// Ensembl has since split these from the splice region.
constexpr annotate::Terms splice_region = annotate::term::splice_region |
                                          annotate::term::splice_donor_5th_base |
                                          annotate::term::splice_donor_region;

void fill_consequence(const Locus& locus, float* values) {
  ValueWriter out(values);
  annotate::Terms terms = locus.effect.terms;
  const bool in_region = (terms & splice_region) != 0 && !annotate::is_canonical_splice(terms);
  for (const auto& [name, kind] : kinds) {
    out.put((terms & kind) != 0);
    if ((terms & kind) != 0) terms = 0;
  }
  out.put(in_region);
}

void fill_flags(const Locus& locus, float* values) {
  ValueWriter out(values);
  annotate::Terms terms = 0;
  size_t transcripts = 0;
  for (const annotate::Effect& effect : locus.annotator->all_effects()) {
    terms |= effect.terms;
    transcripts += !effect.transcript.empty();
  }
  if ((terms & splice_region) != 0) terms |= annotate::term::splice_region;
  for (annotate::Terms rest = paper_terms; rest != 0; rest &= rest - 1) {
    out.put((terms & annotate::worst_term(rest)) != 0);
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
  for (annotate::Terms rest = paper_terms; rest != 0; rest &= rest - 1) {
    schema.columns.push_back({"any_" + std::string(annotate::term_name(rest)), 0, 1});
  }
  schema.columns.push_back({"transcript_count", 0, 20});
  return {schema, small_classes(), false, fill_flags};
}

}  // namespace varfed::features
