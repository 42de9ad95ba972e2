#include "io/gene_models.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "base/strings.hpp"
#include "io/bed.hpp"

namespace varfed::io {
namespace {

using Fields = std::vector<std::string_view>;

/// The ninth column: GFF3's `key=value;` or GTF's `key "value";`.
class Attributes {
 public:
  void parse(std::string_view rest, const LineReader& lines) {
    constexpr size_t most = 10'000;
    pairs_.clear();
    is_gtf_ = false;
    while (!(rest = trim(rest)).empty()) {
      if (pairs_.size() == most) lines.fail("the line is over the limit of {} attributes", most);
      const size_t key_end = std::min(rest.find_first_of("= ;"), rest.size());
      const std::string_view key = rest.substr(0, key_end);
      rest.remove_prefix(key_end);
      const bool has_equals = rest.starts_with('=');
      if (pairs_.empty()) is_gtf_ = !has_equals;
      rest = trim(rest.substr(has_equals ? 1 : 0));
      const bool quoted = rest.starts_with('"');
      if (quoted) rest.remove_prefix(1);
      pairs_.emplace_back(key, trim(take_until(rest, quoted ? '"' : ';')));
      if (quoted) take_until(rest, ';');
    }
  }
  bool is_gtf() const { return is_gtf_; }
  std::string_view first_of(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view wanted : keys) {
      for (const auto& [key, value] : pairs_) {
        if (key == wanted && !value.empty()) return value;
      }
    }
    return {};
  }
  /// Every value of a key, with commas between.
  std::string all(std::string_view wanted) const {
    std::string values;
    for (const auto& [key, value] : pairs_) {
      if (key == wanted) values.append(value).push_back(',');
    }
    return values;
  }

 private:
  std::vector<std::pair<std::string_view, std::string_view>> pairs_;
  bool is_gtf_ = false;
};

struct CodingPart {
  Span span;
  int phase = 0;
};

/// Where a run of the genome's bases starts to align to a transcript without a gap.
struct AlignedBlock {
  Span span;          ///< from there to the end of its exon
  int64_t first = 0;  ///< its offset in the transcript
};

/// A gene or a transcript, which its parts may name before its own line comes.
struct Feature {
  GeneModel model;
  std::string name;
  std::string type;
  const Feature* parent = nullptr;
  std::vector<CodingPart> coding_parts;
};

bool phases_jump(std::vector<CodingPart> parts, bool reverse) {
  // Some programs write 0 for every phase.
  if (std::ranges::all_of(parts, [](CodingPart part) { return part.phase == 0; })) return false;
  std::ranges::sort(parts, {},
                    [=](CodingPart part) { return (reverse ? -1 : 1) * part.span.start; });
  return std::ranges::adjacent_find(parts, [](CodingPart a, CodingPart b) {
           return a.span != b.span && (a.span.end - a.span.start - a.phase + b.phase) % 3 != 0;
         }) != parts.end();
}

/// Compares the offset of each block in the exons with its offset in the transcript.
std::vector<AlignmentGap> gaps_of(const GeneModel& model, std::vector<AlignedBlock> blocks) {
  std::vector<int64_t> bases_before = {0};
  for (const Span exon : model.exons) {
    bases_before.push_back(bases_before.back() + exon.end - exon.start);
  }
  std::ranges::sort(blocks, {}, &AlignedBlock::first);
  std::vector<AlignmentGap> gaps;
  int64_t extra = 0;
  for (const auto& [span, first] : blocks) {
    const int32_t position = model.reverse ? span.end - 1 : span.start;
    const auto exon = std::ranges::upper_bound(model.exons, position, {}, &Span::end);
    if (exon == model.exons.end() || position < exon->start) continue;
    int64_t offset = bases_before[exon - model.exons.begin()] + position - exon->start;
    if (model.reverse) offset = bases_before.back() - 1 - offset;
    if (first - offset == extra) continue;
    gaps.push_back({static_cast<int32_t>(offset), static_cast<int32_t>(first - offset - extra)});
    extra = first - offset;
  }
  return gaps;
}

void fill(std::string& field, std::string_view value) {
  if (field.empty()) field = value;
}

std::string with_version(std::string_view id, std::string_view version) {
  if (id.empty() || version.empty() || id.find('.') != std::string_view::npos) {
    return std::string(id);
  }
  return text("{}.{}", id, version);
}

/// "672" from NCBI's cross-references "GeneID:672,HGNC:1100".
std::string_view ncbi_gene_id(std::string_view references) {
  while (!references.empty()) {
    std::string_view reference = take_until(references, ',');
    if (take_until(reference, ':') == "GeneID") return reference;
  }
  return {};
}

/// "ENST1" from Ensembl's "transcript:ENST1", and the like from NCBI's.
std::string_view without_kind(std::string_view id) {
  for (const std::string_view kind : {"transcript:", "gene:", "rna-", "gene-"}) {
    if (id.starts_with(kind)) return id.substr(kind.size());
  }
  return id;
}

class GffReader {
 public:
  explicit GffReader(LineReader& lines) : lines_(lines) {}

