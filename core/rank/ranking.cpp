#include "rank/ranking.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "rank/evidence.hpp"

namespace varfed::rank {
namespace {

/// Each allele of a gene is tried with this many of its strongest, so that pairs grow linearly.
constexpr size_t most_partners = 50;

/// Whether a single allele is worth listing, once its mode is known.
bool is_plausible(const Candidate& candidate) {
  const RareAllele& allele = *candidate.alleles[0]->allele;
  const Mode mode = candidate.segregation.mode;
  if (allele.is_reported_pathogenic()) return true;
  if (mode == Mode::incomplete_penetrance && candidate.disease == nullptr) return false;
  return is_biallelic(candidate) || mode == Mode::carrier || allele.frequency <= dominant_frequency;
}

/// The same for any order of the files and their records.
auto order_key(const Candidate& candidate) {
  const RareAllele& first = *candidate.alleles.front()->allele;
  return std::tuple(-candidate.score, std::string_view(candidate.gene->symbol), first.start,
                    first.identity, candidate.alleles.back()->allele->identity);
}

}  // namespace

struct Ranking::GeneAlleles {
  const ChangedGene* gene = nullptr;
  std::vector<std::pair<const FamilyAllele*, const ChangedGene*>> usable;
  size_t rare_alleles = 0;  ///< doubtful ones too, since they mark a gene that is hard to read
};

Ranking::Ranking(const RareVariants& variants, const Ontology& ontology, Question asked,
                 const Weights& weights)
    : variants_(variants),
      ontology_(ontology),
      question_(std::move(asked)),
      weights_(weights),
      matcher_(ontology, question_.phenotype, weights.match) {
  Family& family = question_.family;
  settle_roles(family);
  if (family[0].sex == Sex::unknown) family[0].sex = question_.phenotype.sex;
  const std::vector<std::string> names = variants.sample_names();
  std::vector<size_t> places;
  std::vector<const Sample*> samples;
  for (const Person& person : family) {
    places.push_back(find_sample(names, person.sample));
    samples.push_back(&variants.samples[places.back()]);
  }
  check_ = check_family(family, samples);
  for (const RareAllele& allele : variants.alleles) {
    if (judge(allele.genotypes[places[0]], allele.kind, allele.linkage, family[0].sex).carries()) {
      carried_.emplace_back(allele, family, places);
    }
  }
  for (const GeneAlleles& gene : group_by_gene()) add_gene(gene);
  order();
  count();
}

std::vector<Ranking::GeneAlleles> Ranking::group_by_gene() {
  std::map<std::string_view, GeneAlleles> genes;
  for (const FamilyAllele& one : carried_) {
    const Flaw flaw = one.zygosities[0].flaw;
    bool is_on_panel = false;
    for (const ChangedGene& changed : one.allele->genes) {
      if (question_.panel &&
          !std::ranges::binary_search(question_.panel->genes, gene_key(changed.symbol))) {
        continue;
      }
      is_on_panel = true;
      GeneAlleles& gene = genes[changed.symbol];
      gene.gene = &changed;
      ++gene.rare_alleles;
      if (flaw == Flaw::none || question_.keeps_doubtful) gene.usable.emplace_back(&one, &changed);
    }
    ++(is_on_panel ? counts_.by_flaw[static_cast<size_t>(flaw)] : counts_.off_panel);
  }
  std::vector<GeneAlleles> grouped;
  for (auto& [symbol, gene] : genes) {
    std::ranges::sort(gene.usable, {}, [](const auto& entry) {
      const RareAllele& allele = *entry.first->allele;
      return std::pair(-effect_of(allele, *entry.second), allele.identity);
    });
    if (!gene.usable.empty()) grouped.push_back(std::move(gene));
  }
  return grouped;
}

void Ranking::add_gene(const GeneAlleles& gene) {
  const Family& family = question_.family;
  const GeneJudge judge(ontology_, matcher_, weights_, gene.gene->symbol, gene.rare_alleles);
  for (const auto& [one, changed] : gene.usable) {
    std::optional<Candidate> best_pair;
    bool is_unmasked = false;
    for (size_t index = 0; index < std::min(gene.usable.size(), most_partners); ++index) {
      const FamilyAllele* other = gene.usable[index].first;
      auto segregation = other == one ? std::nullopt : segregate(*one, *other, family);
      if (!segregation) continue;
      is_unmasked |= one->is_unmasked_by(*other);
      Candidate pair{
          .gene = changed, .alleles = {one, other}, .segregation = std::move(*segregation)};
      std::ranges::sort(pair.alleles, {}, [](const FamilyAllele* each) {
        return std::pair(each->allele->start, each->allele->identity);
      });
      judge.judge(pair);
      if (!best_pair || pair.score > best_pair->score) best_pair = std::move(pair);
    }
    if (best_pair) candidates_.push_back(std::move(*best_pair));
    auto segregation = is_unmasked ? std::nullopt : segregate(*one, family);
    if (!segregation) continue;
    Candidate single{.gene = changed, .alleles = {one}, .segregation = std::move(*segregation)};
    judge.judge(single);
    if (is_plausible(single)) candidates_.push_back(std::move(single));
  }
}

void Ranking::order() {
  std::ranges::sort(candidates_, {}, order_key);
  // A deletion of many genes stands once, under its best. An allele of a pair is no
  // mere carrier.
  std::set<std::vector<const FamilyAllele*>> listed;
  std::set<const FamilyAllele*> paired;
  std::map<std::string_view, uint32_t> ranks;
  std::vector<Candidate> kept;
  for (Candidate& candidate : candidates_) {
    if (candidate.segregation.mode == Mode::carrier && paired.contains(candidate.alleles[0]))
      continue;
    if (!listed.insert(candidate.alleles).second) continue;
    if (candidate.alleles.size() > 1)
      paired.insert(candidate.alleles.begin(), candidate.alleles.end());
    candidate.rank = ranks.emplace(candidate.gene->symbol, ranks.size() + 1).first->second;
    kept.push_back(std::move(candidate));
  }
  std::ranges::stable_sort(kept, {}, &Candidate::rank);
  candidates_ = std::move(kept);
}

void Ranking::count() {
  counts_.carried = carried_.size();
  std::vector<uint32_t> modes(carried_.size());
  for (const Candidate& candidate : candidates_) {
    const auto mode = static_cast<size_t>(candidate.segregation.mode);
    for (const FamilyAllele* one : candidate.alleles) {
      uint32_t& seen = modes[static_cast<size_t>(one - carried_.data())];
      counts_.ranked += seen == 0 ? 1 : 0;
      counts_.by_mode[mode] += (seen >> mode & 1) == 0 ? 1 : 0;
      seen |= 1U << mode;
    }
  }
}

}  // namespace varfed::rank
