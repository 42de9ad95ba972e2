#pragma once

#include <string>
#include <utility>
#include <vector>

#include "pack/build.hpp"
#include "pack/pack.hpp"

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
  std::string clinvar;
  bool exome = false;
};

inline pack::PackInputs inputs_of(const TinyPack& files) {
  const auto open = [](const std::string& name, const std::string& content) {
    return content.empty() ? nullptr : std::make_unique<io::MemorySource>(name, content);
  };
  pack::PackInputs inputs{.genome = std::make_unique<io::MemorySource>("genome.fa", files.fasta),
                          .genes = std::make_unique<io::MemorySource>("genes.gff", files.genes),
                          .gene_network = open("edges.tsv", files.gene_network),
                          .mane = open("mane.tsv", files.mane),
                          .frequencies = open("sites.vcf", files.frequencies),
                          .regions = open("regions.bed", files.regions),
                          .clinvar = open("clinvar.vcf", files.clinvar),
                          .exome = files.exome};
  for (const auto& [name, content] : files.tracks) {
    inputs.tracks.push_back({name, std::make_unique<io::MemorySource>(name, content)});
  }
  for (const std::string& table : files.gene_tables) {
    inputs.gene_tables.push_back(std::make_unique<io::MemorySource>("table.tsv", table));
  }
  return inputs;
}

inline Bytes pack_bytes(const pack::PackInputs& inputs) {
  io::MemorySink sink;
  pack::build_pack(inputs, sink);
  return std::move(sink.bytes);
}

inline pack::Pack pack_from(Bytes bytes) {
  return pack::Pack(std::make_unique<io::MemoryRangeSource>("tiny.vfpack", std::move(bytes)));
}

/// A pack in memory, built from text.
inline pack::Pack tiny_pack(const TinyPack& files) {
  return pack_from(pack_bytes(inputs_of(files)));
}

}  // namespace varfed::testing