  void add(const Fields& fields) {
    if (fields.size() < 9) {
      lines_.fail("GFF3 and GTF have 9 columns with tabs between, and this line has {}",
                  fields.size());
    }
    contig_ = trim(fields[0]);
    const std::string_view type = fields[2];
    const bool coding = type == "CDS" || type == "stop_codon";
    const bool part = coding || type == "exon" || type.ends_with("UTR") || type.ends_with("utr");
    attributes_.parse(fields[8], lines_);
    if (attributes_.is_gtf()) {
      if (!part && type != "transcript") return;
      const std::string_view id = attributes_.first_of({"transcript_id"});
      if (id.empty()) lines_.fail("this {} has no transcript_id", type);
      Feature& transcript = feature(id, fields[6]);
      if (!part || transcript.model.gene_id.empty()) describe(transcript.model);
      if (part) add_part(transcript, fields, coding);
    } else if (type == "cDNA_match") {
      add_alignment(fields);
    } else if (part) {
      for (auto parents = attributes_.first_of({"Parent"}); !parents.empty();) {
        add_part(feature(take_until(parents, ',')), fields, coding);
      }
    } else if (const auto id = attributes_.first_of({"ID"}); !id.empty() && type != "start_codon") {
      add_whole(feature(id), type);
    }
  }

  std::vector<GeneModel> finish() {
    std::vector<GeneModel> models;
    for (const Feature& transcript : features_) {
      if (transcript.model.exons.empty()) continue;
      // NCBI puts a miRNA under its precursor, and that under the gene.
      const Feature* gene = transcript.parent != nullptr ? transcript.parent : &transcript;
      if (gene->parent != nullptr) gene = gene->parent;
      GeneModel& model = models.emplace_back(transcript.model);
      merge_spans(model.exons);
      fill(model.id, without_kind(transcript.name));
      fill(model.id, "unnamed");
      fill(model.gene_id, gene->model.gene_id);
      fill(model.gene_id, without_kind(gene->name));
      fill(model.symbol, gene->model.symbol);
      fill(model.gene_biotype, gene->model.gene_biotype);
      if (gene != &transcript) fill(model.gene_biotype, gene->model.biotype);
      fill(model.biotype, transcript.type);
      model.phases_jump = phases_jump(transcript.coding_parts, model.reverse);
      const auto aligned = alignments_.find(model.contig + '\t' + model.id);
      if (aligned != alignments_.end()) model.gaps = gaps_of(model, aligned->second);
    }
    return models;
  }

 private:
  /// One id may be on both X and Y and, in UCSC's GTF, on both strands.
  Feature& feature(std::string_view id, std::string_view strand = {}) {
    key_.assign(contig_).append(1, '\t').append(id).append(strand);
    Feature*& found = by_key_[key_];
    if (found == nullptr) {
      found = &features_.emplace_back();
      found->name = id;
      found->model.contig = contig_;
    }
    return *found;
  }

  void describe(GeneModel& model) const {
    const Attributes& given = attributes_;
    fill(model.id, with_version(given.first_of({"transcript_id"}),
                                given.first_of({"transcript_version", "version"})));
    fill(model.biotype, given.first_of({"transcript_biotype", "transcript_type", "biotype"}));
    fill(model.gene_biotype, given.first_of({"gene_biotype", "gene_type"}));
    fill(model.symbol, given.first_of({"gene_name", "gene"}));
    fill(model.gene_id, ncbi_gene_id(given.all(given.is_gtf() ? "db_xref" : "Dbxref")));
    fill(model.gene_id, given.first_of({"gene_id"}));
    model.tags += given.all("tag");
  }

  void add_whole(Feature& whole, std::string_view type) {
    describe(whole.model);
    whole.type = type;
    std::string_view parents = attributes_.first_of({"Parent"});
    if (!parents.empty()) {
      whole.parent = &feature(take_until(parents, ','));
    } else {
      fill(whole.model.symbol, attributes_.first_of({"Name"}));
    }
  }

