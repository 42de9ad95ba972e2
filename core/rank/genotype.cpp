#include "rank/genotype.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/vcf_record.hpp"

namespace varfed::rank {
namespace {

constexpr float least_depth = 10;
constexpr float least_quality = 20;
constexpr float least_balance = 0.2F;
constexpr float most_balance = 0.8F;
/// More reads than this in someone said to lack an allele suggest that they have it.
constexpr float stray_balance = 0.02F;
constexpr float least_heteroplasmy = 0.03F;
constexpr float homoplasmy = 0.95F;

float number_in(std::string_view value) {
  return static_cast<float>(std::clamp(parse_number(value).value_or(-1), -1.0, 1e9));
}

void read_copies(std::string_view alleles, uint32_t alt_index, Genotype& genotype) {
  const bool is_phased = alleles.find('/') == std::string_view::npos;
  // Since VCF 4.4, the first allele may have a separator before it.
  if (alleles.starts_with('|') || alleles.starts_with('/')) alleles.remove_prefix(1);
  int ploidy = 0, copies = 0, missing = 0, place = 0;
  for (; !alleles.empty(); ++ploidy) {
    const size_t end = std::min(alleles.find_first_of("/|"), alleles.size());
    const auto allele = parse_integer(alleles.substr(0, end));
    missing += allele ? 0 : 1;
    if (allele == alt_index + 1) {
      ++copies;
      place = ploidy;
    }
    alleles.remove_prefix(std::min(end + 1, alleles.size()));
  }
  if (copies > 0) genotype.copies = copies == ploidy ? Copies::all : Copies::one;
  if (copies == 0 && ploidy > 0 && missing == 0) genotype.copies = Copies::none;
  if (is_phased && ploidy == 2 && copies == 1) genotype.haplotype = static_cast<int8_t>(place);
}

void read_depths(std::string_view depths, uint32_t alt_index, Genotype& genotype) {
  const float own = number_in(io::list_item(depths, alt_index + 1));
  if (own < 0) return;
  float total = 0;
  while (!depths.empty()) total += std::max(0.0F, number_in(take_until(depths, ',')));
  if (total > 0) genotype.balance = own / total;
  if (genotype.depth < 0) genotype.depth = total;
}

Copies copies_by_number(const Genotype& genotype, AlleleKind kind, float normal) {
  const float change = std::round(genotype.copy_number) - normal;
  if (kind == AlleleKind::deletion ? change >= 0 : change <= 0) return Copies::none;
  if (kind == AlleleKind::deletion) return change == -normal ? Copies::all : Copies::one;
  return normal == 1 || genotype.copies == Copies::all ? Copies::all : Copies::one;
}

Flaw flaw_of(const Genotype& genotype, const Zygosity& zygosity, AlleleKind kind, Linkage linkage) {
  const auto is_below = [](float value, float least) { return value >= 0 && value < least; };
  // One chromosome gives half the reads.
  const float share = zygosity.is_haploid ? 0.5F : 1;
  if (genotype.is_filtered) return Flaw::filter;
  if (kind == AlleleKind::small && is_below(genotype.depth, least_depth * share))
    return Flaw::depth;
  if (is_below(genotype.quality, least_quality * share)) return Flaw::quality;
  if (kind != AlleleKind::small || genotype.balance < 0) return Flaw::none;
  bool fits = genotype.balance >= least_balance && genotype.balance <= most_balance;
  if (zygosity.copies == Copies::all) fits = genotype.balance >= most_balance;
  if (linkage == Linkage::mitochondrial) fits = genotype.balance >= least_heteroplasmy;
  if (zygosity.copies == Copies::none) fits = genotype.balance < stray_balance;
  return fits ? Flaw::none : Flaw::balance;
}

}  // namespace

Linkage linkage_of(std::string_view build, std::string_view contig, int64_t position) {
  if (contig == "MT") return Linkage::mitochondrial;
  if (contig != "X" && contig != "Y") return Linkage::autosomal;
  // Where the first pseudoautosomal region ends and the second starts, on X and on Y. For an
  // unknown build, these are the parts that are pseudoautosomal in both.
  const bool is_x = contig == "X";
  const int64_t first_end = build == "GRCh38" ? 2'781'479 : is_x ? 2'699'520 : 2'649'520;
  const int64_t second_start = is_x ? (build == "GRCh37" ? 154'931'043 : 155'701'382)
                                    : (build == "GRCh38" ? 56'887'902 : 59'034'049);
  if (position < first_end || position >= second_start) return Linkage::autosomal;
  return is_x ? Linkage::x : Linkage::y;
}

Genotype read_genotype(std::string_view format, std::string_view values, uint32_t alt_index) {
  Genotype genotype{.is_listed = true};
  std::string_view depths, fractions, alt_reads, physical_phase;
  while (!format.empty() && !values.empty()) {
    const std::string_view key = take_until(format, ':');
    const std::string_view value = take_until(values, ':');
    if (value.empty() || value == ".") continue;
    if (key == "GT") read_copies(value, alt_index, genotype);
    // A gVCF's block gives its lowest depth beside its usual one.
    if (key == "MIN_DP" || (key == "DP" && genotype.depth < 0)) genotype.depth = number_in(value);
    if (key == "GQ") genotype.quality = number_in(value);
    if (key == "CN") genotype.copy_number = number_in(value);
    if (key == "FT") genotype.is_filtered = value != "PASS";
    if (key == "AD") depths = value;
    if (key == "AF" || key == "VAF" || key == "VF") fractions = value;
    if (key == "AO") alt_reads = value;
    if (key == "PGT") physical_phase = value;
    // GATK names a set by its first position and alleles in PID, and by the position in PS.
    if (key == "PS" || key == "PID") {
      genotype.phase_set = static_cast<uint32_t>(hash_text(value.substr(0, value.find('_')), 0));
    }
  }
  read_depths(depths, alt_index, genotype);
  if (genotype.balance < 0) genotype.balance = number_in(io::list_item(fractions, alt_index));
  const float reads = number_in(io::list_item(alt_reads, alt_index));
  if (genotype.balance < 0 && reads >= 0 && genotype.depth > 0) {
    genotype.balance = reads / genotype.depth;
  }
  if (genotype.balance > 1) genotype.balance = -1;
  if (genotype.copies == Copies::one && genotype.haplotype < 0 && alt_index == 0 &&
      (physical_phase == "0|1" || physical_phase == "1|0")) {
    genotype.haplotype = physical_phase == "0|1" ? 1 : 0;
  }
  return genotype;
}

std::string_view describe(Flaw flaw) {
  constexpr std::string_view phrases[flaw_count] = {"", "a failed filter", "low depth",
                                                    "low genotype quality", "allele balance"};
  return phrases[static_cast<size_t>(flaw)];
}

Zygosity judge(const Genotype& genotype, AlleleKind kind, Linkage linkage, Sex sex) {
  const bool is_haploid = linkage == Linkage::y || (linkage == Linkage::x && sex == Sex::male);
  Zygosity zygosity{.copies = genotype.copies, .is_haploid = is_haploid};
  if (linkage == Linkage::y && sex == Sex::female) return {.copies = Copies::none};
  if (linkage == Linkage::mitochondrial) {
    if (zygosity.carries() && genotype.balance >= 0) {
      zygosity.copies = genotype.balance >= homoplasmy ? Copies::all : Copies::one;
    }
  } else if (kind != AlleleKind::small && genotype.copy_number >= 0) {
    zygosity.copies = copies_by_number(genotype, kind, is_haploid ? 1 : 2);
  } else if (is_haploid && zygosity.carries() &&
             (kind != AlleleKind::small || genotype.balance > most_balance)) {
    // Some callers write a man's one X as 0/1, though all the reads have the allele.
    zygosity.copies = Copies::all;
  }
  if (zygosity.copies != Copies::unknown)
    zygosity.flaw = flaw_of(genotype, zygosity, kind, linkage);
  return zygosity;
}

std::string describe(const Genotype& genotype, const Zygosity& zygosity, Linkage linkage) {
  if (zygosity.copies == Copies::unknown) return "unknown";
  if (zygosity.copies == Copies::none) return genotype.is_listed ? "absent" : "not listed";
  if (linkage != Linkage::mitochondrial) {
    if (zygosity.copies == Copies::one) return "heterozygous";
    return zygosity.is_haploid ? "hemizygous" : "homozygous";
  }
  if (zygosity.copies == Copies::all) return "homoplasmic";
  if (genotype.balance < 0) return "heteroplasmic";
  return text("heteroplasmic ({}%)", std::lround(100 * genotype.balance));
}

}  // namespace varfed::rank
