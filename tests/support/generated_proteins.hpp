#pragma once

#include <array>
#include <deque>
#include <string>

#include "base/random.hpp"
#include "protein/fit.hpp"

namespace varfed::testing {

inline std::string generated_protein(size_t length, uint64_t seed) {
  Random random(seed);
  std::string sequence;
  while (sequence.size() < length) sequence += protein::residue_letters[random.below(20)];
  return sequence;
}

/// The texts of protein::FitSources, in its order.
using FitTexts = std::array<std::string, 5>;

/// Two generated proteins of 40 residues that share their first 20. In the first, a chimpanzee has
/// W for residue 3, a mouse has Y for residue 5, and a homologue has C for residue 12.
inline FitTexts generated_family() {
  const std::string first = "MKTAEGLLDRSVQAPNHIFE" + generated_protein(20, 1);
  const std::string second = first.substr(0, 20) + generated_protein(20, 2);
  const std::string same(35, '.');
  std::string differences;
  for (size_t place = 20; place < 24; ++place) (differences += second[place]) += first[place];
  return {text(">T1 ONE\n{}*\n>T2 TWO\n{}\n", first, second), "panTro5\nmm10\n",
          text(">T1\n{}*\n..W..{}?\n?-..Y{}?\n", first, same, same), "T1\t2\t10VC3-K5\n",
          text("T2\t1\t20{}\tT1\t1\n", differences)};
}

inline protein::FittedProfiles fit_texts(const FitTexts& texts) {
  std::deque<io::MemorySource> sources;
  std::deque<io::LineReader> lines;
  for (const std::string& content : texts)
    lines.emplace_back(sources.emplace_back("text", content));
  return protein::fit_profiles({lines[0], lines[1], lines[2], lines[3], lines[4]});
}

inline protein::ProfileFile open_profiles(Bytes bytes) {
  return protein::ProfileFile(
      std::make_unique<io::MemoryRangeSource>("profiles", std::move(bytes)));
}

}  // namespace varfed::testing