  /// NCBI's "Target=NM_1.1 1 57 +;Gap=M12 I3 M42", whose steps go in the transcript's direction.
  void add_alignment(const Fields& fields) {
    std::string_view target = attributes_.first_of({"Target"});
    const std::string_view id = take_until(target, ' ');
    int64_t first = parse_integer(take_until(target, ' ')).value_or(0) - 1;
    if (first < 0 || first > longest_transcript) lines_.fail("this cDNA_match has no sound Target");
    std::vector<AlignedBlock>& blocks = alignments_[text("{}\t{}", contig_, id)];
    Span rest = parse_span(lines_, fields[3], fields[4], 1);
    std::string_view steps = attributes_.first_of({"Gap"});
    if (steps.empty()) blocks.push_back({rest, first});
    while (!steps.empty()) {
      const std::string_view step = take_until(steps, ' ');
      if (step.empty()) continue;
      const int64_t count = parse_integer(step.substr(1)).value_or(0);
      if (count < 1 ||
          count > (step[0] == 'I' ? longest_transcript - first : rest.end - rest.start)) {
        lines_.fail("the step {} of this Gap does not fit its cDNA_match", quote(step));
      }
      if (step[0] == 'M') blocks.push_back({rest, first});
      if (step[0] != 'D') first += count;
      if (step[0] == 'I') continue;
      (fields[6] == "-" ? rest.end : rest.start) +=
          static_cast<int32_t>(fields[6] == "-" ? -count : count);
    }
  }

  void add_part(Feature& transcript, const Fields& fields, bool coding) {
    GeneModel& model = transcript.model;
    const Span span = parse_span(lines_, fields[3], fields[4], 1);
    if (span.start == span.end) lines_.fail("this {} ends before it starts", fields[2]);
    const bool reverse = fields[6] == "-";
    if (!model.exons.empty() && model.reverse != reverse) {
      // Spliced across strands, as in some organelles: no single transcript can hold the rest.
      return;
    }
    model.reverse = reverse;
    model.exons.push_back(span);
    if (!coding) return;
    if (fields[6] != "+" && !reverse) lines_.fail("this {} has no strand", fields[2]);
    if (fields[2] == "CDS" && fields[7].size() == 1 && is_digit(fields[7][0])) {
      transcript.coding_parts.push_back({span, fields[7][0] - '0'});
    }
    const bool first = model.cds.start == model.cds.end;
    if (first || (reverse ? span.end > model.cds.end : span.start < model.cds.start)) {
      model.phase = fields[7] == "1" ? 1 : fields[7] == "2" ? 2 : 0;
    }
    if (first) model.cds = span;
    model.cds = {std::min(model.cds.start, span.start), std::max(model.cds.end, span.end)};
    fill(model.protein_id, with_version(attributes_.first_of({"protein_id"}),
                                        attributes_.first_of({"protein_version", "version"})));
    if (!attributes_.first_of({"start_range"}).empty()) {
      model.tags += reverse ? "cds_end_NF," : "cds_start_NF,";
    }
    if (!attributes_.first_of({"end_range"}).empty()) {
      model.tags += reverse ? "cds_start_NF," : "cds_end_NF,";
    }
  }

  LineReader& lines_;
  Attributes attributes_;
  std::string_view contig_;
  std::string key_;
  std::deque<Feature> features_;
  std::unordered_map<std::string, Feature*> by_key_;
  std::unordered_map<std::string, std::vector<AlignedBlock>> alignments_;
};

bool is_ref_flat(const Fields& fields) {
  return fields.size() == 11 && (fields[3] == "+" || fields[3] == "-");
}

GeneModel parse_ref_flat(const LineReader& lines, const Fields& fields) {
  GeneModel model{.contig = std::string(fields[2]), .id = std::string(fields[1])};
  model.gene_id = model.symbol = fields[0];
  if (model.id.empty()) lines.fail("this transcript has no name");
  model.reverse = fields[3] == "-";
  model.cds = parse_span(lines, fields[6], fields[7], 0);
  std::string_view starts = fields[9];
  std::string_view ends = trim(fields[10]);
  do {
    model.exons.push_back(parse_span(lines, take_until(starts, ','), take_until(ends, ','), 0));
  } while (!starts.empty() || !ends.empty());
  std::erase_if(model.exons, [](Span exon) { return exon.start == exon.end; });
  if (model.exons.empty()) lines.fail("this transcript's exons have no bases");
  merge_spans(model.exons);
  const auto in_exon = [&](int32_t position) {
    return std::ranges::any_of(
        model.exons, [&](Span exon) { return exon.start <= position && position < exon.end; });
  };
  if (model.cds.start < model.cds.end &&
      !(in_exon(model.cds.start) && in_exon(model.cds.end - 1))) {
    // An alignment that lost its first or last codon leaves a frame that cannot be trusted.
    model.cds = {};
  }
  return model;
}

}  // namespace

std::vector<GeneModel> read_gene_models(LineReader& lines) {
  std::vector<GeneModel> models;
  GffReader gff(lines);
  Fields fields;
  for (std::string_view line; lines.next(line) && !line.starts_with("##FASTA");) {
    if (is_bed_comment(line)) continue;
    split(line, '\t', fields);
    if (is_ref_flat(fields)) {
      models.push_back(parse_ref_flat(lines, fields));
    } else {
      gff.add(fields);
    }
  }
  return models.empty() ? gff.finish() : std::move(models);
}

}  // namespace varfed::io
