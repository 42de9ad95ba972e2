#include "score/call_rule.hpp"

#include <algorithm>
#include <bit>

#include "base/format.hpp"
#include "model/calibration.hpp"

namespace varfed::score {
namespace {

/// ACMG's BA1: an allele this common is benign, unless it is known to be otherwise.
constexpr double common_frequency = 0.05;

/// Whether a class says that an allele has an effect, or that some submitters say so.
bool suggests_effect(pack::Significance significance) {
  return significance >= pack::Significance::conflicting_with_pathogenic ||
         significance == pack::Significance::drug_response;
}

bool is_reviewed_pathogenic(const annotate::Known& known) {
  return known.clinvar.is_reviewed() && pack::is_pathogenic(known.clinvar.significance);
}

std::string_view evidence_against_tolerated(const Result& result) {
  using enum pack::Significance;
  const pack::ClinvarRecord& clinvar = result.known.clinvar;
  if (result.lab.acmg_class >= 4)
    return "it scores as tolerated, but this lab classed it as 4 or 5";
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

std::string_view evidence_against_damaging(const Result& result) {
  const annotate::Known& known = result.known;
  if (result.lab.acmg_class == 1 || result.lab.acmg_class == 2) {
    return "it scores as damaging, but this lab classed it as 1 or 2";
  }
  if (known.clinvar.is_reviewed() && pack::is_benign(known.clinvar.significance)) {
    return "it scores as damaging, but ClinVar calls it benign or likely benign";
  }
  if (known.frequency > common_frequency && !is_reviewed_pathogenic(known)) {
    return "it scores as damaging, but its frequency in the population is above 5%";
  }
  return {};
}

/// The model knows a loss of function by its consequence. This weighs how much is really lost.
void weigh_loss_of_function(Result& result) {
  const LossOfFunction& loss = result.loss_of_function;
  model::Verdict& verdict = result.verdict;
  if (loss.outcome == LossOfFunction::Outcome::none) return;
  const bool is_null = loss.strength() == Pvs1::very_strong;
  if (result.submodel->variant_class == features::VariantClass::deletion) {
    if (!is_null || verdict.call != model::Call::damaging) return;
    const auto truncating = static_cast<float>(*model::kind_ratio(dataset::Stratum::truncating));
    verdict.likelihood_ratio = std::max(verdict.likelihood_ratio, truncating);
    return;
  }
  if (is_null || (loss.outcome == LossOfFunction::Outcome::unknown && !loss.is_doubtful())) return;
  verdict.high_confidence = false;
  if (verdict.loss_of_function) verdict.likelihood_ratio *= loss.is_doubtful() ? 0.05F : 0.5F;
  if (loss.is_doubtful() && !is_reviewed_pathogenic(result.known)) {
    verdict.call = model::Call::uncertain;
  }
}

/// The least score for which `holds` is true, given that it is for all above; above 1 if none.
template <class Test>
float least_score(const Test& holds) {
  // Positive floats are in the order of their bits.
  uint32_t low = 0;
  uint32_t high = std::bit_cast<uint32_t>(1.0F) + 1;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (holds(std::bit_cast<float>(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return std::bit_cast<float>(low);
}

std::string kind_in_words(dataset::Stratum stratum, std::string_view contig) {
  const std::string_view place = contig == "X" ? " on X" : "";
  if (stratum == dataset::Stratum::other) return text("variants like this{}", place);
  if (stratum > dataset::Stratum::intergenic) {
    return text("deletions of this size ({}){}", name_of(stratum), place);
  }
  return text("{} variants{}", name_of(stratum), place);
}

}  // namespace

void overrule(Result& result) {
  model::Verdict& verdict = result.verdict;
  if (result.deletes_coding_sequence && verdict.likelihood_ratio < 1) {
    verdict.likelihood_ratio = 1;
    verdict.evidence = model::Evidence::none;
  }
  weigh_loss_of_function(result);
  if (verdict.call == model::Call::uncertain) return;
  const std::string_view evidence = verdict.call == model::Call::tolerated
                                        ? evidence_against_tolerated(result)
                                        : evidence_against_damaging(result);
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

std::string explain_call(const Result& result) {
  using enum model::Call;
  const dataset::Stratum stratum = stratum_of(result);
  const auto verdict_at = [&](float score) {
    return result.submodel->calibration.verdict(score, stratum, result.variant.contig);
  };
  const float damaging_from = least_score([&](float s) { return verdict_at(s).call == damaging; });
  const float uncertain_from =
      least_score([&](float s) { return verdict_at(s).call != tolerated; });
  const model::Verdict own = verdict_at(result.score);
  const std::string kind = kind_in_words(stratum, result.variant.contig);

  std::string words;
  if (damaging_from == 0) {
    words =
        text("Nearly all known {} are pathogenic, so they are called damaging at any score.", kind);
  } else {
    words = text("This model {} and {}. This one scores {:.4f}{}.",
                 damaging_from > 1
                     ? text("never calls {} damaging,", kind)
                     : text("calls {} damaging from a score of {:.4f},", kind, damaging_from),
                 uncertain_from == 0 ? "never calls them tolerated"
                                     : text("calls them tolerated below {:.4f}", uncertain_from),
                 result.score,
                 own.call == result.verdict.call ? text(", so it is {}", name_of(own.call)) : "");
  }
  if (own.caveat != model::Caveat::none)
    words += text(" The reason is that {}.", note_for(own.caveat));
  if (own.call == result.verdict.call) return words;
  words += " The call is uncertain all the same, because ";
  if (result.loss_of_function.is_doubtful()) {
    result.loss_of_function.append_words(words);
    return words + '.';
  }
  const std::string_view evidence = own.call == tolerated ? evidence_against_tolerated(result)
                                                          : evidence_against_damaging(result);
  const size_t but = evidence.find(", but ");
  return text("{}{}.", words, evidence.substr(but == std::string_view::npos ? 0 : but + 6));
}

}  // namespace varfed::score
