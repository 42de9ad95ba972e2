#include "protein/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "base/exact_math.hpp"
#include "base/strings.hpp"
#include "protein/homologues.hpp"

namespace varfed::protein {
namespace {

constexpr std::string_view primate_genomes[] = {"calJac", "chlSab", "gorGor", "macFas", "micMur",
                                                "nasLar", "nomLeu", "otoGar", "panPan", "panTro",
                                                "papAnu", "ponAbe", "rheMac", "saiBol", "tarSyr"};
constexpr size_t most_species = 1000;
constexpr size_t most_hits = 10'000;

float sum_of(const Shares& shares) { return std::accumulate(shares.begin(), shares.end(), 0.0F); }

/// A set counts for `most` when it is deep, and for half of that at a depth of `half`.
void add_mass(const Tally& tally, float most, float half, Shares& masses) {
  const float weight = most * tally.depth / (tally.depth + half);
  for (size_t index = 0; index < residue_count; ++index)
    masses[index] += weight * tally.shares[index];
}

float variation_in(const Tally& tally, char human) {
  if (tally.depth == 0 || residue_index(human) == residue_count) return 0;
  return std::sqrt(std::max(1 - tally.shares[residue_index(human)], 0.0F));
}

class Gathering : public ProteomeEvidence {
 public:
  void read_proteome(io::LineReader& lines);
  void read_mammals(io::LineReader& lines, const std::vector<bool>& is_primate);
  void read_homologues(io::LineReader& lines);
  void read_paralogues(io::LineReader& lines);

 private:
  size_t number_of(std::string_view accession, const io::LineReader& lines) const;
  Hit read_hit(size_t protein, std::string_view& cells, const io::LineReader& lines) const;
  void add_homologues(size_t protein, std::span<const Aligned> hits);

