#include "score/call_rule.hpp"

namespace varfed::score {
namespace {

/// ACMG's BA1: an allele this common is benign, unless it is known to be otherwise.
constexpr double common_frequency = 0.05;

/// Whether a class says that an allele has an effect, or that some submitters say so.
bool suggests_effect(pack::Significance significance) {
  return significance >= pack::Significance::conflicting_with_pathogenic ||
         significance == pack::Significance::drug_response;
}

std::string_view evidence_against_tolerated(const Result& result) {
  using enum pack::Significance;
  const pack::ClinvarRecord& clinvar = result.known.clinvar;
  if (clinvar.is_reviewed() && suggests_effect(clinvar.significance)) {
    switch (clinvar.significance) {
      case conflicting_with_pathogenic:
        return "it scores as tolerated, but some of ClinVar's submitters call it pathogenic";
      case risk_factor:
        return "it scores as tolerated, but ClinVar calls it a risk factor";
      case drug_response:
        return "it scores as tolerated, but ClinVar says that it changes the response to a drug";
      default:
        return "it scores as tolerated, but ClinVar calls it pathogenic or likely pathogenic";
    }
  }
  if (result.known.same_change_is_pathogenic && !pack::is_benign(clinvar.significance)) {
    return "it scores as tolerated, but ClinVar calls the same protein change pathogenic";
  }
  if (suggests_effect(result.known.reference_class)) {
    return "it scores as tolerated, but the other allele matters here";
  }
  // The deletion models learnt from single copies, so they clear recessive genes such as SMN1.
  if (result.deletes_coding_sequence) {
    return "it deletes coding sequence, which may matter when both copies are affected";
  }
  return {};
}

std::string_view evidence_against_damaging(const annotate::Known& known) {
  if (known.clinvar.is_reviewed() && pack::is_benign(known.clinvar.significance)) {
    return "it scores as damaging, but ClinVar calls it benign or likely benign";
  }
  const bool is_pathogenic =
      known.clinvar.is_reviewed() && pack::is_pathogenic(known.clinvar.significance);
  if (known.frequency > common_frequency && !is_pathogenic) {
    return "it scores as damaging, but its frequency in the population is above 5%";
  }
  return {};
}

}  // namespace

void overrule(Result& result) {
  model::Verdict& verdict = result.verdict;
  if (result.deletes_coding_sequence && verdict.likelihood_ratio < 1) {
    verdict.likelihood_ratio = 1;
    verdict.evidence = model::Evidence::none;
  }
  if (verdict.call == model::Call::uncertain) return;
  const std::string_view evidence = verdict.call == model::Call::tolerated
                                        ? evidence_against_tolerated(result)
                                        : evidence_against_damaging(result.known);
  if (evidence.empty()) return;
  verdict.call = model::Call::uncertain;
  verdict.high_confidence = false;
  result.note = evidence;
}

std::string_view note_on_reference(const annotate::Known& known) {
  if (suggests_effect(known.reference_class)) {
    return "the reference genome itself has the allele that ClinVar links to disease, so each copy "
           "without ALT carries that allele";
  }
  return known.frequency > 1 - common_frequency ? "the reference genome has the rare allele here"
                                                : "";
}

}  // namespace varfed::score
