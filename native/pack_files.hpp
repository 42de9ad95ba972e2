#pragma once

#include "command.hpp"
#include "pack/build.hpp"

namespace varfed::native {

/// The paths of a pack's sources. Those that are empty are not used.
struct PackFiles {
  std::string genome;
  std::string genes;
  std::vector<std::string> tracks;  ///< each NAME=FILE
  std::vector<std::string> gene_tables;
  std::string gene_network;
  std::string mane;
  std::string frequencies;
  std::string frequency_key;
  std::string clinvar;
  bool exome = false;
  std::string regions;
  std::string output;

  /// The options that `pack build` and `pack fetch` share: all but the genome, genes and MANE.
  std::vector<Option> options();
  /// Finds slips in the paths given so far, before any long work starts.
  void check_own() const;
  void build() const;
};

/// Shows progress and warnings on standard error.
pack::BuildListener console_listener();

}  // namespace varfed::native
