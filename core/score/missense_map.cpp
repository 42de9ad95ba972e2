#include "score/missense_map.hpp"

#include "base/format.hpp"
#include "io/variant_name.hpp"
#include "protein/profile.hpp"

namespace varfed::score {

std::optional<NamedProtein> protein_of(annotate::Annotator& annotator) {
  const annotate::Effect& effect = annotator.annotated().effect;
  NamedProtein named{.gene = std::string(effect.gene)};
  if (effect.model != nullptr && effect.model->is_coding()) {
    const annotate::Spliced& spliced = annotator.spliced(effect);
    named.transcript = effect.transcript;
    named.sequence = spliced.protein().substr(0, spliced.protein_length());
  } else if (effect.model == nullptr) {
    const int64_t length =
        annotator.profiles().length_of({effect.gene, effect.transcript, effect.protein_position,
                                        effect.ref_residue, effect.protein_length});
    for (int64_t position = 1; position <= length; ++position) {
      const char residue = annotator.profiles().residue_of(effect.gene, length, position);
      named.sequence += residue == 0 ? 'X' : residue;
    }
  }
  if (named.sequence.find_first_not_of('X') == std::string::npos) return std::nullopt;
  return named;
}

std::vector<std::optional<MissenseScore>> score_missense(Scorer& scorer, const NamedProtein& named,
                                                         size_t first, size_t count) {
  const std::string_view residues = std::string_view(named.sequence).substr(first, count);
  io::Chunk chunk;
  std::vector<size_t> cells;
  io::VariantName name{.accession = named.transcript, .gene = named.gene};
  for (size_t place = 0; place < residues.size(); ++place) {
    if (protein::residue_index(residues[place]) == protein::residue_count) continue;
    for (const char other : protein::residue_letters) {
      if (other == residues[place]) continue;
      name.protein = text("p.{}{}{}", residues[place], first + place + 1, other);
      chunk.text +=
          text(".\t0\t.\tN\t{}\t.\t.\t{}={}\n", io::name_alt, io::name_info_key, name.written());
      cells.push_back(place * protein::residue_count + protein::residue_index(other));
    }
  }
  const std::vector<Result>& results = scorer.score(chunk).results;
  std::vector<std::optional<MissenseScore>> scores(residues.size() * protein::residue_count);
  for (size_t index = 0; index < cells.size(); ++index) {
    const Result& result = results.at(index);
    if (result.submodel != nullptr) scores[cells[index]] = {result.score, result.verdict.call};
  }
  return scores;
}

}  // namespace varfed::score
