#include "annotate/allele_stream.hpp"

#include <algorithm>

#include "annotate/name_resolver.hpp"
#include "base/error.hpp"
#include "base/short_text.hpp"
#include "base/strings.hpp"

namespace varfed::annotate {
namespace {

size_t find_sample(const Input& input) {
  const std::vector<std::string>& samples = input.header.samples;
  if (input.sample.empty()) return 0;
  const auto found = std::ranges::find(samples, input.sample);
  if (found != samples.end()) return static_cast<size_t>(found - samples.begin());
  std::vector<std::string> first;
  for (size_t index = 0; index < std::min<size_t>(samples.size(), 10); ++index) {
    first.push_back(quote(samples[index]));
  }
  throw UsageError("{} has no sample {}; it has {}{}", input.name, quote(input.sample),
                   samples.empty() ? "none" : join(first, ", "),
                   samples.size() > first.size() ? " and more" : "");
}

/// By a contig's length or, where that is 0, by its RefSeq accession.
void check_contig(const Input& input, std::string_view contig, int64_t length) {
  const pack::Pack& pack = *input.pack;
  const std::string_view build = pack::build_of_contig(contig, length);
  if (build.empty() || pack.build().empty() || build == pack.build()) return;
  throw Error("{} is on {}, going by the {} of {}, and {} is {}. Use a pack of the file's build",
              input.name, build, length > 0 ? "length" : "name", contig, pack.name(), pack.build());
}

/// The build that ##reference or ##assembly names, unless they name both.
std::string_view declared_build(const io::VcfHeader& header) {
  std::string said;
  for (const std::string& line : header.meta_lines) {
    if (!line.starts_with("##reference=") && !line.starts_with("##assembly=")) continue;
    said += to_lower(line);
  }
  const auto names = [&said](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return said.find(word) != said.npos; });
  };
  const bool grch37 = names({"grch37", "hg19", "hs37", "g1k_v37", "assembly19"});
  const bool grch38 = names({"grch38", "hg38", "hs38", "assembly38"});
  return grch37 == grch38 ? "" : grch37 ? "GRCh37" : "GRCh38";
}

void add_record(const io::VcfRecord& record, ParsedChunk& parsed) {
  parsed.records.push_back(record);
  parsed.starts.push_back(static_cast<uint32_t>(parsed.alleles.size()));
}

}  // namespace

std::string_view build_of(const io::VcfHeader& header) {
  for (const io::VcfHeader::Contig& contig : header.contigs) {
    const std::string_view build = pack::build_of_contig(contig.name, contig.length);
    if (!build.empty()) return build;
  }
  return declared_build(header);
}

void RefCounts::check_build(const Input& input) const {
  // On another build three REFs in four differ, and the rest agree by chance and would be scored
  // as the wrong variant. A few slips in a short hand-typed list are only noted.
  const bool most_differ = wrong >= 4 && 2 * wrong > checked;
  const bool many_differ = wrong >= 20 && 4 * wrong > checked;
  if (!most_differ && !many_differ) return;
  const std::string& build = input.pack->build();
  std::string_view likely = "another build";
  if (build == "GRCh37") likely = "GRCh38";
  if (build == "GRCh38") likely = "GRCh37";
  throw Error(
      "{} is probably on {}: {} of its first {} REFs differ from {}, which is {}. "
      "Use a pack of the file's build",
      input.name, likely, wrong, checked, input.pack->name(),
      build.empty() ? "of an unknown build" : build);
}

AlleleStream::AlleleStream(const Input& input)
    : input_(input),
      parser_(input.name, input.header, find_sample(input)),
      annotator_(input.pack, input.header, input.transcripts),
      facts_in_file_(input.header) {
  if (input.pack == nullptr) return;
  check_header();
  if (from_file_.emplace(nullptr, input.header, input.transcripts).source().empty()) {
    from_file_.reset();
  }
}

AlleleStream::~AlleleStream() = default;

