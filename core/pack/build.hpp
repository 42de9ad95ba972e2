#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace varfed::pack {

class Pack;

/// The files of a pack. Each is read once, front to back, and its content tells its format.
struct PackInputs {
  struct Track {
    std::string name;
    /// bigWig (which is opened again, by its name), wiggle or bedGraph; or BED or narrowPeak.
    std::unique_ptr<io::Source> source;
  };

  std::unique_ptr<io::Source> genome;  ///< FASTA or 2bit
  std::unique_ptr<io::Source> genes;   ///< GFF3, GTF or refFlat
  std::vector<Track> tracks;
  std::vector<std::unique_ptr<io::Source>> gene_tables;
  // These may be null.
  std::unique_ptr<io::Source> gene_network;
  std::unique_ptr<io::Source> mane;         ///< MANE's summary, which pairs Ensembl and RefSeq ids
  std::unique_ptr<io::Source> frequencies;  ///< a sites VCF
  std::unique_ptr<io::Source> regions;      ///< BED
  std::unique_ptr<io::Source> clinvar;      ///< ClinVar's VCF
  std::string frequency_key;                ///< empty for AF, or else dbSNP's keys
  /// Keeps one transcript for each gene, its exons, and the neighbourhood of each pathogenic
  /// variant of ClinVar, besides any `regions`.
  bool exome = false;

  /// Takes a source by its role in a recipe. `name` is a track's.
  void add(std::string_view role, const std::string& name, std::unique_ptr<io::Source> source);
};

struct BuildListener {
  std::function<void(std::string_view)> progress = [](std::string_view) {};
  std::function<void(std::string_view)> warning = [](std::string_view) {};
};

/// Streams a pack to `sink`. Only genes, intervals, ClinVar and one contig's frequencies are held
/// in memory.
void build_pack(const PackInputs& inputs, io::Sink& sink, const BuildListener& listener = {});

/// Streams a copy of `pack` that has this ClinVar in place of any other.
void refresh_clinvar(const Pack& pack, io::Source& clinvar, io::Sink& sink,
                     const BuildListener& listener = {});

}  // namespace varfed::pack
