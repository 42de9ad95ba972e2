#include "pack/genes.hpp"

#include <map>
#include <tuple>
#include <unordered_map>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::pack {
namespace {

/// A piece of one of a contig's arrays.
struct Slice {
  uint32_t first = 0;
  uint32_t size = 0;
};

struct StoredGene {
  Slice id, symbol, biotype, values;
  io::Span span;
  uint16_t reverse = 0;
  uint16_t bare = 0;
};

struct StoredTranscript {
  Slice id, protein_id, refseq_id, biotype, exons;
  io::Span cds;
  uint32_t gene = 0;
  uint16_t tags = 0;
  uint16_t phase = 0;
};

/// These follow the transcripts, on the few contigs that have any.
struct StoredGaps {
  uint32_t transcript = 0;
  Slice gaps;
};

static_assert(std::has_unique_object_representations_v<StoredGene> &&
              std::has_unique_object_representations_v<StoredTranscript>);

uint16_t tag_named(std::string_view name) {
  using enum Transcript::Tag;
  if (name.starts_with("appris_principal")) return appris_principal;
  constexpr std::pair<std::string_view, uint16_t> tags[] = {
      {"MANE_Select", mane_select},
      {"MANE Select", mane_select},
      {"MANE_Plus_Clinical", mane_plus_clinical},
      {"MANE Plus Clinical", mane_plus_clinical},
      {"Ensembl_canonical", canonical},
      {"RefSeq Select", canonical},
      {"RefSeq_Select", canonical},
      {"basic", basic},
      {"gencode_basic", basic},
      {"CCDS", ccds},
      {"cds_start_NF", cds_start_incomplete},
      {"cds_end_NF", cds_end_incomplete}};
  for (const auto& [known, tag] : tags) {
    if (equal_ignoring_case(name, known)) return tag;
  }
  return 0;
}

/// How many of the exons' bases lie below a position.
int64_t bases_below(const io::GeneModel& model, int32_t position) {
  int64_t bases = 0;
  for (const io::Span exon : model.exons) {
    bases += std::max(0, std::min(exon.end, position) - exon.start);
  }
  return bases;
}

uint16_t tags_of(const io::GeneModel& model) {
  uint16_t tags = 0;
  for (std::string_view rest = model.tags; !rest.empty();) tags |= tag_named(take_until(rest, ','));
  const int64_t below = bases_below(model, model.cds.start);
  const int64_t coding_bases = bases_below(model, model.cds.end) - below;
  const int64_t utr =
      model.reverse ? bases_below(model, model.exons.back().end) - below - coding_bases : below;
  const bool gap_shifts = std::ranges::any_of(model.gaps, [&](io::AlignmentGap gap) {
    return gap.offset > utr && gap.offset < utr + coding_bases && gap.bases % 3 != 0;
  });
  if (model.phases_jump || gap_shifts) tags |= Transcript::broken_frame;
  if (model.phase != 0) tags |= Transcript::cds_start_incomplete;
  if ((coding_bases - model.phase) % 3 != 0) tags |= Transcript::cds_end_incomplete;
  return tags;
}

/// In Ensembl's words, where NCBI and UCSC have others or none.
std::string_view biotype_of(const io::GeneModel& model) {
  const auto is_vague = [](std::string_view word) {
    return word.empty() || word == "mRNA" || word == "transcript" || word == "gene" ||
           word == "primary_transcript" || word == "ncRNA";
  };
  if (model.biotype == "lnc_RNA") return "lncRNA";
  if (!is_vague(model.biotype)) return model.biotype;
  if (model.cds.start < model.cds.end) return "protein_coding";
  if (is_vague(model.gene_biotype) || model.gene_biotype == "protein_coding") return "misc_RNA";
  return model.gene_biotype;
}

int64_t total_length(std::span<const Exon> exons) {
  int64_t length = 0;
  for (const Exon exon : exons) length += int64_t{exon.end} - exon.start;
  return length;
}

/// What transcript.hpp promises, and all that reads a transcript relies on.
bool is_sound(std::span<const Exon> exons, io::Span cds, const Gene& gene) {
  int32_t last_end = gene.start - 1;
  bool has_first = false;
  bool has_last = false;
  for (const Exon exon : exons) {
    if (exon.start <= last_end || exon.end <= exon.start) return false;
    last_end = exon.end;
    has_first |= exon.start <= cds.start && cds.start < exon.end;
    has_last |= exon.start < cds.end && cds.end <= exon.end;
  }
  return !exons.empty() && last_end <= gene.end && total_length(exons) <= io::longest_transcript &&
         (cds == io::Span{} || (cds.start < cds.end && has_first && has_last));
}

class GeneEncoder {
 public:
  explicit GeneEncoder(GeneTables& tables)
      : tables_(tables), values_(tables.columns().size(), no_value) {}