void AlleleStream::check_header() {
  const pack::Pack& pack = *input_.pack;
  const auto mitochondrion = pack.find_contig("MT");
  for (const io::VcfHeader::Contig& contig : input_.header.contigs) {
    check_contig(input_, contig.name, contig.length);
    other_mitochondrion_ |= mitochondrion && contig.length > 0 &&
                            pack::canonical_contig(contig.name) == "MT" &&
                            contig.length != pack.contigs()[*mitochondrion].length;
  }
  const std::string_view build = build_of(input_.header);
  if (build.empty() || pack.build().empty()) return;
  header_confirms_build_ = true;
  if (build == pack.build()) return;
  throw Error(
      "{} is on {}, going by the reference that its header names, and {} is {}. Use a pack of the "
      "file's build",
      input_.name, build, pack.name(), pack.build());
}

void AlleleStream::read(const io::Chunk& chunk, ParsedChunk& parsed) {
  refs_ = {};
  named_texts_.clear();
  parsed.records.clear();
  parsed.alleles.clear();
  parsed.starts.assign(1, 0);
  uint64_t line_number = chunk.first_line;
  io::VcfRecord record;
  for (std::string_view rest = chunk.text; !rest.empty(); ++line_number) {
    if (!parser_.parse(take_until(rest, '\n'), line_number, record, parsed.alleles)) continue;
    if (record.alts == io::name_alt && !parsed.alleles.back().name.empty()) {
      add_named_records(record, parsed);
    } else {
      add_record(record, parsed);
    }
  }
}

const Resolution& AlleleStream::resolve(std::string_view name) {
  if (!resolver_) {
    resolver_ = std::make_unique<NameResolver>(input_.pack, input_.transcripts);
    of_proteins_.emplace(nullptr, io::VcfHeader{}, input_.transcripts);
  }
  return resolver_->resolve(name);
}

void AlleleStream::parse_named(const SpeltAllele& spelt, std::string_view name,
                               io::VcfRecord& record, std::vector<io::Allele>& alleles) {
  const std::string& line = named_texts_.emplace_back(
      text("{}\t{}\t.\t{}\t{}\t.\t.\t{}", spelt.chrom, spelt.pos, spelt.ref, spelt.alt,
           spelt.end > 0 ? text("END={}", spelt.end) : "."));
  io::VcfParser(input_.name, {}).parse(line, 0, record, alleles);
  alleles.back().name = name;
}

/// Replaces the last allele, which is a name.
void AlleleStream::add_named_records(const io::VcfRecord& record, ParsedChunk& parsed) {
  const std::string_view name = parsed.alleles.back().name;
  const Resolution& resolution = resolve(name);
  const std::string_view note = named_texts_.emplace_back(resolution.note);
  if (resolution.alleles.empty()) {
    parsed.alleles.back().note = note;
    return add_record(record, parsed);
  }
  parsed.alleles.pop_back();
  for (const SpeltAllele& spelt : resolution.alleles) {
    io::VcfRecord placed;
    parse_named(spelt, name, placed, parsed.alleles);
    if (parsed.alleles.back().note.empty()) parsed.alleles.back().note = note;
    add_record(placed, parsed);
  }
}

void AlleleStream::enter_contig(std::string_view name) {
  if (input_.pack != nullptr) {
    check_contig(input_, name, 0);
    contig_id_ = input_.pack->find_contig(name);
  }
  contig_as_written_ = name;
  contig_ = pack::canonical_contig(contig_as_written_);
  if (other_mitochondrion_ && contig_ == "MT") contig_id_.reset();
}

const AnnotatedAllele& AlleleStream::annotate(const io::Allele& allele) {
  return allele.name.empty() ? annotate_placed(allele, nullptr) : annotate_name(allele);
}

const AnnotatedAllele& AlleleStream::annotate_name(const io::Allele& allele) {
  const Resolution& resolution = resolve(allele.name);
  placed_.clear();
  if (allele.alt != io::name_alt) return annotate_placed(allele, resolution.transcript);
  if (resolution.alleles.size() == 1) {
    // It comes straight from a VariantReader, so no chunk holds on to the earlier lines.
    named_texts_.clear();
    io::VcfRecord record;
    parse_named(resolution.alleles[0], allele.name, record, placed_);
    return annotate_placed(placed_[0], resolution.transcript);
  }
  enter_contig(allele.chrom);
  current_ = &*of_proteins_;
  // A name that cannot be scored is still found under its gene. That of a g. name may be a build.
  const io::VariantName name = io::VariantName::read(allele.name);
  named_gene_ = name.dna.starts_with("g.") ? "" : name.gene;
  if (resolution.protein_effect) {
    annotated_ =
        &current_->adopt(*resolution.protein_effect, resolution.contig, resolution.protein_name);
  } else if (resolution.alleles.empty()) {
    annotated_ = &refuse(allele, resolution.problem, resolution.note);
  } else {
    annotated_ = &refuse(allele, Problem::unreadable, "the name stands for several alleles");
  }
  return *annotated_;
}

