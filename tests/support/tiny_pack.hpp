#pragma once

#include <string>
#include <utility>
#include <vector>

#include "genome/pack.hpp"
#include "genome/pack_build.hpp"

namespace varfed::testing {

/// The text of each file. Those that are empty are not used.
struct TinyPack {
  std::string fasta;
  std::string genes;                                        ///< GFF3, GTF or refFlat
  std::vector<std::pair<std::string, std::string>> tracks;  ///< a name, and wiggle or BED
  std::vector<std::string> gene_tables;
  std::string gene_network;
  std::string mane;
  std::string frequencies;
  std::string regions;
};

inline PackInputs inputs_of(const TinyPack& files) {
  const auto open = [](const std::string& name, const std::string& content) {
    return content.empty() ? nullptr : std::make_unique<MemorySource>(name, content);
  };
  PackInputs inputs{.genome = std::make_unique<MemorySource>("genome.fa", files.fasta),
                    .genes = std::make_unique<MemorySource>("genes.gff", files.genes),
                    .gene_network = open("edges.tsv", files.gene_network),
                    .mane = open("mane.tsv", files.mane),
                    .frequencies = open("sites.vcf", files.frequencies),
                    .regions = open("regions.bed", files.regions)};
  for (const auto& [name, content] : files.tracks) {
    inputs.tracks.push_back({name, std::make_unique<MemorySource>(name, content)});
  }
  for (const std::string& table : files.gene_tables) {
    inputs.gene_tables.push_back(std::make_unique<MemorySource>("table.tsv", table));
  }
  return inputs;
}

inline Bytes pack_bytes(const PackInputs& inputs) {
  MemorySink sink;
  build_pack(inputs, sink);
  return std::move(sink.bytes);
}

inline Pack pack_from(Bytes bytes) {
  return Pack(std::make_unique<MemoryRangeSource>("tiny.vfpack", std::move(bytes)));
}

/// A pack in memory, built from text.
inline Pack tiny_pack(const TinyPack& files) { return pack_from(pack_bytes(inputs_of(files))); }

}  // namespace varfed::testing
