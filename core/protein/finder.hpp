#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protein/alignment.hpp"
#include "protein/profile_file.hpp"

namespace varfed::protein {

/// A residue as an annotation or a report names it, without the sequence around it.
struct ResidueName {
  std::string_view gene;
  std::string_view transcript;  ///< may be empty
  int64_t position = 0;         ///< from 1
  char residue = 0;
  int64_t length = 0;  ///< of that protein; 0 if it is not known
};

/// Finds a residue's place in the profiles. Make one for each thread. A Place lasts until the
/// next call, and is empty unless the profile has the same residue there.
class ProfileFinder {
 public:
  /// Reads the shipped profiles, and opens them only when they are needed.
  ProfileFinder() = default;
  explicit ProfileFinder(const ProfileFile& file) : file_(&file) {}

  /// The gene's symbol is a hint that saves a search: the sequence decides.
  Place by_sequence(std::string_view gene, std::string_view sequence, int64_t position);

  /// Whether the name's transcript or length tells which isoform it counts along.
  bool knows_isoform(const ResidueName& name);
  /// Where that is not told, each of the gene's isoforms is tried, the preferred one first.
  Place by_name(const ResidueName& name);
  /// Of the isoform in which `by_name` finds the residue, or else of the gene's preferred one.
  /// It is 0 for a gene without a profile.
  int64_t length_of(const ResidueName& name);
  /// What the gene's isoform of that length has there; 0 if that is not known.
  char residue_of(std::string_view gene, int64_t length, int64_t position);

  /// The stored protein of the gene's isoform that is nearest to that length.
  std::optional<size_t> protein_of(std::string_view gene, int64_t length);
  /// The stored protein that shares most with the sequence, if that is half of the shorter.
  std::optional<size_t> closest_protein(std::string_view gene, std::string_view sequence);

 private:
  const ProfileFile& file();
  const Profile& profile_of(size_t protein);
  std::span<const Stretch> stretches_of(std::string_view gene);
  std::vector<size_t> proteins_with_words_of(std::string_view sequence);
  Place place_in(const Stretch& stretch, int64_t position);
  const Stretch* stretch_with(const ResidueName& name);

  const ProfileFile* file_ = nullptr;
  // Variants come gene by gene, so the last answers are usually the next.
  std::optional<size_t> loaded_;
  Profile profile_;
  std::string gene_;
  std::string sequence_;
  std::optional<size_t> closest_;
  std::vector<Run> runs_;
};

}  // namespace varfed::protein