const AnnotatedAllele& AlleleStream::annotate_placed(const io::Allele& allele,
                                                     const pack::Transcript* named) {
  if (!same_text(allele.chrom, contig_as_written_)) enter_contig(allele.chrom);
  current_ = &annotator_;
  annotated_ =
      input_.pack != nullptr ? &annotate_from_pack(allele, named) : &annotator_.annotate(allele);
  const Problem problem = annotated_->problem;
  const bool no_gene = problem == Problem::none && annotated_->effect.terms == term::intergenic;
  if (from_file_ &&
      (no_gene || problem == Problem::no_sequence || problem == Problem::unknown_contig)) {
    const AnnotatedAllele& from_file = from_file_->annotate(allele);
    // A panel's pack may have the sequence here and lack the gene.
    if (from_file.scorable() && (!no_gene || from_file.effect.impact() > Impact::modifier)) {
      current_ = &*from_file_;
      annotated_ = &from_file;
    }
  }
  if (!annotated_->scorable()) annotated_ = &refuse(allele, problem, annotated_->note);
  return *annotated_;
}

const AnnotatedAllele& AlleleStream::annotate_from_pack(const io::Allele& allele,
                                                        const pack::Transcript* named) {
  if (other_mitochondrion_ && contig_ == "MT") {
    return refuse(allele, Problem::unknown_contig,
                  "the file's mitochondrial genome is not the pack's: their lengths differ");
  }
  const AnnotatedAllele& annotated = annotator_.annotate(allele, named);
  if (allele.form != io::Allele::Form::bases || allele.ref == "-") return annotated;
  if (annotated.scorable() && annotated.variant.is_large_deletion() && allele.name.empty() &&
      !can_check_ref(allele)) {
    if (header_confirms_build_) return annotated;
    return refuse(allele, Problem::no_sequence,
                  "the pack has no sequence here to check REF, and the header names no build");
  }
  if (contig_ == "MT") return annotated;
  const bool wrong = annotated.problem == Problem::ref_mismatch;
  refs_.checked += wrong || annotated.scorable() ? 1 : 0;
  refs_.wrong += wrong ? 1 : 0;
  return annotated;
}

bool AlleleStream::can_check_ref(const io::Allele& allele) {
  constexpr ptrdiff_t enough_bases = 10;
  bases_.resize(allele.ref.size());
  annotator_.genome()->read_bases(*contig_id_, allele.pos - 1, bases_);
  return std::ssize(bases_) - std::ranges::count(bases_, 'N') >= enough_bases;
}

const AnnotatedAllele& AlleleStream::refuse(const io::Allele& allele, Problem problem,
                                            std::string_view note) {
  Variant place{.contig = contig_, .start = allele.span_start, .end = allele.span_end};
  if (place.end <= place.start) {
    place.start = allele.pos - 1;
    place.end = place.start + std::ssize(allele.ref);
  }
  return refused_ = {problem, note, place};
}

std::span<const std::string_view> AlleleStream::genes() {
  genes_.clear();
  const Variant& variant = annotated_->variant;
  const Effect& reported = annotated_->effect;
  if (annotated_->scorable() && current_->genome() == nullptr) {
    for (const Effect& effect : current_->all_effects()) {
      if (effect.gene.empty() || (effect.terms & (term::upstream | term::downstream)) != 0)
        continue;
      if (std::ranges::count(genes_, effect.gene) == 0) genes_.push_back(effect.gene);
    }
  } else if (of_proteins_ && current_ == &*of_proteins_) {
    if (!named_gene_.empty()) genes_.emplace_back(named_gene_);
  } else if (contig_id_ && (reported.terms != term::intergenic || variant.is_large_deletion())) {
    annotator_.genome()->find_genes(*contig_id_, variant.start,
                                    std::max(variant.end, variant.start + 1), found_genes_);
    for (const pack::Gene* gene : found_genes_) genes_.push_back(gene->symbol);
  }
  return genes_;
}

