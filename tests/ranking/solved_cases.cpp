// Plants published cases in healthy people's exomes, and measures where the right gene ranks.
// research/ranking.md has the method. `./dev ranking` builds the packs and runs this.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <set>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "fit.hpp"
#include "io/file.hpp"
#include "io/gzip.hpp"
#include "io/variant_reader.hpp"
#include "model/bundled.hpp"
#include "rank/ranking.hpp"
#include "rank/variant_filter.hpp"

namespace varfed::solved {
namespace {

constexpr size_t most_cases_a_gene = 5;
constexpr std::string_view exome_names[] = {"NA12878", "NA19240", "HG01112"};

struct Case {
  std::string name, gene, disease, records;
  bool is_cited = false;
  rank::Sex sex = rank::Sex::unknown;
  rank::Phenotype phenotype;
  rank::RareVariants planted;
};

/// Every file's one sample is called "patient".
rank::RareVariants rare_variants(io::Source& source, const pack::Pack& pack,
                                 const model::Model& model) {
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  score::ScoreJob job{{source.name(), reader.header(), &pack}, &model};
  job.input.header.samples = {"patient"};
  score::Scorer scorer(job);
  rank::VariantFilter filter(job, {});
  rank::RareVariants variants;
  for (io::Chunk chunk; reader.next_chunk(chunk);)
    variants.add(0, filter.filter(scorer.score(chunk)));
  return variants;
}

std::vector<rank::TermId> terms_of(std::string_view ids, const rank::Ontology& ontology) {
  std::vector<rank::TermId> terms;
  for (const std::string_view id : split(ids, ',')) {
    if (const auto term = ontology.find(id)) terms.push_back(*term);
  }
  return terms;
}

/// In an order of their own, since those of one family follow each other in the file.
std::vector<Case> read_cases(const std::string& path, const rank::Ontology& ontology) {
  io::FileSource source(path);
  io::LineReader lines(source);
  io::TableReader table(lines);
  const auto cell = [&](std::string_view name) { return table.cell(table.require({name})); };
  std::map<uint64_t, Case> cases;
  std::vector<std::string> notes;
  while (table.next()) {
    Case& one = cases[hash_text(cell("case"))];
    one.name = cell("case");
    one.gene = cell("gene");
    one.disease = cell("disease");
    one.is_cited = cell("cited_by_hpo") == "1";
    one.sex = rank::parse_sex(cell("sex")).value_or(rank::Sex::unknown);
    one.phenotype = {terms_of(cell("hpo_observed"), ontology),
                     terms_of(cell("hpo_excluded"), ontology)};
    rank::settle_terms(one.phenotype, ontology, notes);
    one.records += text("{}\t{}\t.\t{}\t{}\t999\tPASS\t.\tGT:DP:GQ:AD\t{}\n", cell("chrom"),
                        cell("pos"), cell("ref"), cell("alt"),
                        cell("zygosity") == "heterozygous" ? "0/1:34:50:17,17" : "1/1:34:50:0,34");
  }
  std::vector<Case> ordered;
  for (auto& [hash, one] : cases) ordered.push_back(std::move(one));
  return ordered;
}

/// The cases whose alleles lie in real sequence and whose gene HPO knows, and the three exomes.
class Trial {
 public:
  Trial(const std::string& data, const std::string& pack_path, const rank::Ontology& ontology,
        bool cited) {
    const pack::Pack pack = pack::open_pack(pack_path);
    const model::Model model = model::bundled_model();
    for (const std::string_view name : exome_names) {
      io::FileSource source(text("{}/exome/{}.exome.vcf.gz", data, name));
      exomes_.push_back(rare_variants(source, pack, model));
      // Each case copies the exome, so what its ranking does not read is dropped.
      exomes_.back().samples[0].markers.clear();
      for (rank::RareAllele& allele : exomes_.back().alleles) {
        if (!allele.is_reported_pathogenic()) allele.cells.clear();
      }
    }
    std::map<std::string, size_t> by_gene;
    for (Case& one : read_cases(data + "/phenotype/solved_cases.grch38.tsv.gz", ontology)) {
      if (one.is_cited != cited || ontology.diseases_of(one.gene).empty()) continue;
      if (by_gene[one.gene] == most_cases_a_gene || !lies_in_sequence(one, pack)) continue;
      io::MemorySource source(
          one.name, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tP\n" + one.records);
      one.planted = rare_variants(source, pack, model);
      ++by_gene[one.gene];
      cases.push_back(std::move(one));
    }
  }

  /// Calls `use` with each case's ranking in each exome.
  template <class Use>
  void rank_all(const rank::Ontology& ontology, const rank::Weights& weights,
                const Use& use) const {
    for (const rank::RareVariants& exome : exomes_) {
      for (const Case& one : cases) {
        rank::RareVariants variants = exome;
        variants.add(1, one.planted);
        variants.finish();
        const rank::Family family{{.sample = "patient", .sex = one.sex}};
        use(one, rank::Ranking(variants, ontology, {family, one.phenotype}, weights));
      }
    }
  }

  std::vector<Case> cases;

 private:
  static bool lies_in_sequence(const Case& one, const pack::Pack& pack) {
    pack::PackCursor genome(pack);
    for (std::string_view rest = one.records; !rest.empty();) {
      const auto cells = split(take_until(rest, '\n'), '\t');
      const auto contig = genome.find_contig(cells[0]);
      std::string bases(cells[3].size(), 'N');
      if (contig) genome.read_bases(*contig, *parse_integer(cells[1]) - 1, bases);
      if (bases != cells[3]) return false;
    }
    return true;
  }

  std::vector<rank::RareVariants> exomes_;
};

/// The right gene counts only through a planted allele. A case that is filtered out is a miss.
bool is_cause(const Case& one, const rank::Candidate& candidate) {
  return candidate.gene->symbol == one.gene &&
         std::ranges::any_of(candidate.alleles, [&](const rank::FamilyAllele* allele) {
           return std::ranges::count(one.planted.alleles, allele->allele->identity,
                                     &rank::RareAllele::identity) > 0;
         });
}

void measure(std::string_view title, const Trial& trial, const rank::Ontology& ontology,
             const rank::Weights& weights = {}) {
  double runs = 0, first = 0, top_three = 0, top_ten = 0, listed = 0;
  trial.rank_all(ontology, weights, [&](const Case& one, const rank::Ranking& ranking) {
    ++runs;
    const auto& candidates = ranking.candidates();
    const auto found =
        std::ranges::find_if(candidates, [&](auto& each) { return is_cause(one, each); });
    if (found == candidates.end()) return;
    ++listed;
    first += found->rank == 1 ? 1 : 0;
    top_three += found->rank <= 3 ? 1 : 0;
    top_ten += found->rank <= 10 ? 1 : 0;
  });
  std::cout << text("| {} | {} | {:.1f}% | {:.1f}% | {:.1f}% | {:.1f}% |", title,
                    trial.cases.size(), 100 * first / runs, 100 * top_three / runs,
                    100 * top_ten / runs, 100 * listed / runs)
            << '\n';
}

/// Drops half of the terms, rounding down, and adds two that other patients have and whose
/// lineage this one lacks.
void blur(Trial& trial, const rank::Ontology& ontology) {
  std::vector<rank::TermId> others;
  for (const Case& one : trial.cases) {
    others.insert(others.end(), one.phenotype.observed.begin(), one.phenotype.observed.end());
  }
  std::vector<std::string> notes;
  for (Case& one : trial.cases) {
    Random random(hash_text(one.name));
    std::set<rank::TermId> right;
    for (const rank::TermId term : one.phenotype.observed) {
      for (const rank::TermId broader : ontology.lineage(term)) right.insert(broader);
    }
    for (auto* terms : {&one.phenotype.observed, &one.phenotype.excluded}) {
      random.shuffle(*terms);
      terms->resize(terms->size() - terms->size() / 2);
    }
    for (int added = 0; added < 2;) {
      const rank::TermId wrong = others[random.below(others.size())];
      if (!right.insert(wrong).second) continue;
      one.phenotype.observed.push_back(wrong);
      ++added;
    }
    rank::settle_terms(one.phenotype, ontology, notes);
  }
}

/// Many published alleles are in ClinVar, from which the bundled missense model learnt.
void drop_trained(Trial& trial, const std::string& data) {
  io::FileSource source(data + "/protein/clinvar_2025_missense.grch38.tsv.gz");
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  std::set<uint64_t> trained;
  while (reader.next()) {
    for (const io::Allele& snv : reader.alleles()) {
      const annotate::Variant variant{pack::canonical_contig(snv.chrom), snv.pos - 1, snv.pos,
                                      snv.ref, snv.alt};
      trained.insert(variant.identity());
    }
  }
  std::erase_if(trial.cases, [&](const Case& one) {
    return std::ranges::any_of(
        one.planted.alleles, [&](const auto& allele) { return trained.contains(allele.identity); });
  });
}

rank::Ontology load(std::string_view compiled) {
  io::MemorySource source("the ontology", std::string(compiled));
  return rank::load_ontology(source);
}

void report(const std::string& data, const std::string& pack,
            const std::string& pack_with_clinvar) {
  const rank::Ontology ontology = load(rank::bundled_ontology());
  std::cout << "| Cases that HPO does not cite | Cases | First | Top three | Top ten | Listed |\n"
               "|---|---|---|---|---|---|\n";
  Trial trial(data, pack, ontology, false);
  measure("As published, without ClinVar", trial, ontology);
  measure("With ClinVar", Trial(data, pack_with_clinvar, ontology, false), ontology);
  Trial unseen = trial;
  drop_trained(unseen, data);
  measure("Without ClinVar, and no allele that the missense model was trained on", unseen,
          ontology);
  blur(trial, ontology);
  measure("Half of the terms dropped and two wrong ones added", trial, ontology);
  for (Case& one : trial.cases) one.phenotype = {};
  measure("No phenotype", trial, ontology);
}

/// HPO's annotations were made from the cited cases, which they therefore fit too well. So the
/// weights are fitted with an ontology that lacks what those papers gave it.
rank::Ontology without_cited_papers(const std::string& data, const std::string& release) {
  std::set<std::string, std::less<>> papers;
  for (const Case& one :
       read_cases(data + "/phenotype/solved_cases.grch38.tsv.gz", load(rank::bundled_ontology()))) {
    if (one.is_cited) papers.insert(text("PMID:{}", split(one.name, '_').at(1)));
  }
  io::FileSource terms(release + "/hp.obo"), genes(release + "/genes_to_phenotype.txt");
  io::FileSource all(release + "/phenotype.hpoa");
  io::LineReader lines(all);
  std::string kept;
  for (std::string_view line; lines.next(line);) {
    const auto cells = split(line, '\t');
    const bool is_sign = cells.size() > 10 && cells[10] == "P";
    const auto is_cited = [&](std::string_view paper) { return papers.contains(paper); };
    if (!is_sign || !std::ranges::all_of(split(cells[4], ';'), is_cited)) (kept += line) += '\n';
  }
  io::MemorySource annotations("phenotype.hpoa", std::move(kept));
  return load(as_text(rank::compile_ontology(terms, annotations, genes)));
}

void fit(const std::string& data, const std::string& pack, const std::string& release) {
  const rank::Ontology ontology = without_cited_papers(data, release);
  Trial trial(data, pack, ontology, true);
  // A disease that was described from those papers alone is now a blank.
  std::erase_if(trial.cases, [&](const Case& one) {
    return std::ranges::none_of(ontology.diseases_of(one.gene), [&](uint32_t disease) {
      return ontology.diseases[disease].signs.size() >= 5;
    });
  });
  rank::Weights weights;
  // Which disease and alleles stand for a gene depends on the weights, so fit and rank in turn.
  for (int round = 0; round < 2; ++round) {
    std::vector<Contest> contests;
    trial.rank_all(ontology, weights, [&](const Case& one, const rank::Ranking& ranking) {
      Contest contest;
      uint32_t last_rank = 0;
      for (const rank::Candidate& candidate : ranking.candidates()) {
        if (is_cause(one, candidate) && !contest.cause) contest.cause = candidate.factors;
        if (candidate.rank != last_rank && candidate.gene->symbol != one.gene) {
          contest.rivals.push_back(candidate.factors);
        }
        last_rank = candidate.rank;
      }
      if (contest.cause) contests.push_back(std::move(contest));
    });
    const double loss = fit_weights(contests, weights.factors);
    std::cout << text("loss {:.4f}, weights", loss);
    for (const float weight : weights.factors) std::cout << text(" {:.2f}F,", weight);
    std::cout << '\n';
  }
  measure("Cited cases, on which the weights are fitted", trial, ontology, weights);
}

}  // namespace
}  // namespace varfed::solved

int main(int count, char** arguments) try {
  const std::vector<std::string> given(arguments + 1, arguments + count);
  if (given.size() == 4 && given[0] == "fit") {
    varfed::solved::fit(given[1], given[2], given[3]);
  } else if (given.size() == 4 && given[0] == "report") {
    varfed::solved::report(given[1], given[2], given[3]);
  } else {
    throw std::runtime_error("usage: solved_cases report DATA PACK PACK | fit DATA PACK HPO");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
