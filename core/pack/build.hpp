#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace varfed::pack {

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
  std::string frequency_key = "AF";
};

struct BuildListener {
  std::function<void(std::string_view)> progress = [](std::string_view) {};
  std::function<void(std::string_view)> warning = [](std::string_view) {};
};

/// Streams a pack to `sink`. Only genes, intervals and one contig's frequencies are held in memory.
void build_pack(const PackInputs& inputs, io::Sink& sink, const BuildListener& listener = {});

}  // namespace varfed::pack