/// A large deletion's variant has no REF, so it comes from the genome and the user's own.
std::string_view AlleleStream::deleted_bases(const io::Allele& allele) {
  const Variant& variant = annotated_->variant;
  constexpr int64_t longest_span = 1000;
  const bool is_spelt = allele.form == io::Allele::Form::bases;
  if (!is_spelt && variant.end - variant.start > longest_span) return {};
  bases_.resize(variant.end - variant.start);
  annotator_.genome()->read_bases(*contig_id_, variant.start, bases_);
  for (int64_t at = std::max(variant.start, allele.pos - 1); is_spelt && at < variant.end; ++at) {
    bases_[at - variant.start] = to_upper(allele.ref[at - (allele.pos - 1)]);
  }
  return bases_;
}

const Known& AlleleStream::known(const io::Allele& allele, std::string_view id) {
  known_ = {};
  facts_in_file_.add(allele, annotated_->scorable() ? &annotated_->variant : nullptr, known_);
  if (contig_id_ && (input_.pack->has_frequencies() || !input_.pack->clinvar_date().empty())) {
    add_facts_in_pack(allele);
  }
  if (known_.rsid == 0 && id.size() > 2) known_.rsid = pack::parse_rsid(id);
  if (allele.alt == io::name_alt && !allele.name.empty())
    add_facts_of_protein(resolve(allele.name));
  return known_;
}

/// Whichever allele is meant, what is known of the others bears on the same protein change.
void AlleleStream::add_facts_of_protein(const Resolution& resolution) {
  for (const pack::KnownFacts& facts : resolution.facts_of_readings) {
    known_.frequency = std::max<std::optional<double>>(known_.frequency, facts.frequency);
    if (!facts.clinvar.is_reviewed() || !pack::is_pathogenic(facts.clinvar.significance)) continue;
    known_.same_change_is_pathogenic = true;
    known_.same_residue = resolution.protein_name;
  }
}

void AlleleStream::add_facts_in_pack(const io::Allele& allele) {
  Variant variant = annotated_->variant;
  if (annotated_->problem == Problem::no_sequence && allele.form == io::Allele::Form::bases) {
    // A database may know an allele where the pack has no bases to align it.
    variant = {contig_, allele.pos - 1, allele.pos - 1 + std::ssize(allele.ref), allele.ref,
               allele.alt};
    trim_shared_bases(variant);
  } else if (!annotated_->scorable()) {
    return;
  } else if (variant.is_large_deletion()) {
    variant.ref = deleted_bases(allele);
  }
  pack::PackCursor& genome = *annotator_.genome();
  const pack::KnownFacts facts =
      genome.known(*contig_id_, variant.start, variant.end, variant.alt, variant.ref);
  known_.frequency = std::max<std::optional<double>>(known_.frequency, facts.frequency);
  if (facts.rsid != 0) known_.rsid = facts.rsid;
  // The file's class is of unknown age, so it stands only where the pack has no reviewed one.
  if (facts.clinvar.significance != pack::Significance::none &&
      (facts.clinvar.is_reviewed() || !known_.clinvar.is_reviewed())) {
    known_.clinvar = facts.clinvar;
  }
  known_.reference_class = facts.reference_class;
  const Effect& effect = annotated_->effect;
  if (annotated_->scorable() && effect.model != nullptr && (effect.terms & term::missense) != 0 &&
      effect.alt_residue != 0 && !input_.pack->clinvar_date().empty()) {
    add_same_residue(annotator_, same_residue_, known_);
  }
}

char AlleleStream::base_before(const io::Allele& allele) {
  if (!contig_id_ || (allele.ref != "-" && allele.alt != "-")) return 'N';
  return annotator_.genome()->base(*contig_id_, allele.pos - (allele.ref == "-" ? 1 : 2));
}

}  // namespace varfed::annotate
