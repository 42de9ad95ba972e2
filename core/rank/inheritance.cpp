#include "rank/inheritance.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"

namespace varfed::rank {
namespace {

// The solved cases have no relatives, so these weights are reasoned and not fitted.
/// An exome has one or two de novo variants among some hundred rare ones, while about half of
/// dominant diagnoses are de novo.
constexpr float de_novo_weight = 4;
/// The same where a parent's genotype is doubtful, or only absent from their own file.
constexpr float likely_de_novo_weight = 2;
/// Something that half of all alleles do by chance.
constexpr float coin_weight = 0.7F;
/// About one dominant diagnosis in ten comes from an unaffected parent.
constexpr float penetrance_weight = -2.3F;
/// A doubtful genotype that would rule the candidate out, or a Mendelian error.
constexpr float doubt_weight = -1.5F;

bool is_parent(const Person& person) {
  return person.role == Role::father || person.role == Role::mother;
}

/// Whether the proband has this locus from that parent.
bool transmits(const Person& person, const FamilyAllele& one) {
  if (!is_parent(person)) return false;
  const Linkage linkage = one.allele->linkage;
  if (linkage == Linkage::y) return person.role == Role::father;
  const bool is_maternal = linkage == Linkage::mitochondrial || one.zygosities[0].is_haploid;
  return !is_maternal || person.role == Role::mother;
}

/// How far it is known that no parent has an allele.
enum class Novelty : uint8_t { no, likely, certain };

Novelty novelty_of(const FamilyAllele& one, const Family& family) {
  const bool is_uniparental =
      one.zygosities[0].is_haploid || one.allele->linkage == Linkage::mitochondrial;
  int lacking = 0;
  bool is_certain = true;
  for (size_t index = 1; index < family.size(); ++index) {
    const Zygosity& zygosity = one.zygosities[index];
    if (transmits(family[index], one) && zygosity.copies == Copies::none) {
      ++lacking;
      is_certain &= zygosity.flaw == Flaw::none && one.genotypes[index].is_listed;
    }
  }
  if (lacking < (is_uniparental ? 1 : 2)) return Novelty::no;
  return is_certain ? Novelty::certain : Novelty::likely;
}

std::string status_title(const Person& person) {
  if (person.status == Status::unknown) return person.title();
  return text("the {} {} ({})", name_of(person.status), name_of(person.role), person.sample);
}

/// Weighs a genotype that the mode forbids. False if it is trusted, and so rules the mode out.
bool tolerate(bool is_trusted, const Person& person, std::string_view finding, Segregation& found) {
  if (is_trusted) return false;
  found.weight += doubt_weight;
  found.against.push_back(text("{} {}, by a doubtful genotype", status_title(person), finding));
  return true;
}

void add_sharing(const Person& person, std::string_view what, Segregation& found) {
  found.weight += coin_weight;
  found.supporting.push_back(text("{} {}", status_title(person), what));
}

/// False if an affected relative surely lacks the allele.
bool weigh_affected(const FamilyAllele& one, const Family& family, bool needs_all,
                    Segregation& found) {
  for (size_t index = 1; index < family.size(); ++index) {
    const Person& person = family[index];
    const Zygosity& zygosity = one.zygosities[index];
    if (person.status != Status::affected || zygosity.copies == Copies::unknown) continue;
    // A woman may be affected by one copy of what her son has alone.
    const bool needs_more = needs_all && one.allele->linkage == Linkage::autosomal;
    if (needs_more ? zygosity.copies == Copies::all : zygosity.carries()) {
      add_sharing(person, "has it too", found);
    } else if (!tolerate(zygosity.flaw == Flaw::none, person, "lacks it", found)) {
      return false;
    }
  }
  return true;
}

void add_novelty(Novelty novelty, const FamilyAllele& one, const Family& family,
                 Segregation& found) {
  std::vector<std::string> parents;
  bool is_doubtful = false;
  for (size_t index = 1; index < family.size(); ++index) {
    if (!transmits(family[index], one)) continue;
    parents.push_back(family[index].title());
    const Genotype& genotype = one.genotypes[index];
    const Flaw flaw = one.zygosities[index].flaw;
    is_doubtful |= flaw != Flaw::none;
    if (!genotype.is_listed) {
      found.against.push_back(text("the file of {} does not show whether the locus was covered",
                                   family[index].title()));
    } else if (flaw == Flaw::balance) {
      found.against.push_back(text("{} has it in {:.0f}% of reads, and may be a mosaic",
                                   family[index].title(), 100 * genotype.balance));
    } else if (flaw != Flaw::none) {
      found.against.push_back(
          text("the genotype of {} is doubtful, for {}", family[index].title(), describe(flaw)));
    }
  }
  found.supporting.push_back(text("not seen in {}", join(parents, " or ")));
  found.is_certainly_new = novelty == Novelty::certain;
  found.weight += found.is_certainly_new ? de_novo_weight : likely_de_novo_weight;
  if (!is_doubtful && found.mode != Mode::mitochondrial) found.mode = Mode::de_novo;
}

std::optional<Segregation> heterozygous(const FamilyAllele& one, const Family& family) {
  Segregation found;
  found.mode = one.allele->linkage == Linkage::x ? Mode::x_linked_dominant : Mode::dominant;
  if (!weigh_affected(one, family, false, found)) return std::nullopt;
  bool is_in_unaffected = false;
  for (size_t index = 1; index < family.size(); ++index) {
    const Person& person = family[index];
    const Zygosity& zygosity = one.zygosities[index];
    if (person.status == Status::affected || !zygosity.carries()) continue;
    if (person.status == Status::unknown) {
      found.supporting.push_back(text("{} has it too", person.title()));
      continue;
    }
    found.against.push_back(text("{} has it too", status_title(person)));
    if (!is_in_unaffected) found.weight += penetrance_weight;
    is_in_unaffected = true;
    found.mode = Mode::incomplete_penetrance;
  }
  const Novelty novelty = novelty_of(one, family);
  if (novelty != Novelty::no && !is_in_unaffected) add_novelty(novelty, one, family, found);
  if (one.zygosities[0].is_haploid) {
    found.weight += doubt_weight;
    found.against.emplace_back("heterozygous on a man's one copy: a mosaic, or an artefact");
  }
  return found;
}

std::optional<Segregation> homozygous(const FamilyAllele& one, const Family& family) {
  const Linkage linkage = one.allele->linkage;
  Segregation found;
  found.mode = linkage == Linkage::autosomal ? Mode::homozygous
               : linkage == Linkage::x       ? Mode::x_linked_recessive
                                             : Mode::y_linked;
  if (!weigh_affected(one, family, true, found)) return std::nullopt;
  const bool is_haploid = one.zygosities[0].is_haploid;
  for (size_t index = 1; index < family.size(); ++index) {
    const Person& person = family[index];
    const Zygosity& zygosity = one.zygosities[index];
    if (person.status == Status::unaffected && zygosity.copies == Copies::all) {
      if (!tolerate(zygosity.flaw == Flaw::none, person, "has no other copy either", found)) {
        return std::nullopt;
      }
    } else if (transmits(person, one) && zygosity.copies == Copies::one) {
      add_sharing(person, "is a carrier", found);
    } else if (transmits(person, one) && zygosity.trusted() == Copies::none && !is_haploid) {
      found.weight += doubt_weight;
      found.against.push_back(
          text("{} is no carrier: consider a deletion, uniparental disomy or an artefact",
               person.title()));
    }
  }
  const Novelty novelty = is_haploid ? novelty_of(one, family) : Novelty::no;
  if (novelty != Novelty::no) add_novelty(novelty, one, family, found);
  return found;
}

/// The share of mutant mitochondria differs between relatives, so none of them rules an allele out.
Segregation mitochondrial(const FamilyAllele& one, const Family& family) {
  Segregation found;
  found.mode = Mode::mitochondrial;
  const auto level = [&](size_t index) {
    const float balance = one.genotypes[index].balance;
    return balance >= 0 ? balance : one.zygosities[index].copies == Copies::all ? 1 : 0.5F;
  };
  for (size_t index = 1; index < family.size(); ++index) {
    const Person& person = family[index];
    const Zygosity& zygosity = one.zygosities[index];
    if ((person.role != Role::mother && person.role != Role::sibling) || !zygosity.carries())
      continue;
    const std::string state =
        "is " + describe(one.genotypes[index], zygosity, Linkage::mitochondrial);
    if (person.status == Status::unaffected && level(index) > level(0) - 0.1F) {
      found.weight -= coin_weight;
      found.against.push_back(text("{} {}", status_title(person), state));
    } else {
      add_sharing(person, state, found);
    }
  }
  const Novelty novelty = novelty_of(one, family);
  if (novelty != Novelty::no) add_novelty(novelty, one, family, found);
  if (level(0) < 0.1F) {
    found.weight += doubt_weight;
    found.against.emplace_back("under 10% of reads have it, though other tissues may have more");
  }
  return found;
}

/// False if a relative surely shows that the pair is not the cause, or is on one chromosome.
bool weigh_relatives(const FamilyAllele& one, const FamilyAllele& other, const Family& family,
                     Segregation& found) {
  for (size_t index = 1; index < family.size(); ++index) {
    const Person& person = family[index];
    const Zygosity a = one.zygosities[index], b = other.zygosities[index];
    const auto surely = [](Zygosity z, Copies copies) { return z.trusted() == copies; };
    const bool has_both = a.carries() && b.carries();
    bool stands = true;
    if (person.status == Status::affected) {
      if (has_both) add_sharing(person, "has both too", found);
      if (a.copies == Copies::none || b.copies == Copies::none) {
        stands = tolerate(surely(a, Copies::none) || surely(b, Copies::none), person, "lacks one",
                          found);
      }
    } else if (person.status == Status::unaffected &&
               (a.copies == Copies::all || b.copies == Copies::all)) {
      stands = tolerate(surely(a, Copies::all) || surely(b, Copies::all), person,
                        "has no normal copy", found);
    } else if (has_both && (person.status == Status::unaffected || is_parent(person))) {
      stands = tolerate(a.flaw == Flaw::none && b.flaw == Flaw::none, person, "has both", found);
    }
    if (!stands) return false;
  }
  return true;
}

/// False if the parents surely show that both alleles came from one of them.
bool phase_by_parents(const FamilyAllele& one, const FamilyAllele& other, const Family& family,
                      Segregation& found) {
  if (novelty_of(one, family) != Novelty::no || novelty_of(other, family) != Novelty::no) {
    found.supporting.emplace_back("an allele of the pair is in neither parent");
    return true;
  }
  std::vector<std::string> givers;
  for (size_t index = 1; index < family.size(); ++index) {
    if (!is_parent(family[index])) continue;
    const Zygosity a = one.zygosities[index], b = other.zygosities[index];
    if (a.copies == Copies::none && b.copies == Copies::none &&
        !tolerate(a.flaw == Flaw::none && b.flaw == Flaw::none, family[index], "has neither",
                  found)) {
      return false;
    }
    if ((a.carries() && b.trusted() == Copies::none) ||
        (b.carries() && a.trusted() == Copies::none)) {
      givers.push_back(family[index].title());
    }
  }
  if (givers.empty()) return true;
  found.is_in_trans = true;
  found.supporting.push_back(givers.size() == 2
                                 ? "in trans: each parent has one of the two"
                                 : text("in trans: {} has one of the two", givers[0]));
  return true;
}

}  // namespace

std::string_view name_of(Mode mode) {
  constexpr std::string_view names[mode_count] = {
      "de_novo",           "homozygous", "compound_heterozygous", "x_linked_recessive",
      "x_linked_dominant", "dominant",   "incomplete_penetrance", "carrier",
      "mitochondrial",     "y_linked"};
  return names[static_cast<size_t>(mode)];
}

FamilyAllele::FamilyAllele(const RareAllele& rare, const Family& family,
                           const std::vector<size_t>& samples)
    : allele(&rare) {
  for (size_t index = 0; index < family.size(); ++index) {
    genotypes.push_back(rare.genotypes[samples[index]]);
    zygosities.push_back(judge(genotypes.back(), rare.kind, rare.linkage, family[index].sex));
  }
}

bool FamilyAllele::is_unmasked_by(const FamilyAllele& deletion) const {
  const RareAllele& lost = *deletion.allele;
  return allele->kind == AlleleKind::small && lost.kind == AlleleKind::deletion &&
         deletion.zygosities[0].copies == Copies::one && allele->contig == lost.contig &&
         allele->start >= lost.start && allele->end <= lost.end;
}

std::optional<Segregation> segregate(const FamilyAllele& one, const Family& family) {
  if (one.allele->linkage == Linkage::mitochondrial) return mitochondrial(one, family);
  return one.zygosities[0].copies == Copies::all ? homozygous(one, family)
                                                 : heterozygous(one, family);
}

std::optional<Segregation> segregate(const FamilyAllele& one, const FamilyAllele& other,
                                     const Family& family) {
  if (one.allele->linkage == Linkage::mitochondrial || one.zygosities[0].is_haploid) {
    return std::nullopt;
  }
  Segregation found;
  found.mode = Mode::compound_heterozygous;
  const Genotype &a = one.genotypes[0], &b = other.genotypes[0];
  if (one.is_unmasked_by(other) || other.is_unmasked_by(one)) {
    found.is_in_trans = true;
    found.supporting.emplace_back("in trans: the deletion removes the other copy of the locus");
  } else if (one.zygosities[0].copies != Copies::one || other.zygosities[0].copies != Copies::one) {
    return std::nullopt;
  } else if (a.haplotype >= 0 && b.haplotype >= 0 && a.phase_set == b.phase_set) {
    if (a.haplotype == b.haplotype) return std::nullopt;
    found.is_in_trans = true;
    found.supporting.emplace_back("in trans, by the file's phase");
  }
  if (!weigh_relatives(one, other, family, found)) return std::nullopt;
  if (!found.is_in_trans && !phase_by_parents(one, other, family, found)) return std::nullopt;
  if (found.is_in_trans) {
    found.weight += 2 * coin_weight;
  } else {
    found.against.emplace_back("it is not known whether the two are in trans");
  }
  return found;
}

}  // namespace varfed::rank