  /// Models come in order of start, so genes do too.
  void add(const io::GeneModel& model) {
    const uint32_t gene = gene_of(model);
    genes_[gene].span.end = std::max(genes_[gene].span.end, model.exons.back().end);
    if (model.id.empty()) return;
    if (total_length(model.exons) > io::longest_transcript) {
      throw Error("the transcript {} is over the limit of {} exonic bases", quote(model.id),
                  io::longest_transcript);
    }
    const bool coding = model.cds.start < model.cds.end;
    if (coding) genes_[gene].biotype = shared_word("protein_coding");
    if (!model.gaps.empty()) {
      gapped_.push_back({static_cast<uint32_t>(transcripts_.size()), append(gaps_, model.gaps)});
    }
    transcripts_.push_back({.id = append(words_, model.id),
                            .protein_id = append(words_, model.protein_id),
                            .refseq_id = append(words_, model.refseq_id),
                            .biotype = shared_word(biotype_of(model)),
                            .exons = append(exons_, model.exons),
                            .cds = coding ? model.cds : io::Span{},
                            .gene = gene,
                            .tags = tags_of(model),
                            .phase = model.phase});
  }

  Bytes finish(uint32_t first_number) const {
    ByteWriter out;
    out.put(first_number);
    out.put_string(words_);
    out.put_array(values_);
    out.put_array(exons_);
    out.put_array(genes_);
    out.put_array(transcripts_);
    if (!gaps_.empty()) {
      out.put_array(gaps_);
      out.put_array(gapped_);
    }
    return out.take();
  }

 private:
  template <class Pool, class Items>
  static Slice append(Pool& pool, const Items& items) {
    pool.insert(pool.end(), items.begin(), items.end());
    return {static_cast<uint32_t>(pool.size() - items.size()), static_cast<uint32_t>(items.size())};
  }

  Slice shared_word(std::string_view word) {
    const auto [entry, is_new] = shared_words_.try_emplace(std::string(word));
    if (is_new) entry->second = append(words_, word);
    return entry->second;
  }

  uint32_t gene_of(const io::GeneModel& model) {
    // UCSC gives one name to the copies of a gene, however far apart.
    constexpr int32_t farthest_transcript = 100'000;
    const int32_t start = model.exons.front().start;
    const auto [entry, is_new] = gene_by_id_.try_emplace({model.gene_id, model.reverse});
    if (!is_new && start - genes_[entry->second].span.end < farthest_transcript) {
      return entry->second;
    }
    const std::string& symbol = model.symbol.empty() ? model.gene_id : model.symbol;
    const std::vector<float> values = tables_.values_for(model.gene_id, symbol);
    // The first row of the pool is all NaN, for every gene that the tables lack.
    const Slice blank{0, static_cast<uint32_t>(tables_.columns().size())};
    genes_.push_back({.id = append(words_, model.gene_id),
                      .symbol = append(words_, symbol),
                      .biotype = shared_word(model.gene_biotype.empty() ? biotype_of(model)
                                                                        : model.gene_biotype),
                      .values = values.empty() ? blank : append(values_, values),
                      .span = {start, start},
                      .reverse = model.reverse,
                      .bare = model.id.empty()});
    return entry->second = static_cast<uint32_t>(genes_.size() - 1);
  }

