#include "rank/rare_variants.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/error.hpp"

namespace varfed::rank {
namespace {

/// A genome has about 3,000 with a list of common variants, and 40,000 with none.
constexpr size_t most_rare_alleles = 500'000;
constexpr size_t most_samples = 4 * most_people;

/// Callers disagree about a structural variant's ends, even within one family.
bool is_same_event(const AlleleFacts& a, const AlleleFacts& b) {
  const int64_t shared = std::min(a.end, b.end) - std::max(a.start, b.start);
  return 10 * shared >= 7 * std::max(a.end - a.start, b.end - b.start);
}

void fill_unlisted(RareAllele& allele, const RareAllele& same) {
  for (size_t sample = 0; sample < allele.genotypes.size(); ++sample) {
    if (!allele.genotypes[sample].is_listed) allele.genotypes[sample] = same.genotypes[sample];
  }
}

}  // namespace

void RareVariants::add(uint32_t file, RareVariants part) {
  std::vector<size_t> places;
  for (const Sample& sample : part.samples) {
    const auto found = std::ranges::find(samples, sample.name, &Sample::name);
    places.push_back(static_cast<size_t>(found - samples.begin()));
    if (found == samples.end()) samples.push_back({sample.name});
    samples[places.back()].add(sample);
  }
  if (samples.size() > most_samples) throw Error("the limit is {} samples", most_samples);
  rows_.resize(std::max<size_t>(rows_.size(), file + 1));
  for (RareAllele& allele : part.alleles) {
    const std::vector<Genotype> genotypes = std::exchange(allele.genotypes, {});
    const auto [entry, is_new] = by_identity_.emplace(allele.identity, alleles.size());
    allele.file = file;
    allele.row += rows_[file];
    if (is_new) alleles.push_back(std::move(allele));
    std::vector<Genotype>& known = alleles[entry->second].genotypes;
    known.resize(samples.size());
    for (size_t index = 0; index < genotypes.size(); ++index) {
      Genotype& genotype = known[places.at(index)];
      // Where two records give one allele, the one that has the person carry it is kept.
      if (genotype.is_listed && genotypes[index].copies <= genotype.copies) continue;
      genotype = genotypes[index];
      genotype.phase_set += file;
    }
  }
  if (alleles.size() > most_rare_alleles) {
    throw Error("there are over {} rare coding alleles, far more than a family has",
                most_rare_alleles);
  }
  rows_[file] += part.counts.read;
  counts.read += part.counts.read;
  counts.not_analysed += part.counts.not_analysed;
  counts.common += part.counts.common;
  counts.harmless += part.counts.harmless;
}

void RareVariants::finish() {
  for (Sample& sample : samples) {
    sample.trim();
    sample.reference.finish();
  }
  for (RareAllele& allele : alleles) allele.genotypes.resize(samples.size());
  match_structural_variants();
  for (RareAllele& allele : alleles) {
    for (size_t index = 0; index < samples.size(); ++index) {
      const Sample& sample = samples[index];
      Genotype& genotype = allele.genotypes[index];
      if (genotype.is_listed) continue;
      const bool would_list =
          allele.kind == AlleleKind::small ? sample.has_small : sample.has_structural;
      // An insertion has no bases of its own, so those on both sides must be the reference's.
      const int64_t margin = allele.start == allele.end ? 1 : 0;
      genotype.is_listed =
          allele.kind == AlleleKind::small &&
          sample.reference.covers(allele.contig, allele.start - margin, allele.end + margin);
      genotype.copies = would_list || genotype.is_listed ? Copies::none : Copies::unknown;
    }
  }
}

void RareVariants::match_structural_variants() {
  std::vector<RareAllele*> events;
  for (RareAllele& allele : alleles) {
    if (allele.kind != AlleleKind::small) events.push_back(&allele);
  }
  std::ranges::sort(events, {}, [](const RareAllele* event) {
    return std::tuple(event->contig, event->kind, event->start, event->end);
  });
  for (size_t first = 0; first < events.size(); ++first) {
    RareAllele& a = *events[first];
    for (size_t next = first + 1; next < std::min(events.size(), first + 100); ++next) {
      RareAllele& b = *events[next];
      if (b.contig != a.contig || b.kind != a.kind || b.start >= a.end) break;
      if (!is_same_event(a, b)) continue;
      fill_unlisted(a, b);
      fill_unlisted(b, a);
    }
  }
}

std::vector<std::string> RareVariants::sample_names() const {
  std::vector<std::string> names;
  for (const Sample& sample : samples) names.push_back(sample.name);
  return names;
}

Bytes RareVariants::save() const {
  ByteWriter out;
  out.put(counts);
  out.put(static_cast<uint32_t>(samples.size()));
  for (const Sample& sample : samples) {
    out.put_string(sample.name);
    out.put(std::array<uint32_t, 4>{sample.has_small, sample.has_structural, sample.x_single,
                                    sample.x_mixed});
    out.put_array(sample.markers);
    sample.reference.save(out);
  }
  out.put(static_cast<uint32_t>(alleles.size()));
  for (const RareAllele& allele : alleles) {
    out.put<AlleleFacts>(allele);
    out.put(static_cast<uint32_t>(allele.genes.size()));
    for (const ChangedGene& gene : allele.genes) {
      out.put<GeneFacts>(gene);
      out.put_string(gene.symbol);
    }
    out.put(static_cast<uint32_t>(allele.cells.size()));
    for (const std::string& cell : allele.cells) out.put_string(cell);
    out.put_array(allele.genotypes);
  }
  return out.take();
}

RareVariants RareVariants::load(ByteView bytes) {
  ByteReader in(bytes, "a worker's rare variants");
  RareVariants variants;
  variants.counts = in.get<AlleleCounts>();
  for (size_t left = in.get_count(); left > 0; --left) {
    std::string name = in.get_string();
    const auto [has_small, has_structural, single, mixed] = in.get<std::array<uint32_t, 4>>();
    variants.samples.push_back({std::move(name), has_small != 0, has_structural != 0, single, mixed,
                                in.get_array<uint64_t>()});
    variants.samples.back().reference.load(in);
  }
  for (size_t left = in.get_count(); left > 0; --left) {
    RareAllele& allele = variants.alleles.emplace_back(RareAllele{in.get<AlleleFacts>()});
    for (size_t genes = in.get_count(); genes > 0; --genes) {
      allele.genes.push_back({in.get<GeneFacts>(), in.get_string()});
    }
    for (size_t cells = in.get_count(); cells > 0; --cells) allele.cells.push_back(in.get_string());
    allele.genotypes = in.get_array<Genotype>();
  }
  in.expect_end();
  return variants;
}

}  // namespace varfed::rank
