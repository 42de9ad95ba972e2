#pragma once

#include "support/tiny_pack.hpp"

namespace varfed::fuzz {

/// The generated gene of support/tiny_gene.hpp, with a source of every kind.
const testing::TinyPack& tiny_sources();
const pack::Pack& tiny_genome();

/// A VCF with changes of every kind in and around that gene.
const std::string& tiny_variants();

/// Scores `input` with the bundled models, writes the results in every format, and checks that
/// each allele has a score or a reason.
void score_all(std::string_view input, const pack::Pack* pack);

/// Scores `tiny_variants` against a pack, and computes every feature that it supplies.
void use_pack(const pack::Pack& pack);
/// Builds a pack, requires it to be sound, and uses it.
void build_and_use(const pack::PackInputs& inputs);

}  // namespace varfed::fuzz