  GeneTables& tables_;
  std::string words_;
  std::vector<float> values_;
  std::vector<Exon> exons_;
  std::vector<StoredGene> genes_;
  std::vector<StoredTranscript> transcripts_;
  std::vector<io::AlignmentGap> gaps_;
  std::vector<StoredGaps> gapped_;
  std::unordered_map<std::string, Slice> shared_words_;
  std::map<std::pair<std::string, bool>, uint32_t> gene_by_id_;
};

template <class Pool>
auto cut(const ByteReader& in, const Pool& pool, Slice slice) {
  if (slice.first > pool.size() || slice.size > pool.size() - slice.first) {
    in.fail("a gene points outside its data");
  }
  return std::span(pool.data() + slice.first, slice.size);
}

std::string_view cut_word(const ByteReader& in, const std::string& words, Slice slice) {
  return {cut(in, words, slice).data(), slice.size};
}

}  // namespace

Bytes encode_genes(std::vector<io::GeneModel> models, GeneTables& tables, uint32_t first_number) {
  // The order of a file's lines then has no effect on its pack.
  std::ranges::stable_sort(models, {}, [](const io::GeneModel& model) {
    return std::tie(model.exons.front().start, model.id);
  });
  GeneEncoder encoder(tables);
  for (const io::GeneModel& model : models) encoder.add(model);
  return encoder.finish(first_number);
}

ContigGenes::ContigGenes(ByteView bytes, const std::string& pack_name, const Directory& directory) {
  if (bytes.empty()) return;
  ByteReader in(bytes, pack_name);
  auto number = in.get<uint32_t>();
  words = in.get_string();
  values = in.get_array<float>();
  exons = in.get_array<Exon>();
  const auto word = [&](Slice slice) { return cut_word(in, words, slice); };

  std::vector<Gene> gene_list(in.get_count(sizeof(StoredGene)));
  for (Gene& gene : gene_list) {
    const auto stored = in.get<StoredGene>();
    if (stored.values.size != directory.gene_columns.size()) in.fail("a gene lacks its values");
    const auto [start, end] = stored.span;
    if (start < 0 || end < start || end > io::longest_contig) in.fail("a gene lies off its contig");
    gene = {
        word(stored.id), word(stored.symbol), word(stored.biotype), stored.span.start,
        stored.span.end, stored.reverse != 0, stored.bare != 0,     cut(in, values, stored.values)};
  }
  genes = Overlaps(std::move(gene_list));

  std::vector<Transcript> transcript_list(in.get_count(sizeof(StoredTranscript)));
  for (Transcript& transcript : transcript_list) {
    const auto stored = in.get<StoredTranscript>();
    if (stored.gene >= genes.items().size() || stored.phase > 2 ||
        number >= directory.transcript_count) {
      in.fail("a transcript is malformed");
    }
    const Gene& gene = genes.items()[stored.gene];
    const std::span<const Exon> own_exons = cut(in, exons, stored.exons);
    if (!is_sound(own_exons, stored.cds, gene)) in.fail("a transcript's exons are malformed");
    transcript = {.id = word(stored.id),
                  .protein_id = word(stored.protein_id),
                  .refseq_id = word(stored.refseq_id),
                  .biotype = word(stored.biotype),
                  .gene = &gene,
                  .exons = own_exons,
                  .start = own_exons.front().start,
                  .end = own_exons.back().end,
                  .cds_start = stored.cds.start,
                  .cds_end = stored.cds.end,
                  .number = number++,
                  .tags = stored.tags,
                  .phase = static_cast<uint8_t>(stored.phase),
                  .reverse = gene.reverse};
  }
  if (in.remaining() > 0) {
    gaps = in.get_array<io::AlignmentGap>();
    for (const StoredGaps stored : in.get_array<StoredGaps>()) {
      if (stored.transcript >= transcript_list.size()) in.fail("a gap lacks its transcript");
      transcript_list[stored.transcript].gaps = cut(in, gaps, stored.gaps);
    }
  }
  transcripts = Overlaps(std::move(transcript_list));
}

}  // namespace varfed::pack
