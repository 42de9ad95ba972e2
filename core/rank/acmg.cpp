#include "rank/acmg.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "rank/evidence.hpp"

namespace varfed::rank {
namespace {

using enum Strength;

constexpr std::string_view strength_names[] = {"supporting", "moderate", "strong", "very strong",
                                               "stand-alone"};

constexpr Criterion all_criteria[] = {
    {"PVS1", very_strong, "A null variant, in a gene whose loss causes the disease"},
    {"PS1", strong, "The same protein change as a known pathogenic variant"},
    {"PS2", strong, "De novo, with both parents confirmed"},
    {"PS3", strong, "A sound functional study shows damage"},
    {"PS4", strong, "Much more common in patients than in controls"},
    {"PM1", moderate, "In a hot spot or a critical domain that has no benign variation"},
    {"PM2", supporting, "Absent from population databases, or very rare there"},
    {"PM3", moderate, "In trans with a pathogenic variant, in a recessive disease"},
    {"PM4", moderate, "Changes the protein's length, outside a repeat"},
    {"PM5", moderate, "Another missense change of this residue is pathogenic"},
    {"PM6", moderate, "Assumed de novo, with the parents not confirmed"},
    {"PP1", supporting, "Runs with the disease in several affected relatives"},
    {"PP2", supporting,
     "Missense, in a gene where those often cause disease and are seldom benign"},
    {"PP3", supporting, "Computational evidence of damage"},
    {"PP4", supporting, "The phenotype is highly specific to this gene"},
    {"PP5", supporting, "Reported as pathogenic without the evidence; ClinGen advises against it"},
    {"BA1", stand_alone, "More than 5% of a population's alleles"},
    {"BS1", strong, "More common than the disease allows"},
    {"BS2", strong, "Seen in healthy adults, though the disease is early and fully penetrant"},
    {"BS3", strong, "A sound functional study shows no damage"},
    {"BS4", strong, "Does not run with the disease in a family"},
    {"BP1", supporting, "Missense, in a gene where truncating variants cause the disease"},
    {"BP2", supporting, "In cis with a pathogenic variant, or in trans in a dominant disease"},
    {"BP3", supporting, "In frame, in a repeat with no known function"},
    {"BP4", supporting, "Computational evidence of no damage"},
    {"BP5", supporting, "The patient's disease has another molecular cause"},
    {"BP6", supporting, "Reported as benign without the evidence; ClinGen advises against it"},
    {"BP7", supporting, "Synonymous, not conserved, and with no predicted effect on splicing"},
};

using Suggestions = std::vector<Suggestion>;

void add_frequency(const RareAllele& allele, float most, Suggestions& found) {
  const std::string stated = text("Its frequency is {:.2g}%", 100 * allele.frequency);
  if (allele.frequency < 0) {
    found.push_back({"PM2", supporting,
                     "No frequency is known here, which does not show that it is rare: see gnomAD",
                     false});
  } else if (allele.frequency <= most / 50) {
    found.push_back({"PM2", supporting, stated});
  } else if (allele.frequency > most) {
    const bool stands_alone = allele.frequency > stand_alone_frequency;
    const bool is_exception = allele.is_reported_pathogenic();
    found.push_back(
        {stands_alone ? "BA1" : "BS1", stands_alone ? stand_alone : strong,
         text("{}, above {:g}%{}", stated, 100 * (stands_alone ? stand_alone_frequency : most),
              is_exception ? ", but it is reported as pathogenic: it may be an exception" : ""),
         !is_exception});
  }
}

void add_prediction(const RareAllele& allele, Suggestions& found) {
  const int level = static_cast<int>(allele.verdict.evidence);
  if (level == 0) return;
  // Computational evidence alone must not classify a variant, so it stops at strong.
  found.push_back(
      {level > 0 ? "PP3" : "BP4", static_cast<Strength>(std::min(std::abs(level), 3) - 1),
       text("The model scores it {:.4f}, which is calibrated to this strength", allele.score)});
}

/// `mechanism` says why losing the gene is thought to cause disease; it is empty if nothing does.
void add_loss(const RareAllele& allele, std::string_view mechanism, Suggestions& found) {
  const score::LossOfFunction& loss = allele.loss_of_function;
  const bool is_unknown = loss.outcome == score::LossOfFunction::Outcome::unknown;
  if (loss.strength() == score::Pvs1::none && !is_unknown) return;
  std::string reason;
  loss.append_words(reason);
  if (!reason.empty()) reason[0] = to_upper(reason[0]);
  reason += reason.empty() ? "" : ". ";
  reason += mechanism.empty() ? "Check that losing the gene causes the disease" : mechanism;
  const auto strength =
      is_unknown ? very_strong : static_cast<Strength>(static_cast<int>(loss.strength()) - 1);
  found.push_back({"PVS1", strength, reason, !mechanism.empty() && !is_unknown});
}

std::string mechanism_of(const Candidate& candidate, bool is_recessive) {
  const GeneFacts& gene = *candidate.gene;
  if (candidate.disease == nullptr) return "";
  if (is_recessive && candidate.factors[factor::two_of_one] == 0) return "The disease is recessive";
  if (gene.pli >= 0.9F) return text("Healthy people rarely lose a copy (pLI {:.2f})", gene.pli);
  return "";
}

Suggestions suggest(const RareAllele& allele, float most_frequency, std::string_view mechanism) {
  Suggestions found;
  add_loss(allele, mechanism, found);
  if (allele.same_change_is_pathogenic) {
    found.push_back({"PS1", strong,
                     "ClinVar calls the same protein change pathogenic, made by other bases. Check "
                     "that neither acts by splicing"});
  } else if (allele.other_change_is_pathogenic) {
    found.push_back({"PM5", moderate, "ClinVar calls another change of this residue pathogenic"});
  }
  add_frequency(allele, most_frequency, found);
  add_prediction(allele, found);
  return found;
}

/// At the strengths of ClinGen's recommendation for one proband.
void add_de_novo(const Candidate& candidate, const Ranking& ranking, Suggestions& found) {
  const bool is_confirmed =
      ranking.check().has_confirmed_parents && candidate.segregation.is_certainly_new;
  const bool fits =
      candidate.disease != nullptr &&
      std::ranges::any_of(ranking.matcher().explain(*candidate.disease),
                          [](TermMatch match) { return match.kind <= TermMatch::Kind::broader; });
  found.push_back(
      {is_confirmed ? "PS2" : "PM6", is_confirmed ? moderate : supporting,
       text("It is de novo, {}. {}",
            is_confirmed ? "and the genotypes confirm both parents" : "as far as the files show",
            fits ? "Raise it a step if the phenotype is highly specific to the gene"
                 : "It counts only if the phenotype fits the gene"),
       fits});
}

void add_other_allele(const FamilyAllele& one, const Candidate& candidate, Suggestions& found) {
  if (candidate.disease == nullptr || candidate.factors[factor::two_of_one] > 0) return;
  if (candidate.segregation.mode == Mode::homozygous) {
    found.push_back({"PM3", supporting,
                     "It is homozygous, in a recessive disease. It must also meet PM2",
                     one.allele->frequency <= dominant_frequency});
  }
  if (candidate.alleles.size() < 2) return;
  const RareAllele& other = *candidate.alleles[candidate.alleles[0] == &one ? 1 : 0]->allele;
  const bool is_in_trans = candidate.segregation.is_in_trans;
  found.push_back(
      {"PM3", is_in_trans ? moderate : supporting,
       text("It is {} an allele that {}", is_in_trans ? "in trans with" : "in unknown phase with",
            other.is_reported_pathogenic() ? "is reported as pathogenic"
                                           : "must be classified first"),
       other.is_reported_pathogenic()});
}

}  // namespace

std::string_view name_of(Strength strength) {
  return strength_names[static_cast<size_t>(strength)];
}

Strength parse_strength(std::string_view name) {
  const auto* const found = std::ranges::find(strength_names, name);
  if (found == std::end(strength_names)) throw Error("{} is not a strength", quote(name));
  return static_cast<Strength>(found - strength_names);
}

std::span<const Criterion> criteria() { return all_criteria; }

std::vector<Suggestion> suggest_criteria(const RareAllele& allele) {
  return suggest(allele, recessive_frequency, "");
}

std::vector<Suggestion> suggest_criteria(const FamilyAllele& one, const Candidate& candidate,
                                         const Ranking& ranking) {
  const bool is_recessive = is_biallelic(candidate) || candidate.factors[factor::one_of_two] > 0;
  Suggestions found = suggest(*one.allele, is_recessive ? recessive_frequency : dominant_frequency,
                              mechanism_of(candidate, is_recessive));
  if (candidate.segregation.mode == Mode::de_novo) add_de_novo(candidate, ranking, found);
  add_other_allele(one, candidate, found);
  std::ranges::stable_sort(found, {}, [](const Suggestion& suggestion) {
    return std::ranges::find(all_criteria, suggestion.code, &Criterion::code);
  });
  return found;
}

Classification classify(std::span<const Criterion> accepted) {
  Classification result;
  bool stands_alone = false;
  for (const Criterion& criterion : accepted) {
    if (std::ranges::count(all_criteria, criterion.code, &Criterion::code) == 0) {
      throw Error("{} is not an ACMG criterion", quote(criterion.code));
    }
    if (std::ranges::count(accepted, criterion.code, &Criterion::code) > 1) {
      throw Error("{} may count only once", criterion.code);
    }
    if ((criterion.strength == stand_alone) != (criterion.code == "BA1")) {
      throw Error("{} cannot be {}", criterion.code, name_of(criterion.strength));
    }
    stands_alone |= criterion.strength == stand_alone;
    const int points =
        criterion.strength == stand_alone ? 0 : 1 << static_cast<int>(criterion.strength);
    result.points += criterion.code.starts_with('P') ? points : -points;
  }
  const int points = result.points;
  result.acmg_class = stands_alone || points <= -7 ? 1
                      : points < 0                 ? 2
                      : points < 6                 ? 3
                      : points < 10                ? 4
                                                   : 5;
  return result;
}

}  // namespace varfed::rank
