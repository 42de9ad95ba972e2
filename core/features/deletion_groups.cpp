#include "features/deletion_groups.hpp"

#include <cmath>
#include <set>

#include "base/strings.hpp"
#include "features/deletion.hpp"
#include "features/groups.hpp"

namespace varfed::features {
namespace {

constexpr int64_t megabase = 1'000'000;
/// How far to look for a deletion's neighbours.
constexpr int64_t reach = 500'000;

using Fill = std::function<void(const Deletion&, ValueWriter&)>;

Group make_group(std::string name, std::string source, std::vector<Column> columns, Fill fill) {
  for (Column& column : columns) column.name = name + "_" + column.name;
  return {.schema = {.name = std::move(name),
                     .source = std::move(source),
                     .columns = std::move(columns)},
          .classes = {VariantClass::deletion},
          .by_default = true,
          .fill = [fill = std::move(fill)](const Locus& locus, float* values) {
            ValueWriter out(values);
            fill(Deletion(locus), out);
          }};
}

Group needing_genes(Group group) {
  group.has_data = [](const Locus& locus) { return Deletion(locus).has_all_genes(); };
  return group;
}

Group needing_transcripts(const pack::Pack& pack, Group group) {
  group.by_default = pack.bare_gene_count() == 0;
  group.has_data = [](const Locus& locus) {
    const Deletion deletion(locus);
    return deletion.has_all_genes() &&
           std::ranges::none_of(deletion.coding_genes(), &pack::Gene::bare);
  };
  return group;
}

double share(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

/// The deleted bases that lie in any of some spans, which come in order of start.
template <class Spans>
int64_t bases_within(const Deletion& deletion, const Spans& spans) {
  int64_t bases = 0;
  int64_t counted_to = 0;
  for (const auto* span : spans) {
    bases += deletion.overlap(std::max<int64_t>(span->start, counted_to), span->end);
    counted_to = std::max<int64_t>(counted_to, span->end);
  }
  return bases;
}

/// The most genes in any whole megabase of the contig that the deletion touches.
size_t gene_density(Deletion deletion) {
  size_t most = 0;
  const int64_t end = deletion.end;
  for (deletion.start -= deletion.start % megabase; deletion.start < end;
       deletion.start += megabase) {
    deletion.end = deletion.start + megabase;
    most = std::max(most, deletion.coding_genes().size());
  }
  return most;
}

/// "OR" for OR4F5. Neighbours that share one are mostly copies, which can stand in for each other.
std::string_view family_of(const pack::Gene* gene) {
  return gene->symbol.substr(0, std::max<size_t>(gene->symbol.find_first_of("0123456789"), 2));
}

void fill_genes(const Deletion& deletion, ValueWriter& out) {
  const std::vector<const pack::Gene*> neighbours = deletion.coding_genes(reach);
  std::multiset<std::string_view> families;
  int64_t nearest = reach;
  for (const pack::Gene* gene : neighbours) {
    families.insert(family_of(gene));
    nearest = std::min(nearest, deletion.distance(gene->start, gene->end));
  }
  const std::vector<const pack::Gene*> genes = deletion.coding_genes();
  int64_t whole = 0;
  int64_t solitary = 0;
  int64_t longest = 0;
  double greatest_share = 0;
  for (const pack::Gene* gene : genes) {
    const int64_t length = gene->end - gene->start;
    const int64_t lost = deletion.overlap(gene->start, gene->end);
    whole += lost == length ? 1 : 0;
    solitary += families.count(family_of(gene)) == 1 ? 1 : 0;
    longest = std::max(longest, length);
    greatest_share = std::max(greatest_share, share(lost, length));
  }
  const int64_t contig_length = deletion.cursor.pack().contigs()[deletion.contig].length;
  out.put(log_scale(deletion.length()), log_scale(std::ssize(genes)), log_scale(whole),
          log_scale(solitary), greatest_share,
          share(bases_within(deletion, genes), deletion.length()), log_scale(longest),
          log_scale(nearest), gene_density(deletion),
          log_scale(std::min(deletion.start, contig_length - deletion.end)));
}

Group genes_group() {
  return needing_genes(make_group("deletion_genes", "",
                                  {{"length", 5, 26},
                                   {"count", 0, 9},
                                   {"whole", 0, 9},
                                   {"solitary", 0, 9},
                                   {"greatest_share", 0, 1},
                                   {"genic_share", 0, 1},
                                   {"longest", 0, 21},
                                   {"distance", 0, 19},
                                   {"density", 0, 70},
                                   {"to_contig_end", 12, 27}},
                                  fill_genes));
}

void fill_coding(const Deletion& deletion, ValueWriter& out) {
  int64_t coding_bases = 0;
  int64_t untranslated_bases = 0;
  int64_t exons = 0;
  int64_t longest = 0;
  int64_t to_exon = reach;
  double greatest_share = 0;
  const std::vector<GeneLoss> losses = deletion.losses();
  for (const GeneLoss& loss : losses) {
    if (loss.transcript == nullptr) continue;
    coding_bases += loss.coding_bases;
    untranslated_bases += loss.exonic_bases - loss.coding_bases;
    exons += loss.exons;
    if (loss.exons > 0) longest = std::max(longest, loss.coding_length);
    greatest_share = std::max(greatest_share, share(loss.coding_bases, loss.coding_length));
    for (const pack::Exon exon : loss.transcript->exons) {
      to_exon = std::min(to_exon, deletion.distance(exon.start, exon.end));
    }
  }
  out.put(log_scale(coding_bases), log_scale(untranslated_bases), log_scale(exons), greatest_share,
          log_scale(longest), log_scale(std::ranges::count_if(losses, &GeneLoss::is_disrupted)),
          std::ranges::any_of(losses, &GeneLoss::shifts_frame),
          std::ranges::any_of(losses, &GeneLoss::loses_start), log_scale(to_exon));
}

Group coding_group(const pack::Pack& pack) {
  return needing_transcripts(pack, make_group("deletion_coding", "",
                                              {{"bases", 0, 20},
                                               {"utr_bases", 0, 20},
                                               {"exons", 0, 12},
                                               {"greatest_share", 0, 1},
                                               {"longest", 0, 17},
                                               {"disrupted", 0, 9},
                                               {"frameshift", 0, 1},
                                               {"start_lost", 0, 1},
                                               {"to_exon", 0, 19}},
                                              fill_coding));
}

Group exonic_group(const pack::Pack& pack) {
  const auto fill = [](const Deletion& deletion, ValueWriter& out) {
    std::vector<const pack::Transcript*> transcripts;
    deletion.cursor.find_transcripts(deletion.contig, deletion.start, deletion.end, transcripts);
    std::vector<const pack::Exon*> exons;
    for (const pack::Transcript* transcript : transcripts) {
      for (const pack::Exon& exon : transcript->exons) exons.push_back(&exon);
    }
    std::ranges::sort(exons, {}, &pack::Exon::start);
    out.put(log_scale(bases_within(deletion, exons)));
  };
  return needing_transcripts(pack, make_group("deletion_exonic", "", {{"bases", 0, 21}}, fill));
}

/// How much a gene's loss would matter, from 0 to 1, going by one column.
struct Weight {
  std::string name;
  float offset = 0;
  float slope = 1;
  uint32_t column = 0;

  float of(const pack::Gene* gene) const { return offset + slope * gene->values[column]; }

  /// A gene with no value adds nothing: the tables mostly lack the shortest and the duplicated.
  void put(const Deletion& deletion, std::span<const GeneLoss> losses, ValueWriter& out) const {
    float touched = 0;
    float cut = 0;
    float disrupted = 0;
    float total = 0;
    for (const GeneLoss& loss : losses) {
      const float weight = std::fmax(of(loss.gene), 0.0F);
      touched = std::max(touched, weight);
      if (loss.loses_exon()) cut = std::max(cut, weight);
      if (loss.loses_exon()) total += weight;
      if (loss.is_disrupted()) disrupted = std::max(disrupted, weight);
    }
    const std::vector<const pack::Gene*> neighbours = deletion.coding_genes(reach);
    float around = 0;
    for (const pack::Gene* gene : neighbours) around += std::fmax(of(gene), 0.0F);
    out.put(touched, cut, disrupted, log_scale(std::llround(total * 100)),
            around / static_cast<float>(std::max<size_t>(neighbours.size(), 1)));
  }
};

void add_burden_group(const pack::Pack& pack, std::string name, std::vector<Weight> weights,
                      std::vector<Group>& groups) {
  std::vector<Column> columns;
  std::vector<std::string> sources;
  for (Weight& weight : weights) {
    const auto column = pack.find_gene_column(weight.name);
    if (!column) return;
    weight.column = *column;
    sources.push_back(weight.name);
    columns.insert(columns.end(), {{weight.name + "_touched", 0, 1},
                                   {weight.name + "_cut", 0, 1},
                                   {weight.name + "_disrupted", 0, 1},
                                   {weight.name + "_total", 0, 14},
                                   {weight.name + "_around", 0, 1}});
  }
  const auto fill = [weights](const Deletion& deletion, ValueWriter& out) {
    const std::vector<GeneLoss> losses = deletion.losses();
    for (const Weight& weight : weights) weight.put(deletion, losses, out);
  };
  groups.push_back(
      needing_genes(make_group(std::move(name), join(sources, " and "), std::move(columns), fill)));
}

Group column_group(const pack::Pack& pack, uint32_t column) {
  const auto fill = [column](const Deletion& deletion, ValueWriter& out) {
    float least = missing;
    float greatest = missing;
    for (const pack::Gene* gene : deletion.coding_genes()) {
      least = std::fmin(least, gene->values[column]);
      greatest = std::fmax(greatest, gene->values[column]);
    }
    out.put(least, greatest);
  };
  const std::string& name = pack.gene_columns()[column];
  const Column range = gene_column_group(pack, column).schema.columns.front();
  Group group = needing_genes(
      make_group("deletion_gene_" + name, name,
                 {{"min", range.low, range.high}, {"max", range.low, range.high}}, fill));
  // ClinGen's scores are curated from the same cases that labels come from.
  group.by_default = !name.starts_with("clingen");
  return group;
}

Group intervals_group(const pack::Pack& pack, uint32_t set) {
  const auto fill = [set](const Deletion& deletion, ValueWriter& out) {
    std::vector<const pack::Interval*> found;
    deletion.cursor.find_intervals(set, deletion.contig, deletion.start, deletion.end, found);
    const int64_t bases = bases_within(deletion, found);
    out.put(share(bases, deletion.length()), log_scale(bases), !found.empty(),
            found.empty() ? missing : std::ranges::max(found, {}, &pack::Interval::value)->value);
    for (int64_t wider = 1024; found.empty() && wider < 4 * io::longest_contig; wider *= 4) {
      deletion.cursor.find_intervals(set, deletion.contig, deletion.start - wider,
                                     deletion.end + wider, found);
    }
    float nearest = missing;
    for (const pack::Interval* interval : found) {
      nearest = std::fmin(nearest, log_scale(deletion.distance(interval->start, interval->end)));
    }
    out.put(nearest);
  };
  const std::string& name = pack.interval_sets()[set];
  return make_group(
      "deletion_intervals_" + name, name,
      {{"share", 0, 1}, {"bases", 0, 24}, {"any", 0, 1}, {"max"}, {"distance", 0, 28}}, fill);
}

Group track_summary_group(const pack::Pack& pack, uint32_t track) {
  const auto fill = [track](const Deletion& deletion, ValueWriter& out) {
    std::vector<float> values;
    float greatest = missing;
    double total = 0;
    int64_t count = 0;
    for (int64_t from = deletion.start; from < deletion.end; from += std::ssize(values)) {
      values.resize(static_cast<size_t>(std::min<int64_t>(deletion.end - from, 4096)));
      deletion.cursor.read_track(track, deletion.contig, from, values);
      for (const float value : values) {
        if (std::isnan(value)) continue;
        greatest = count++ == 0 ? value : std::max(greatest, value);
        total += value;
      }
    }
    out.put(greatest, count > 0 ? total / static_cast<double>(count) : missing);
  };
  const std::string& name = pack.tracks()[track];
  const auto [low, high] = pack.track_range(track);
  Group group =
      make_group("deletion_track_" + name, name, {{"max", low, high}, {"mean", low, high}}, fill);
  // It reads every deleted base, which makes training on large deletions slow.
  group.by_default = false;
  group.has_data = [](const Locus& locus) {
    const Deletion deletion(locus);
    return deletion.cursor.covers(deletion.contig, deletion.start, deletion.end);
  };
  return group;
}

}  // namespace

std::vector<Group> deletion_groups(const pack::Pack& pack) {
  std::vector<Group> groups = {genes_group(), coding_group(pack), exonic_group(pack)};
  // LOEUF runs from 0, for the most constrained, to 2.
  add_burden_group(pack, "deletion_constraint", {{"pli"}, {"loeuf", 1, -0.5F}}, groups);
  add_burden_group(pack, "deletion_dosage", {{"phaplo"}, {"ptriplo"}}, groups);
  for (uint32_t column = 0; column < pack.gene_columns().size(); ++column) {
    groups.push_back(column_group(pack, column));
  }
  for (uint32_t set = 0; set < pack.interval_sets().size(); ++set) {
    groups.push_back(intervals_group(pack, set));
  }
  for (uint32_t track = 0; track < pack.tracks().size(); ++track) {
    groups.push_back(track_summary_group(pack, track));
  }
  return groups;
}

}  // namespace varfed::features
