#include "annotate/name_resolver.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "annotate/predict_effect.hpp"
#include "annotate/protein_name.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/prose.hpp"

namespace varfed::annotate {
namespace {

using pack::without_version;

uint64_t key_of(std::string_view name) { return hash_text(to_lower(without_version(name))); }

/// The whole of a change after its prefix, or nothing.
template <class Take>
auto read_whole(std::string_view change, const Take& take) {
  change.remove_prefix(std::min<size_t>(change.size(), 2));
  const auto found = take(change);
  return change.empty() ? found : std::nullopt;
}

io::DnaChange read_dna(std::string_view written) {
  if (written.starts_with("r.")) {
    throw Refusal(Problem::unreadable, "a change of the RNA is not read: give that of the DNA");
  }
  if (written.find('.') != 1) {
    throw Refusal(Problem::unreadable,
                  "without c. this may count in an older way: give its HGVS name");
  }
  if (const auto change = read_whole(written, io::take_dna_change)) return *change;
  throw Refusal(Problem::unreadable,
                "{} is not a change such as c.181T>G, c.68_69del, c.5266dup or c.30_31insTAG",
                quote(written));
}

std::string_view build_called(std::string_view word) {
  if (equal_ignoring_case(word, "GRCh37") || equal_ignoring_case(word, "hg19")) return "GRCh37";
  if (equal_ignoring_case(word, "GRCh38") || equal_ignoring_case(word, "hg38")) return "GRCh38";
  return {};
}

/// Symbols are in capitals, but for the "orf" of such as C9orf72.
std::string official_case(std::string symbol) {
  std::ranges::transform(symbol, symbol.begin(), [](char c) { return to_upper(c); });
  const size_t frame = symbol.find("ORF");
  return symbol.starts_with('C') && frame <= 3 && frame > 1 ? symbol.replace(frame, 3, "orf")
                                                            : symbol;
}

Refusal needs_pack() {
  return {Problem::no_annotation, "this name takes a pack to find its place"};
}

}  // namespace

NameResolver::NameResolver(const pack::Pack* pack, const std::vector<std::string>& transcripts)
    : genome_(pack != nullptr ? std::optional<pack::PackCursor>(*pack) : std::nullopt),
      list_(transcripts),
      choice_(list_) {}

const Resolution& NameResolver::resolve(std::string_view written) {
  if (written == written_ && !written.empty()) return resolution_;
  written_.clear();  // a damaged pack may throw before there is an answer to keep
  name_ = io::VariantName::read(written);
  stated_protein_ = read_whole(name_.protein, io::take_residue_change);
  resolution_ = {};
  try {
    if (!name_.rsid.empty()) {
      resolve_rsid();
    } else if (name_.dna.starts_with("g.") || name_.dna.starts_with("m.")) {
      resolve_genomic(read_dna(name_.dna));
    } else if (!name_.dna.empty() && (genome_ || !stated_protein_)) {
      resolve_on_transcript(read_dna(name_.dna));
    } else if (stated_protein_) {
      resolve_protein(*stated_protein_);
    } else {
      throw Refusal(Problem::unreadable, "{} is not a change such as p.Arg175His or p.Phe508del",
                    quote(name_.protein));
    }
  } catch (const Refusal& refusal) {
    resolution_ = {refusal.problem, refusal.what()};
  }
  written_ = written;
  return resolution_;
}

void NameResolver::add_note(std::string_view note) {
  (resolution_.note += resolution_.note.empty() ? "" : "; ") += note;
}

void NameResolver::resolve_rsid() {
  if (!genome_) throw needs_pack();
  for (const pack::RsidAllele& found : genome_->find_rsid(pack::parse_rsid(name_.rsid))) {
    SpeltAllele allele = spell({&*genome_, found.contig}, {{found.start, found.end}, found.alt});
    if (std::ranges::count(resolution_.alleles, allele) > 0) continue;
    resolution_.alleles.push_back(std::move(allele));
  }
  if (resolution_.alleles.empty()) {
    throw Refusal(Problem::unreadable,
                  "the pack does not know this rsID: it has those of ClinVar and common variants");
  }
  if (resolution_.alleles.size() == 1) return;
  add_note(
      text("{} stands for {} alleles, and each has a row", name_.rsid, resolution_.alleles.size()));
}

void NameResolver::resolve_genomic(const io::DnaChange& change) {
  for (const io::NamedPosition& position : {change.first, change.last}) {
    if (position.base > 0 && position.into_intron == 0 && !position.after_stop) continue;
    throw Refusal(Problem::unreadable, "a position in the genome is a plain number");
  }
  std::string chrom = name_.accession;
  if (name_.dna[0] == 'm' && !chrom.starts_with("NC_")) chrom = "MT";
  if (chrom.empty() && genome_ && !name_.gene.empty()) {
    for (const Entry& entry : look_up(name_.gene)) {
      const pack::Gene& gene = *entry.transcript->gene;
      if (change.first.base < gene.start - gene_reach || change.first.base > gene.end + gene_reach)
        continue;
      chrom = genome_->pack().contigs()[entry.contig].name;
    }
  }
  if (!io::is_chromosome_name(chrom)) {
    throw Refusal(Problem::unreadable,
                  "a g. name needs its chromosome, as in NC_000017.11 or chr17");
  }
  std::string_view build = pack::build_of_contig(chrom, 0);
  if (build.empty()) build = build_called(name_.gene);
  const std::string_view own = genome_ ? std::string_view(genome_->pack().build()) : "";
  if (!build.empty() && !own.empty() && build != own) {
    throw Refusal(Problem::unknown_contig, "the name is on {}, and the pack is {}", build, own);
  }
  if (change.stated.size() == 1 && change.inserted.size() == 1 &&
      change.first.base == change.last.base) {
    resolution_.alleles.push_back({chrom, change.first.base, change.stated, change.inserted});
    return;
  }
  if (!genome_) throw needs_pack();
  const std::optional<pack::ContigId> contig = genome_->find_contig(chrom);
  if (!contig) throw Refusal(Problem::unknown_contig, "the pack does not have {}", chrom);
  const Strand forward = {&*genome_, *contig};
  resolution_.alleles.push_back(spell(forward, locate_on_genome(forward, change)));
  resolution_.alleles[0].chrom = chrom;
  if (change.has_open_ends) add_note("its ends are not known, so the least that it spans is used");
}

void NameResolver::resolve_on_transcript(const io::DnaChange& change) {
  if (!genome_) throw needs_pack();
  struct Reading {
    Entry entry;
    SpeltAllele allele;
    std::string protein;
    bool confirmed = false;  ///< by the protein change that the name states too
  };
  std::vector<Entry> entries = named_transcripts();
  std::optional<Refusal> refusal;
  if (entries.empty()) {
    entries = transcripts_of_gene();
    // Another transcript may count otherwise, so it serves only if the protein change bears it out.
    if (!name_.accession.empty()) {
      refusal = {Problem::unreadable, "the pack has {} for {}, and not {}",
                 entries[0].transcript->id, name_.gene, name_.accession};
      for (Entry& entry : entries) entry.preferred = false;
    }
  }
  std::vector<Reading> readings;
  for (const Entry& entry : entries) {
    try {
      const Spliced& spliced = spliced_of(entry);
      const Located located = locate_on_transcript(spliced, name_.dna[0], change);
      Reading reading = {entry, spell(spliced.strand, located)};
      if (stated_protein_) reading.protein = names_of(spliced, located).protein.view();
      reading.confirmed = stated_protein_ && is_same_change(*stated_protein_, reading.protein);
      readings.push_back(std::move(reading));
    } catch (const Refusal& why) {
      if (!refusal) refusal = why;
    }
  }
  std::ranges::stable_partition(readings, &Reading::confirmed);
  if (readings.empty()) throw Refusal(*refusal);
  const Reading& best = readings[0];
  if (!best.confirmed && !best.entry.preferred) {
    throw Refusal(refusal->problem, "{}; if {} is meant, name it", refusal->what(),
                  best.entry.transcript->id);
  }
  use(best.entry);
  resolution_.alleles = {best.allele};
  if (change.has_open_ends) add_note("its ends are not known, so the least that it spans is used");
  if (best.entry.transcript != entries[0].transcript || !best.entry.preferred) {
    add_note(text("read on {}, which it fits", best.entry.transcript->id));
  }
  if (!best.confirmed && !best.protein.empty()) {
    add_note(text("the name says {}, but its DNA change gives {}", name_.protein, best.protein));
  }
  // Where a tag says which transcript stands for the gene, the untagged are no rivals.
  const bool is_tagged = choice_.standing_of(*best.entry.transcript) >= Standing::canonical;
  const auto other = std::ranges::find_if(readings, [&](const Reading& reading) {
    return reading.allele != best.allele && reading.allele.chrom == best.allele.chrom &&
           reading.confirmed == best.confirmed && (reading.entry.preferred || !is_tagged);
  });
  if (other == readings.end()) return;
  add_note(
      text("the name has several readings: on {} it is another variant, so name the transcript",
           other->entry.transcript->id));
}

void NameResolver::resolve_protein(const io::ResidueChange& change) {
  Effect effect = effect_of(change);
  if (!genome_ || !resolve_protein_in_pack(change)) {
    if (name_.gene.empty()) {
      throw Refusal(Problem::unreadable, "a protein change needs its gene, as in TP53 p.Arg175His");
    }
    effect.gene = name_.gene = official_case(name_.gene);
    const int64_t length = profiles_.length_of(
        {effect.gene, name_.accession, effect.protein_position, effect.ref_residue});
    if (length == 0)
      throw Refusal(Problem::unreadable, "no protein of {} is known", quote(effect.gene));
    check_residues(change, effect.gene, [&](int64_t position) -> char {
      if (position > length) return position == length + 1 ? '*' : '\0';
      const char stated = position == change.first ? change.first_residue : change.last_residue;
      if (profiles_.by_name({effect.gene, "", position, stated, length})) return stated;
      const char residue = profiles_.residue_of(effect.gene, length, position);
      return residue != 0 ? residue : 'X';
    });
    effect.protein_length = static_cast<int32_t>(length);
    resolution_.protein_effect = effect;
    if (length != profiles_.length_of({effect.gene})) {
      add_note(text("counted along an isoform of {} residues", length));
    } else if (!name_.accession.empty() &&
               !profiles_.knows_isoform({effect.gene, name_.accession})) {
      add_note(text("counted along the usual protein of {}", effect.gene));
    }
  }
  if (!resolution_.protein_effect) return;
  constexpr Terms silent =
      term::synonymous | term::stop_retained | term::start_retained | term::coding_sequence;
  if ((effect.terms & silent) != 0) {
    throw Refusal(Problem::unreadable, "this changes no known residue: give the change of the DNA");
  }
  resolution_.protein_name = change.written();
  add_note("scored from the protein change alone");
}

/// False if the pack lacks the gene or its sequence, which leaves the profiles to try.
bool NameResolver::resolve_protein_in_pack(const io::ResidueChange& change) {
  std::vector<Entry> entries = named_transcripts();
  const bool lacks_accession = entries.empty() && !name_.accession.empty();
  if (entries.empty() && !name_.gene.empty() && look_up(name_.gene).empty()) return false;
  if (entries.empty()) entries = transcripts_of_gene();
  std::optional<Refusal> refusal;
  for (const Entry& entry : entries) {
    const Spliced& spliced = spliced_of(entry);
    if (!entry.transcript->is_coding()) continue;
    if (entry.preferred && spliced.frame_is_broken()) return false;
    try {
      check_residues(change, entry.transcript->id, [&](int64_t position) {
        const auto place = static_cast<size_t>(place_of(spliced, position));
        return place < spliced.protein().size() ? spliced.protein()[place] : '\0';
      });
    } catch (const Refusal& why) {
      if (why.problem == Problem::no_sequence && !refusal)
        name_.gene = entry.transcript->gene->symbol;
      if (why.problem == Problem::no_sequence && !refusal) return false;
      if (!refusal) refusal = why;
      continue;
    }
    if (!entry.preferred && !refusal) break;
    if (!entry.preferred) {
      throw Refusal(refusal->problem, "{}; if {} is meant, name it", refusal->what(),
                    entry.transcript->id);
    }
    use(entry);
    if (refusal || lacks_accession)
      add_note(text("read on {}, which it fits", entry.transcript->id));
    choose_among(spliced, change);
    return true;
  }
  if (refusal) throw Refusal(*refusal);
  throw Refusal(Problem::unreadable, "{} makes no protein", entries[0].transcript->id);
}

/// Gives the change an allele if one stands out. A guess would bring another allele's evidence.
void NameResolver::choose_among(const Spliced& spliced, const io::ResidueChange& change) {
  const auto name_of = [&](const Located& one) {
    return std::string(names_of(spliced, one).coding.view());
  };
  const std::vector<Located> snvs = substitutions_giving(spliced, change);
  const std::vector<Located> found = snvs.empty() ? clinvar_changes_giving(spliced, change) : snvs;
  if (found.size() == 1) {
    resolution_.alleles = {spell(spliced.strand, found[0])};
    return add_note(text("read as {}, the only change {} that gives it", name_of(found[0]),
                         snvs.empty() ? "in ClinVar" : "of one base"));
  }
  constexpr size_t most_listed = 5;
  std::vector<std::string> names;
  for (const Located& one : found)
    names.push_back(names.size() < most_listed ? name_of(one) : "others");
  names.resize(std::min(names.size(), most_listed + 1));
  if (!names.empty()) add_note(text("the name has several readings: {}", join(names, ", ")));

  for (const Located& one : found) {
    const Range range = oriented(one.start, one.end, spliced.strand.reverse);
    std::string alt = one.alt;
    if (spliced.strand.reverse) reverse_complement(alt);
    resolution_.facts_of_readings.push_back(
        genome_->known(spliced.strand.contig, range.start, range.end, alt));
  }
  const pack::Transcript& transcript = *spliced.transcript;
  Effect& effect = resolution_.protein_effect.emplace(effect_of(change));
  effect.gene = transcript.gene->symbol;
  effect.transcript = transcript.id;
  effect.cds_position = static_cast<int32_t>(place_of(spliced, change.first) * 3 + 1);
  const int64_t position = spliced.position_at(spliced.cds.start + effect.cds_position - 1);
  effect.exon = static_cast<int32_t>(spliced.exon_after(position) + 1);
  effect.exon_count = static_cast<int32_t>(spliced.exons.size());
  effect.protein_length = static_cast<int32_t>(spliced.protein_length());
  resolution_.contig = genome_->pack().contigs()[spliced.strand.contig].name;
}

std::vector<NameResolver::Entry> NameResolver::look_up(std::string_view name) {
  for (pack::ContigId contig = 0; !is_indexed_ && contig < genome_->pack().contigs().size();
       ++contig) {
    for (const pack::Transcript& transcript : genome_->transcripts(contig)) {
      for (const std::string_view key :
           {transcript.id, transcript.refseq_id, transcript.protein_id, transcript.gene->symbol}) {
        if (!key.empty()) index_.push_back({key_of(key), &transcript, contig});
      }
    }
  }
  if (!std::exchange(is_indexed_, true)) std::ranges::stable_sort(index_, {}, &Entry::key);
  const auto found = std::ranges::equal_range(index_, key_of(name), {}, &Entry::key);
  return {found.begin(), found.end()};
}

/// The one that the accession names, in the version given if the pack has that; or none.
std::vector<NameResolver::Entry> NameResolver::named_transcripts() {
  if (name_.accession.empty()) return {};
  const std::vector<Entry> entries = look_up(name_.accession);
  if (entries.empty()) return {};
  const auto same = std::ranges::find(entries, name_.accession,
                                      [](const Entry& entry) { return entry.transcript->id; });
  Entry entry = same != entries.end() ? *same : entries[0];
  entry.preferred = true;
  return {entry};
}

/// Those that stand for the gene come first.
std::vector<NameResolver::Entry> NameResolver::transcripts_of_gene() {
  if (name_.gene.empty() && name_.accession.empty()) {
    throw Refusal(Problem::unreadable, "it needs a gene or a transcript, as in BRCA1 c.181T>G");
  }
  std::vector<Entry> entries = name_.gene.empty() ? std::vector<Entry>() : look_up(name_.gene);
  if (entries.empty()) {
    throw Refusal(Problem::unreadable, "the pack has no {} {}",
                  name_.accession.empty() ? "gene called" : "transcript",
                  quote(name_.accession.empty() ? name_.gene : name_.accession));
  }
  for (Entry& entry : entries) {
    entry.preferred = choice_.is_preferred(*entry.transcript, *genome_, entry.contig);
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return std::tuple(!entry.preferred, !entry.transcript->has(pack::Transcript::mane_select),
                      !entry.transcript->is_coding());
  });
  return entries;
}

