#include "model/verdict.hpp"

#include <cmath>

#include "base/strings.hpp"

namespace varfed::model {
namespace {

bool is_autosome(std::string_view contig) {
  return !contig.empty() && contig.size() <= 2 && is_digit(contig.front());
}

using Tables = std::vector<Calibration::Table>;

// A table is stored as runs of equal verdicts: most strata of a class have one.
void save_tables(const Tables& tables, ByteWriter& out) {
  out.put(static_cast<uint8_t>(tables.size()));
  for (const Calibration::Table& table : tables) {
    for (size_t bin = 0; bin < score_bins;) {
      const Verdict& verdict = table[bin];
      uint8_t run = 0;
      for (; bin < score_bins && table[bin] == verdict; ++bin) ++run;
      out.put(run);
      out.put(verdict.likelihood_ratio);
      out.put(verdict.call);
      out.put(static_cast<uint8_t>(verdict.high_confidence));
      out.put(verdict.evidence);
      out.put(verdict.caveat);
    }
  }
}

Tables load_tables(ByteReader& in) {
  Tables tables(in.get<uint8_t>());
  for (size_t stratum = 0; stratum < tables.size(); ++stratum) {
    for (size_t bin = 0; bin < score_bins;) {
      const size_t run = in.get<uint8_t>();
      const Verdict verdict = {
          .likelihood_ratio = in.get<float>(),
          .call = in.get<Call>(),
          .high_confidence = in.get<uint8_t>() != 0,
          .evidence = in.get<Evidence>(),
          .caveat = in.get<Caveat>(),
          .loss_of_function = dataset::is_loss_of_function(static_cast<dataset::Stratum>(stratum))};
      if (run == 0 || bin + run > score_bins || !std::isnormal(verdict.likelihood_ratio) ||
          verdict.likelihood_ratio < 0 || verdict.call > Call::damaging ||
          verdict.evidence < Evidence::bp4_very_strong ||
          verdict.evidence > Evidence::pp3_very_strong ||
          verdict.caveat > Caveat::untested_chromosome) {
        in.fail("its calibration holds an impossible verdict");
      }
      std::fill_n(tables[stratum].begin() + bin, run, verdict);
      bin += run;
    }
  }
  return tables;
}

}  // namespace

std::string_view name_of(Call call) {
  constexpr std::array<std::string_view, 3> names = {"uncertain", "tolerated", "damaging"};
  return names[static_cast<size_t>(call)];
}

std::string_view name_of(Evidence evidence) {
  constexpr std::array<std::string_view, 9> names = {
      "BP4_VeryStrong", "BP4_Strong",   "BP4_Moderate", "BP4_Supporting", "",
      "PP3_Supporting", "PP3_Moderate", "PP3_Strong",   "PP3_VeryStrong"};
  return names[static_cast<int>(evidence) - static_cast<int>(Evidence::bp4_very_strong)];
}

std::string_view note_for(Caveat caveat) {
  constexpr std::array<std::string_view, 5> notes = {
      "", "the model is not calibrated", "the model is untested on this kind of variant",
      "the model misses most pathogenic variants of this kind",
      "the model is untested on this chromosome"};
  return notes[static_cast<size_t>(caveat)];
}

Verdict Calibration::verdict(float score, dataset::Stratum stratum, std::string_view contig) const {
  const auto index = static_cast<size_t>(stratum);
  if (index >= tables.size()) return {.loss_of_function = dataset::is_loss_of_function(stratum)};
  const Verdict& found = tables[index][score_bin(score)];
  if (contig.empty() || is_autosome(contig)) return found;
  if (contig == "X" && index < x_tables.size()) {
    Verdict own = x_tables[index][score_bin(score)];
    // Equal scores rank alike on every chromosome, and the autosomes have far more rows to say how.
    if (found.caveat != Caveat::untested_kind) own.likelihood_ratio = found.likelihood_ratio;
    if (own.caveat != Caveat::untested_kind) return own;
  }
  // Loss of function is called from the consequence, which means the same on X.
  if (contig == "X" && found.loss_of_function) return found;
  return {.likelihood_ratio = found.likelihood_ratio,
          .caveat = Caveat::untested_chromosome,
          .loss_of_function = found.loss_of_function};
}

void save_calibration(const Calibration& calibration, ByteWriter& out) {
  save_tables(calibration.x_tables, out);
  save_tables(calibration.tables, out);
}

Calibration load_calibration(ByteReader& in) {
  Calibration calibration;
  calibration.x_tables = load_tables(in);
  calibration.tables = load_tables(in);
  return calibration;
}

}  // namespace varfed::model
