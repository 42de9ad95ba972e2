#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/source.hpp"
#include "protein/exons.hpp"
#include "protein/profile.hpp"

// A .vfprofiles file is a magic word, a version, the head's size and its CRC-32; the head, which
// is the arrays of Index in their order; and then each protein's codes, two bytes to a residue.
// The low 15 bits number its column. The top bits of eight residues, lowest first, number their
// region, and a protein is padded to whole regions.
namespace varfed::protein {

inline constexpr size_t longest_protein = 65'535;
inline constexpr size_t most_proteins = 65'535;
inline constexpr size_t most_columns = 32'768;
inline constexpr size_t most_regions = 256;

/// Says that some residues of a transcript's protein are those of a stored one. The stretches of
/// one transcript lie together, and a gene's preferred transcript comes first.
struct Stretch {
  uint32_t gene = 0;        ///< gene_key of its symbol
  uint32_t transcript = 0;  ///< transcript_key of its accession
  uint16_t protein = 0;
  uint16_t isoform_length = 0;
  uint16_t in_isoform = 0;
  uint16_t in_protein = 0;
  uint16_t length = 0;
  uint16_t guessed = 0;  ///< 1 where only a residue that agrees can show that it holds
};

/// The same for any case of a symbol.
uint32_t gene_key(std::string_view symbol);
/// The same for any version of an accession.
uint32_t transcript_key(std::string_view accession);

struct Index {
  struct Protein {
    uint32_t first_code = 0;
    uint32_t checksum = 0;  ///< the CRC-32 of its codes
    uint16_t length = 0;
    Summary summary;
  };

  std::vector<Column> columns;
  std::vector<Region> regions;
  std::vector<Exchange> exchanges;
  std::vector<Protein> proteins;
  std::vector<Stretch> stretches;      ///< by gene
  std::vector<uint32_t> words;         ///< every protein's sketch, ascending
  std::vector<uint16_t> word_sources;  ///< the protein of each of those
};

/// What the fitter makes, and `save_profiles` stores.
struct FittedProfiles {
  /// A transcript that annotations may name, with its own numbering.
  struct Isoform {
    std::string gene;
    std::string transcript;
    std::string sequence;
    size_t protein = 0;
    /// Where `sequence` is all X, its introns show how it matches the protein.
    std::vector<Junction> junctions;
  };

  std::vector<Column> columns;
  std::vector<Region> regions;
  std::vector<Exchange> exchanges;
  std::vector<Profile> proteins;  ///< without their views of those three
  std::vector<Isoform> isoforms;  ///< the earlier of a gene's is preferred
};

Bytes save_profiles(const FittedProfiles& fitted);

/// Any number of threads may share one. Every read is verified: damage is an Error, never a value.
class ProfileFile {
 public:
  /// Reads the head alone.
  explicit ProfileFile(std::unique_ptr<io::RangeSource> source);

  const Index& index() const { return index_; }
  /// Replaces `profile` with that of one of the index's proteins.
  void read(size_t protein, Profile& profile) const;

 private:
  std::unique_ptr<io::RangeSource> source_;
  Index index_;
  std::string residues_;  ///< of each column, packed so that they stay in the processor's cache
  uint64_t codes_start_ = 0;
};

/// The bytes of models/human.vfprofiles. They are too many to compile into the core, so each
/// program that links it defines this.
std::unique_ptr<io::RangeSource> open_shipped_bytes();

/// Opened when first asked for.
const ProfileFile& shipped_file();

}  // namespace varfed::protein