const Spliced& NameResolver::spliced_of(const Entry& entry) {
  return spliced_.get(*entry.transcript, *genome_, entry.contig);
}

/// Settles on a transcript, and notes where it is not quite the one that was named.
void NameResolver::use(const Entry& entry) {
  const pack::Transcript& transcript = *(resolution_.transcript = entry.transcript);
  const std::string_view given = name_.accession;
  const bool has_version = without_version(given) != given;
  for (const std::string_view own : {transcript.id, transcript.refseq_id, transcript.protein_id}) {
    // GENCODE's "ENST00000269305.9_4" on GRCh37 is version 9.
    const std::string_view version = own.substr(0, own.find('_', own.find('.')));
    if (!has_version || key_of(own) != key_of(given) || equal_ignoring_case(own, given) ||
        equal_ignoring_case(version, given)) {
      continue;
    }
    add_note(text("read on {}, since the pack lacks {}", own, given));
  }
  if (name_.gene.empty() || key_of(name_.gene) == key_of(transcript.gene->symbol) ||
      look_up(name_.gene).empty()) {
    return;
  }
  throw Refusal(Problem::unreadable, "{} belongs to {}, and not to {}", transcript.id,
                transcript.gene->symbol, name_.gene);
}

}  // namespace varfed::annotate
