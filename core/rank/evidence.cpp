#include "rank/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "base/exact_math.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "io/table_layout.hpp"
#include "score/columns.hpp"
#include "score/lab_classes.hpp"

namespace varfed::rank {
namespace {

constexpr uint8_t any_mode = Disease::dominant | Disease::recessive | Disease::mitochondrial;
/// A likelihood ratio is not trusted beyond e to this power, either way.
constexpr float strongest_effect = 5;
/// The gain in match that speaks for one disease over another: nearly three times the odds.
constexpr float clearly_better = 1;

float log_of(double value) { return static_cast<float>(exact::log(value)); }

float duplication_effect(const GeneFacts& gene) {
  // Most duplications are in tandem: one inside a gene breaks it, and one over its end does not.
  if (gene.overlap == Overlap::inside) return 2;
  if (gene.overlap == Overlap::one_end) return -2;
  if (gene.triplosensitivity < 0) return 0;
  return gene.triplosensitivity >= triplosensitive ? 3 : -1;
}

float weight_of(Reported reported, float trust) {
  constexpr float by_class[] = {0, -1, -0.75F, 0, 0.75F, 1};
  return by_class[reported.acmg_class] * trust;
}

/// The best described of a gene's diseases that need both copies; null if it has none.
const Disease* recessive_disease_of(std::string_view symbol, const Ontology& ontology) {
  const Disease* best = nullptr;
  for (const uint32_t index : ontology.diseases_of(symbol)) {
    const Disease& disease = ontology.diseases[index];
    if ((disease.traits & any_mode) != Disease::recessive) continue;
    if (best == nullptr || disease.signs.size() > best->signs.size()) best = &disease;
  }
  return best;
}

std::string percent_of(float share) { return text("{:.2g}%", 100 * share); }

void add_dosage(const RareAllele& allele, const ChangedGene& gene, Reasons& reasons) {
  constexpr std::string_view parts[] = {"exons within", "one end of", "all of"};
  const bool is_gain = allele.kind == AlleleKind::duplication;
  const bool harms = !is_gain || gene.overlap != Overlap::one_end;
  (harms ? reasons.supporting : reasons.against)
      .push_back(
          text("it {} {} {}{}", is_gain ? "duplicates" : "deletes",
               parts[static_cast<size_t>(gene.overlap)], gene.symbol,
               allele.genes.size() > 1 ? text(", one of {} genes", allele.genes.size()) : ""));
  const bool by_gain = is_gain && gene.overlap == Overlap::whole;
  const float sensitivity = by_gain ? gene.triplosensitivity : gene.haploinsufficiency;
  if (sensitivity >= (by_gain ? triplosensitive : haploinsufficient)) {
    reasons.supporting.push_back(
        text("the gene is likely to be {} {:.2f})",
             by_gain ? "triplosensitive (pTriplo" : "haploinsufficient (pHaplo", sensitivity));
  } else if (by_gain) {
    reasons.against.push_back(
        sensitivity < 0 ? "the pack does not say whether a third copy of the gene does harm"
                        : text("a third copy may do no harm (pTriplo {:.2f})", sensitivity));
  }
}

void add_allele(const FamilyAllele& one, const Candidate& candidate, Reasons& reasons) {
  const RareAllele& allele = *one.allele;
  const std::string it = candidate.alleles.size() == 1  ? "it"
                         : &one == candidate.alleles[0] ? "the first allele"
                                                        : "the second allele";
  if (allele.kind != AlleleKind::small) {
    add_dosage(allele, *candidate.gene, reasons);
  } else if (allele.verdict.call == model::Call::damaging) {
    reasons.supporting.push_back(text("{} is predicted to {}", it,
                                      is_loss(allele) ? "stop the gene working" : "be damaging"));
  } else if (allele.verdict.call == model::Call::tolerated) {
    reasons.against.push_back(text("{} is predicted to be tolerated", it));
  }
  for (const auto& [who, reported] :
       {std::pair("ClinVar", allele.clinvar), {"this lab", allele.lab}}) {
    if (reported.acmg_class == 0) continue;
    (reported.is_pathogenic() ? reasons.supporting : reasons.against)
        .push_back(text("{} classes {} as {}", who, it, score::class_name(reported.acmg_class)));
  }
  if (allele.same_change_is_pathogenic || allele.other_change_is_pathogenic) {
    reasons.supporting.push_back(
        text("ClinVar has a pathogenic variant at the residue that {} changes", it));
  }
  if (allele.spliceai >= splicing_score) {
    reasons.supporting.push_back(text("SpliceAI gives {} {:.2f}", it, allele.spliceai));
  }
  if (allele.frequency > (is_biallelic(candidate) ? dominant_frequency : dominant_frequency / 10)) {
    reasons.against.push_back(text("{} has a frequency of {}", it, percent_of(allele.frequency)));
  }
  if (one.zygosities[0].flaw != Flaw::none) {
    reasons.against.push_back(
        text("the proband's genotype is doubtful, for {}", describe(one.zygosities[0].flaw)));
  }
}

}  // namespace

float effect_of(const RareAllele& allele, const GeneFacts& gene) {
  if (allele.kind == AlleleKind::duplication) return duplication_effect(gene);
  const float ratio = log_of(std::max(allele.verdict.likelihood_ratio, 1e-6F));
  // Benign deletions are mostly heterozygous losses of recessive genes, which do harm the gene.
  if (allele.kind == AlleleKind::deletion && is_loss(allele) &&
      !allele.loss_of_function.is_doubtful()) {
    return std::clamp(ratio, strongest_effect - 1, strongest_effect);
  }
  const bool is_known = allele.is_reported_pathogenic() || allele.spliceai >= splicing_score;
  return std::clamp(ratio, is_known ? 2 : -strongest_effect, strongest_effect);
}

bool is_loss(const RareAllele& allele) {
  if (allele.kind == AlleleKind::duplication) return false;
  // A deletion without terms is one that only the person's sex shows to be a loss.
  return annotate::is_loss_of_function(allele.terms) ||
         (allele.kind == AlleleKind::deletion &&
          (allele.terms == 0 || annotate::impact_of(allele.terms) == annotate::Impact::high));
}

float reasoned_evidence(const FamilyAllele& one, bool is_recessive) {
  const RareAllele& allele = *one.allele;
  const float clinvar = weight_of(allele.clinvar, allele.clinvar.stars == 0   ? 2
                                                  : allele.clinvar.stars == 1 ? 4
                                                                              : 5);
  float evidence =
      allele.lab.acmg_class != 0 && allele.lab.acmg_class != 3 ? weight_of(allele.lab, 5) : clinvar;
  if (evidence == 0)
    evidence = allele.same_change_is_pathogenic ? 3 : allele.other_change_is_pathogenic ? 1.5F : 0;
  // The odds fall in step with the frequency, from a hundredth of the most that the mode allows.
  const float usual = (is_recessive ? recessive_frequency : dominant_frequency) / 100;
  const float fall = allele.frequency > usual ? log_of(allele.frequency / usual) : 0;
  evidence -= fall * (is_recessive && allele.is_reported_pathogenic() ? 0.25F : 0.7F);
  return one.zygosities[0].flaw == Flaw::none ? evidence : evidence - 3;
}

bool is_biallelic(const Candidate& candidate) {
  const FamilyAllele& first = *candidate.alleles[0];
  return candidate.alleles.size() > 1 || (first.zygosities[0].copies == Copies::all &&
                                          first.allele->linkage != Linkage::mitochondrial);
}

GeneJudge::GeneJudge(const Ontology& ontology, const PhenotypeMatcher& matcher,
                     const Weights& weights, std::string_view symbol, size_t rare_alleles)
    : weights_(weights), rare_alleles_(rare_alleles) {
  uint8_t gene_traits = 0;
  for (const uint32_t index : ontology.diseases_of(symbol)) {
    const Disease& disease = ontology.diseases[index];
    const DiseaseFit fit = matcher.fit(disease);
    diseases_.push_back({&disease, disease.traits, fit.match, fit.contradiction});
    gene_traits |= disease.traits;
  }
  // HPO does not say how Orphanet's diseases are inherited, so they follow OMIM's of the same name,
  // or else all the gene's.
  for (Known& known : diseases_) {
    if ((known.traits & any_mode) != 0) continue;
    for (const Known& other : diseases_) {
      if (equal_ignoring_case(other.disease->name, known.disease->name))
        known.traits |= other.disease->traits;
    }
    if ((known.traits & any_mode) == 0) known.traits |= gene_traits;
  }
}

void GeneJudge::weigh_alleles(Candidate& candidate) const {
  Factors& factors = candidate.factors;
  const bool is_recessive = is_biallelic(candidate);
  const auto count = static_cast<float>(candidate.alleles.size());
  float weakest = strongest_effect;
  for (const FamilyAllele* one : candidate.alleles) {
    const auto gene =
        std::ranges::find(one->allele->genes, candidate.gene->symbol, &ChangedGene::symbol);
    const float effect = effect_of(*one->allele, *gene);
    weakest = std::min(weakest, effect);
    factors[factor::effect] += effect / count;
    factors[factor::gene_offset] += one->allele->gene_offset / count;
    factors[factor::loss] += is_loss(*one->allele) ? 1 / count : 0;
    factors[factor::reasoned_evidence] += reasoned_evidence(*one, is_recessive) / count;
  }
  factors[factor::effect_gap] = factors[factor::effect] - weakest;
  if (!is_recessive && candidate.gene->loeuf > 0) {
    factors[factor::constraint] = -log_of(std::clamp(candidate.gene->loeuf, 0.1F, 2.0F));
    factors[factor::constrained_loss] = factors[factor::constraint] * factors[factor::loss];
  }
  factors[factor::crowding] = log_of(static_cast<double>(rare_alleles_ + 1) - count);
  factors[factor::family] = candidate.segregation.weight;
  if (is_recessive) {
    const bool is_haploid = candidate.alleles[0]->zygosities[0].is_haploid;
    factors[count > 1    ? factor::compound
            : is_haploid ? factor::hemizygous
                         : factor::homozygous] = 1;
  }
}

float GeneJudge::sum(const Factors& factors) const {
  float score = 0;
  for (size_t index = 0; index < factor::count; ++index)
    score += factors[index] * weights_.factors[index];
  return score;
}

/// The recessive disease for which ClinVar calls a lone allele pathogenic, where no relative's
/// genotype suggests that it acts alone. Else null.
const GeneJudge::Known* GeneJudge::carried_disease(const Candidate& candidate) const {
  const RareAllele& allele = *candidate.alleles[0]->allele;
  if (is_biallelic(candidate) || allele.linkage != Linkage::autosomal ||
      !allele.clinvar.is_pathogenic() || candidate.segregation.weight > 0) {
    return nullptr;
  }
  const std::string& reported = allele.cells.at(score::column_named("clinvar_disease"));
  const auto found = std::ranges::find_if(diseases_, [&](const Known& known) {
    return (known.disease->traits & any_mode) == Disease::recessive &&
           io::same_name(known.disease->name, reported);
  });
  return found == diseases_.end() ? nullptr : &*found;
}

void GeneJudge::judge(Candidate& candidate) const {
  weigh_alleles(candidate);
  candidate.factors[factor::unknown_gene] = diseases_.empty() ? 1 : 0;
  candidate.score = sum(candidate.factors);
  const Factors of_alleles = candidate.factors;
  const bool is_recessive = is_biallelic(candidate);
  const Zygosity zygosity = candidate.alleles[0]->zygosities[0];
  Mode& mode = candidate.segregation.mode;
  float best_preference = 0;
  const bool any_fits = zygosity.is_haploid || mode == Mode::mitochondrial;
  const Known* carried = carried_disease(candidate);
  for (const Known& known : diseases_) {
    // One copy of CFTR's F508del makes a carrier, unless the signs point to another disease.
    if (carried != nullptr && &known != carried && known.match < carried->match + clearly_better) {
      continue;
    }
    Factors factors = of_alleles;
    factors[factor::disease_match] = known.match;
    factors[factor::contradiction] = log_of(1 + known.contradiction);
    factors[factor::gene_diseases] = log_of(static_cast<double>(diseases_.size()));
    const uint8_t needed = is_recessive ? Disease::recessive : Disease::dominant;
    if (!any_fits && (known.traits & any_mode) != 0 && (known.traits & needed) == 0) {
      factors[is_recessive ? factor::two_of_one : factor::one_of_two] = 1;
    }
    if (factors[factor::one_of_two] > 0) {
      factors[factor::reasoned_evidence] = reasoned_evidence(*candidate.alleles[0], true);
    }
    // A healthy parent is expected where the disease is recessive, or often spares people.
    if (mode == Mode::incomplete_penetrance &&
        (factors[factor::one_of_two] > 0 || (known.traits & Disease::incomplete_penetrance) != 0)) {
      factors[factor::family] += 1;
    }
    const float score = sum(factors);
    // Where the phenotype does not decide, the best described disease is named.
    const float preference = score + static_cast<float>(known.disease->signs.size()) / 10'000;
    if (candidate.disease != nullptr && preference <= best_preference) continue;
    best_preference = preference;
    candidate.disease = known.disease;
    candidate.factors = factors;
    candidate.score = score;
  }
  if (candidate.factors[factor::one_of_two] > 0 && mode != Mode::de_novo) mode = Mode::carrier;
}

Reasons reasons_for(const Candidate& candidate, const Ranking& ranking) {
  Reasons reasons = candidate.segregation;
  for (const FamilyAllele* one : candidate.alleles) add_allele(*one, candidate, reasons);
  const Factors& factors = candidate.factors;
  const ChangedGene& gene = *candidate.gene;
  if (factors[factor::loss] > 0 && !is_biallelic(candidate) && gene.loeuf > 0 &&
      gene.loeuf < 0.35F) {
    reasons.supporting.push_back(
        text("healthy people rarely lose a copy (LOEUF {:.2f})", gene.loeuf));
  }
  if (factors[factor::one_of_two] > 0) {
    reasons.against.emplace_back("the disease is recessive, and this is one allele alone");
  } else if (const Disease* recessive = recessive_disease_of(gene.symbol, ranking.ontology());
             recessive != nullptr && !is_biallelic(candidate)) {
    reasons.against.push_back(
        text("the proband may only be a carrier of {}, which is recessive", recessive->name));
  }
  if (factors[factor::two_of_one] > 0) {
    reasons.against.emplace_back("the disease is dominant, and both copies are changed");
  }
  if (candidate.disease == nullptr) {
    reasons.against.push_back(
        text("the ontology of {} has no disease for the gene", ranking.ontology().release));
  }
  return reasons;
}

}  // namespace varfed::rank