  std::map<std::string, size_t, std::less<>> numbers_;
};

void Gathering::read_proteome(io::LineReader& lines) {
  for (std::string_view line; lines.next(line);) {
    if (line.starts_with('>')) {
      if (proteins.size() == most_proteins) lines.fail("there are over {} proteins", most_proteins);
      const std::string accession(take_until(line, ' ').substr(1));
      if (!numbers_.emplace(accession, proteins.size()).second) lines.fail("a name is repeated");
      proteins.push_back({std::string(take_until(line, ' ')), accession, "", proteins.size()});
      continue;
    }
    if (proteins.empty()) lines.fail("this is not FASTA");
    std::string& sequence = proteins.back().sequence;
    sequence += line.substr(0, line.find_last_not_of('*') + 1);
    if (sequence.size() > longest_protein) lines.fail("a protein is over {} long", longest_protein);
  }
  for (const FittedProfiles::Isoform& protein : proteins)
    evidence.emplace_back(protein.sequence.size());
}

size_t Gathering::number_of(std::string_view accession, const io::LineReader& lines) const {
  const auto found = numbers_.find(accession);
  if (found == numbers_.end()) lines.fail("the proteome has no {}", quote(accession));
  return found->second;
}

void Gathering::read_mammals(io::LineReader& lines, const std::vector<bool>& is_primate) {
  std::vector<Aligned> rows(is_primate.size());
  for (std::string_view line; lines.next(line);) {
    if (!line.starts_with('>')) lines.fail("a protein's name should come after its last species");
    const size_t protein = number_of(line.substr(1), lines);
    const std::string& human = proteins[protein].sequence;
    if (!lines.next(line) || !line.starts_with(human)) lines.fail("this is not the human protein");
    for (Aligned& row : rows) {
      if (!lines.next(line) || line.size() < human.size()) lines.fail("a species is cut short");
      row.letters.resize(human.size());
      std::ranges::transform(human, line, row.letters.begin(),
                             [](char ours, char theirs) { return theirs == '.' ? ours : theirs; });
    }
    const Tallies tallies = tally_mammals(human, rows, is_primate);
    for (size_t place = 0; place < human.size(); ++place) {
      const auto& [nearer, farther] = tallies[place];
      Evidence& residue = evidence[protein][place];
      add_mass(nearer, 0.4F, 4, residue.masses[0]);
      add_mass(farther, 0.6F, 8, residue.masses[0]);
      residue.variation[mammals] = cube_root(sum_of(changes_in(residue.masses[0], human[place])));
      residue.variation[primates] = variation_in(nearer, human[place]);
      residue.mammal_depth = (nearer.depth + farther.depth) / static_cast<float>(rows.size());
    }
  }
}

size_t take_place(std::string_view& cells, const io::LineReader& lines) {
  const std::optional<int64_t> place = parse_integer(take_until(cells, '\t'));
  if (place < 1 || place > int64_t{longest_protein}) lines.fail("a start is no place in a protein");
  return static_cast<size_t>(*place - 1);
}

Hit Gathering::read_hit(size_t protein, std::string_view& cells,
                        const io::LineReader& lines) const {
  const size_t start = take_place(cells, lines);
  try {
    return read_traceback(take_until(cells, '\t'), proteins[protein].sequence, start);
  } catch (const Error& error) {
    lines.fail("{}", error.what());
  }
}

void Gathering::add_homologues(size_t protein, std::span<const Aligned> hits) {
  const std::string& human = proteins[protein].sequence;
  const Tallies tallies = tally_homologues(human, hits);
  for (size_t place = 0; place < human.size(); ++place) {
    const auto& [close, distant] = tallies[place];
    Evidence& residue = evidence[protein][place];
    add_mass(close, 0.3F, 2, residue.masses[1]);
    add_mass(distant, 0.08F, 5, residue.masses[1]);
    residue.variation[close_homologues] = variation_in(close, human[place]);
    residue.variation[distant_homologues] = variation_in(distant, human[place]);
    residue.homologue_depths = {close.depth, distant.depth};
  }
}

void Gathering::read_homologues(io::LineReader& lines) {
  std::vector<bool> done(proteins.size());
  std::vector<Aligned> hits;
  size_t current = 0;
  for (std::string_view line; lines.next(line);) {
    const size_t protein = number_of(take_until(line, '\t'), lines);
    if (protein != current && !hits.empty()) {
      add_homologues(current, hits);
      done[current] = true;
      hits.clear();
    }
    if (done[protein]) lines.fail("a protein's hits are not together");
    if (hits.size() == most_hits) lines.fail("a protein has over {} hits", most_hits);
    current = protein;
    hits.push_back(read_hit(protein, line, lines).aligned);
  }
  if (!hits.empty()) add_homologues(current, hits);
}

/// What mammals tolerate in one protein of a family, they mostly tolerate in the others.
void Gathering::read_paralogues(io::LineReader& lines) {
  constexpr float same_gene = 0.97F;
  for (std::string_view line; lines.next(line);) {
    const size_t protein = number_of(take_until(line, '\t'), lines);
    const auto [aligned, offsets] = read_hit(protein, line, lines);
    const size_t other = number_of(take_until(line, '\t'), lines);
    const size_t other_start = take_place(line, lines);
    const std::string& human = proteins[protein].sequence;
    const std::vector<float> identity = local_identity(human, aligned);
    const auto length = static_cast<float>(identity.size());
    if (std::accumulate(identity.begin(), identity.end(), 0.0F) > same_gene * length) continue;
    for (size_t along = 0; along < offsets.size(); ++along) {
      const size_t other_place = other_start + offsets[along];
      if (aligned.letters[along] == '-' || other_place >= evidence[other].size()) continue;
      const Evidence& theirs = evidence[other][other_place];
      Evidence& ours = evidence[protein][aligned.start + along];
      const float weight = identity[along] * identity[along] * theirs.mammal_depth;
      ours.paralogue_weight += weight;
      ours.variation[paralogues] += weight * theirs.variation[mammals];
      if (aligned.letters[along] != human[aligned.start + along]) continue;
      ours.alike_paralogue_weight += weight;
      const Shares changes = changes_in(theirs.masses[0], aligned.letters[along]);
      for (size_t index = 0; index < residue_count; ++index) {
        ours.paralogue_shares[index] += weight * changes[index];
      }
    }
  }
}

std::vector<bool> read_primates(io::LineReader& lines) {
  std::vector<bool> is_primate;
  for (std::string_view line; lines.next(line);) {
    if (is_primate.size() == most_species) lines.fail("there are over {} species", most_species);
    is_primate.push_back(std::ranges::count(primate_genomes, line.substr(0, 6)) > 0);
  }
  if (is_primate.empty()) lines.fail("there is no species");
  return is_primate;
}

}  // namespace

float cube_root(float value) {
  return value > 0 ? static_cast<float>(exact::exp(exact::log(value) / 3)) : 0;
}

Shares changes_in(Shares masses, char human) {
  const float total = sum_of(masses) + 0.1F;
  for (float& mass : masses) mass /= total;
  if (residue_index(human) < residue_count) masses[residue_index(human)] = 0;
  return masses;
}

ProteomeEvidence gather_evidence(const FitSources& sources) {
  Gathering gathering;
  gathering.read_proteome(sources.proteome);
  gathering.read_mammals(sources.mammals, read_primates(sources.species));
  gathering.read_homologues(sources.homologues);
  gathering.read_paralogues(sources.paralogues);
  return gathering;
}

}  // namespace varfed::protein
