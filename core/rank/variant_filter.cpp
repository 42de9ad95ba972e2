#include "rank/variant_filter.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/copy_number.hpp"
#include "io/span.hpp"
#include "score/columns.hpp"
#include "score/lab_classes.hpp"

namespace varfed::rank {
namespace {

namespace term = annotate::term;

bool may_harm(annotate::Terms terms) {
  return annotate::impact_of(terms) >= annotate::Impact::moderate ||
         (terms & (term::splice_region | term::splice_donor_5th_base)) != 0;
}

/// The RNA genes that cause disease are short, unlike the many long ones that are not known to.
bool is_in_short_rna(const annotate::Effect& effect) {
  return (effect.terms & (term::non_coding_exon | term::mature_mirna)) != 0 &&
         effect.model != nullptr && effect.model->end - effect.model->start < 1600 &&
         effect.model->biotype.find("pseudogene") == std::string_view::npos;
}

bool is_reported_pathogenic(const score::Result& result) {
  return pack::is_pathogenic(result.known.clinvar.significance) || result.lab.acmg_class >= 4;
}

bool is_common(const score::Result& result) {
  const auto frequency = static_cast<float>(result.known.frequency.value_or(0));
  // ClinVar has old, unreviewed claims about alleles that most people have.
  const bool is_exempt = is_reported_pathogenic(result) &&
                         (frequency < stand_alone_frequency || result.known.clinvar.is_reviewed() ||
                          result.lab.acmg_class >= 4);
  return frequency > recessive_frequency && !is_exempt;
}

std::vector<ChangedGene> genes_named(std::string_view symbols) {
  std::vector<ChangedGene> genes;
  while (!symbols.empty()) genes.push_back({{}, std::string(take_until(symbols, '&'))});
  return genes;
}

bool has_failed(const io::VcfRecord& record) {
  return !record.filter.empty() && record.filter != "." && record.filter != "PASS";
}

}  // namespace

VariantFilter::VariantFilter(const score::ScoreJob& job, const std::vector<std::string>& wanted)
    : input_(job.input),
      stream_(job.input),
      build_(input_.pack != nullptr ? input_.pack->build() : annotate::build_of(input_.header)) {
  if (input_.pack != nullptr) genome_.emplace(*input_.pack);
  std::vector<std::string> samples = input_.header.samples;
  if (samples.empty()) samples.emplace_back(wanted.empty() ? unnamed_sample : wanted[0]);
  for (size_t column = 0; column < samples.size() && names_.size() < most_people; ++column) {
    if (!wanted.empty() && std::ranges::count(wanted, samples[column]) == 0) continue;
    names_.push_back(samples[column]);
    columns_.push_back(column);
  }
}

RareVariants VariantFilter::filter(const score::ScoredChunk& chunk) {
  RareVariants kept;
  kept.counts.read = chunk.alleles.size();
  bool has_small = false, has_structural = false;
  for (const std::string& name : names_) kept.samples.push_back({name});
  for (size_t index = 0; index < chunk.alleles.size(); ++index) {
    const io::Allele& allele = chunk.alleles[index];
    const score::Result& result = chunk.results[index];
    const bool is_spelt = allele.form == io::Allele::Form::bases;
    has_small |= is_spelt;
    has_structural |= allele.span_end > allele.span_start;
    if (is_spelt && allele.ref.size() == 1 && allele.alt.size() == 1) {
      add_marker(chunk.records[result.record], allele, kept);
    }
    const bool is_annotated =
        result.problem == annotate::Problem::none || result.problem == annotate::Problem::no_model;
    // Whether a number of copies is a loss or a gain depends on whose it is.
    const bool is_either = allele.alt == "<CNV>" && allele.span_end > allele.span_start &&
                           chunk.records[result.record].format.find("CN") != std::string_view::npos;
    const bool is_loss = is_either || allele.form == io::Allele::Form::span ||
                         (is_annotated && result.variant.is_large_deletion());
    const bool is_gain = is_either || allele.note == io::duplication_note;
    if (is_common(result)) {
      ++kept.counts.common;
    } else if (is_loss || is_gain) {
      const bool has_loss = is_loss && add_structural(chunk, index, AlleleKind::deletion, kept);
      const bool has_gain = is_gain && add_structural(chunk, index, AlleleKind::duplication, kept);
      if (!has_loss && !has_gain) ++(input_.pack ? kept.counts.harmless : kept.counts.not_analysed);
    } else if (is_annotated) {
      add_small(chunk, index, kept);
    } else if (result.problem == annotate::Problem::no_sequence && is_reported_pathogenic(result) &&
               !result.gene.empty()) {
      RareAllele& rare = kept.alleles.emplace_back(describe(chunk, index));
      rare.identity = hash_text(allele.alt, rare.identity);
      rare.genes = genes_named(result.gene);
    } else {
      ++kept.counts.not_analysed;
    }
  }
  for (size_t record = 0; record < chunk.records.size(); ++record) {
    if (chunk.starts[record] == chunk.starts[record + 1]) add_block(chunk.records[record], kept);
  }
  for (Sample& sample : kept.samples) {
    sample.has_small = has_small;
    sample.has_structural = has_structural;
  }
  return kept;
}

void VariantFilter::read_genotypes(const io::VcfRecord& record, uint32_t alt_index,
                                   std::vector<Genotype>& out) {
  out.clear();
  std::string_view rest = record.samples;
  for (size_t column = 0; out.size() < columns_.size(); ++column) {
    const std::string_view values = trim(take_until(rest, '\t'));
    if (column != columns_[out.size()]) continue;
    Genotype& genotype = out.emplace_back(read_genotype(record.format, values, alt_index));
    if (input_.header.samples.empty()) genotype.copies = Copies::one;
    genotype.is_filtered |= has_failed(record);
  }
}

void VariantFilter::add_marker(const io::VcfRecord& record, const io::Allele& allele,
                               RareVariants& kept) {
  if (input_.header.samples.empty()) return;
  const std::string_view contig = pack::canonical_contig(allele.chrom);
  const bool is_on_x = contig == "X" && linkage_of(build_, contig, allele.pos) == Linkage::x;
  uint64_t hash = 0;
  if (!is_on_x) {
    if (contig.empty() || contig.size() > 2 || !is_digit(contig[0])) return;
    hash = mix(mix(hash_text(contig), allele.pos), to_upper(allele.alt[0]));
    // Twice the share of hashes that can still be among the lowest, so that most go unread.
    const uint64_t excess = ++autosomal_snvs_ / (2 * Sample::most_markers);
    if (excess > 1 && hash > UINT64_MAX / excess) return;
  }
  read_genotypes(record, allele.alt_index, genotypes_);
  for (size_t index = 0; index < genotypes_.size(); ++index) {
    const Genotype& genotype = genotypes_[index];
    Sample& sample = kept.samples[index];
    if (!is_on_x) {
      const Zygosity zygosity =
          judge(genotype, AlleleKind::small, Linkage::autosomal, Sex::unknown);
      sample.markers.push_back((hash & ~uint64_t{3}) | static_cast<uint64_t>(zygosity.trusted()));
      continue;
    }
    // Judged as a man's, a genotype follows its reads, however the caller wrote it.
    const Zygosity zygosity = judge(genotype, AlleleKind::small, Linkage::x, Sex::male);
    if (zygosity.trusted() == Copies::all) ++sample.x_single;
    if (zygosity.trusted() == Copies::one) ++sample.x_mixed;
  }
}

void VariantFilter::add_block(const io::VcfRecord& record, RareVariants& kept) {
  const int64_t start = parse_integer(record.pos).value_or(0) - 1;
  const int64_t end = parse_integer(io::info_value(record.info, "END")).value_or(start + 1);
  if (start < 0 || end <= start || end > io::longest_contig || input_.header.samples.empty() ||
      !is_near_exon(record.chrom, start, end)) {
    return;
  }
  const uint64_t contig = hash_text(pack::canonical_contig(record.chrom));
  read_genotypes(record, 0, genotypes_);
  for (size_t index = 0; index < genotypes_.size(); ++index) {
    const Genotype& genotype = genotypes_[index];
    const Zygosity zygosity = judge(genotype, AlleleKind::small, Linkage::autosomal, Sex::unknown);
    // Callers also write 0/0 where they had no reads, so a block must give its evidence.
    if (zygosity.trusted() != Copies::none || (genotype.depth < 0 && genotype.quality < 0))
      continue;
    kept.samples[index].reference.add(contig, static_cast<int32_t>(start),
                                      static_cast<int32_t>(end));
  }
}

/// Nearly every candidate lies there, and a genome's other blocks would fill the memory.
bool VariantFilter::is_near_exon(std::string_view chrom, int64_t start, int64_t end) {
  constexpr int64_t reach = 1000;
  if (!genome_) return true;
  const int64_t first = (start / reach - 1) * reach, last = (end / reach + 2) * reach;
  if (chrom == stretch_.chrom && first == stretch_.start && last == stretch_.end) {
    return stretch_.has_exon;
  }
  stretch_ = {std::string(chrom), first, last};
  std::vector<const pack::Transcript*> transcripts;
  if (const auto contig = genome_->find_contig(chrom)) {
    genome_->find_transcripts(*contig, first, last, transcripts);
  }
  const auto is_near = [&](pack::Exon exon) { return exon.start < last && exon.end > first; };
  return stretch_.has_exon = std::ranges::any_of(transcripts, [&](const auto* transcript) {
           return std::ranges::any_of(transcript->exons, is_near);
         });
}

RareAllele VariantFilter::describe(const score::ScoredChunk& chunk, size_t index) {
  const score::Result& result = chunk.results.at(index);
  const annotate::Variant& variant = result.variant;
  RareAllele rare{{.identity = variant.identity(),
                   .contig = hash_text(variant.contig),
                   .start = variant.start,
                   .end = variant.end,
                   .row = index,
                   .linkage = linkage_of(build_, variant.contig, (variant.start + variant.end) / 2),
                   .terms = result.terms,
                   .score = result.score,
                   .verdict = result.verdict,
                   .loss_of_function = result.loss_of_function,
                   .frequency = static_cast<float>(result.known.frequency.value_or(-1)),
                   .spliceai = static_cast<float>(result.known.spliceai.value_or(-1)),
                   .clinvar = {score::acmg_class_of(result.known.clinvar.significance),
                               result.known.clinvar.stars},
                   .lab = {result.lab.acmg_class},
                   .same_change_is_pathogenic = result.known.same_change_is_pathogenic,
                   .other_change_is_pathogenic = result.known.other_change_is_pathogenic}};
  if (!variant.is_placed()) rare.identity = hash_text(result.hgvs_protein, hash_text(result.gene));
  if (result.submodel != nullptr) {
    for (const auto& correction : result.submodel->corrections) {
      rare.gene_offset += correction.shift(score::stratum_of(result), result.gene);
    }
  }
  score::Row row(chunk, index);
  for (const score::Column& column : score::columns) rare.cells.emplace_back(column.text(row));
  read_genotypes(chunk.records[result.record], chunk.alleles[index].alt_index, rare.genotypes);
  return rare;
}

void VariantFilter::add_small(const score::ScoredChunk& chunk, size_t index, RareVariants& kept) {
  const score::Result& result = chunk.results[index];
  const bool is_suspect = may_harm(result.terms) || result.verdict.call == model::Call::damaging ||
                          is_reported_pathogenic(result) || result.lab.acmg_class == 3 ||
                          result.known.spliceai >= splicing_score;
  const bool is_in_rna = (result.terms & (term::non_coding_exon | term::mature_mirna)) != 0;
  if (result.gene.empty() || !(is_suspect || is_in_rna)) {
    ++kept.counts.harmless;
    return;
  }
  const annotate::Effect reported = stream_.annotate(chunk.alleles[index]).effect;
  if (!is_suspect && !is_in_short_rna(reported) && result.variant.contig != "MT") {
    ++kept.counts.harmless;
    return;
  }
  RareAllele& rare = kept.alleles.emplace_back(describe(chunk, index));
  const auto add_gene = [&](const annotate::Effect& effect) {
    if (std::ranges::count(rare.genes, effect.gene, &ChangedGene::symbol) > 0) return;
    rare.genes.push_back(gene_facts(effect.gene, effect.model ? effect.model->gene : nullptr));
  };
  add_gene(reported);
  for (const annotate::Effect& effect : stream_.annotator().all_effects()) {
    // The score is that of the reported effect, so it can stand only for one as severe.
    if (effect.preferred && !effect.gene.empty() && may_harm(effect.terms) &&
        effect.impact() >= reported.impact()) {
      add_gene(effect);
    }
  }
}

bool VariantFilter::add_structural(const score::ScoredChunk& chunk, size_t index, AlleleKind kind,
                                   RareVariants& kept) {
  const score::Result& result = chunk.results[index];
  std::vector<ChangedGene> genes;
  if (input_.pack != nullptr) {
    genes = genes_in(result.variant);
  } else if (may_harm(result.terms)) {
    genes = genes_named(result.gene);
  }
  if (genes.empty()) return false;
  RareAllele& rare = kept.alleles.emplace_back(describe(chunk, index));
  rare.kind = kind;
  rare.identity = mix(rare.identity, static_cast<uint64_t>(kind));
  rare.genes = std::move(genes);
  // Some callers list what one person has without a genotype.
  if (input_.header.samples.size() == 1 && rare.genotypes.size() == 1 &&
      rare.genotypes[0].copies == Copies::unknown) {
    rare.genotypes[0].copies = Copies::one;
  }
  return true;
}

/// Those of which the span takes an exon or a splice site.
std::vector<ChangedGene> VariantFilter::genes_in(const annotate::Variant& span) {
  std::vector<ChangedGene> changed;
  pack::PackCursor& genome = *genome_;
  const auto contig = genome.find_contig(span.contig);
  if (!contig) return changed;
  std::vector<const pack::Transcript*> transcripts;
  genome.find_transcripts(*contig, span.start, span.end, transcripts);
  std::vector<const pack::Gene*> with_exon, genes;
  for (const pack::Transcript* transcript : transcripts) {
    const auto is_taken = [&](pack::Exon exon) {
      return exon.start - 2 < span.end && exon.end + 2 > span.start;
    };
    if (std::ranges::any_of(transcript->exons, is_taken)) with_exon.push_back(transcript->gene);
  }
  std::ranges::sort(with_exon);
  genome.find_genes(*contig, span.start, span.end, genes);
  for (const pack::Gene* gene : genes) {
    if (!gene->bare && !std::ranges::binary_search(with_exon, gene)) continue;
    const int ends = (span.start <= gene->start ? 1 : 0) + (span.end >= gene->end ? 1 : 0);
    changed.emplace_back(gene_facts(gene->symbol, gene)).overlap = static_cast<Overlap>(ends);
  }
  return changed;
}

ChangedGene VariantFilter::gene_facts(std::string_view symbol, const pack::Gene* gene) const {
  const auto value = [&](std::string_view name) {
    const auto column = gene != nullptr ? input_.pack->find_gene_column(name) : std::nullopt;
    return column && !std::isnan(gene->values[*column]) ? gene->values[*column] : -1;
  };
  return {{value("pli"), value("loeuf"), value("phaplo"), value("ptriplo")}, std::string(symbol)};
}

}  // namespace varfed::rank
