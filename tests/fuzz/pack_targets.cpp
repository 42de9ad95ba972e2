// Packs, and the files that they are built from.
#include "io/sequences.hpp"
#include "pack/pages.hpp"
#include "pack/recipe.hpp"
#include "support/tiny_gene.hpp"
#include "target.hpp"
#include "tiny_genome.hpp"

namespace varfed::fuzz {
namespace {

using namespace std::string_view_literals;
using testing::TinyPack;

void run_gene_models(std::string_view input) {
  build_and_use(testing::inputs_of({.fasta = tiny_sources().fasta, .genes = std::string(input)}));
}

std::vector<std::pair<std::string_view, std::string*>> sources_by_kind(TinyPack& files) {
  return {{"genome", &files.fasta},
          {"track", &files.tracks[0].second},
          {"intervals", &files.tracks[1].second},
          {"gene table", files.gene_tables.data()},
          {"gene network", &files.gene_network},
          {"mane", &files.mane},
          {"frequencies", &files.frequencies},
          {"clinvar", &files.clinvar},
          {"regions", &files.regions}};
}

void run_pack_sources(std::string_view input) {
  const std::string_view kind = take_kind(input);
  if (kind == "recipe") {
    for (const pack::RecipeSource& source : pack::parse_recipe(input, "recipe").sources) {
      const std::string name = source.file_name();
      require(!name.empty() && name != ".." && name.find('/') == std::string::npos,
              "a download stays in its folder");
    }
    return;
  }
  TinyPack files = tiny_sources();
  for (const auto& [name, content] : sources_by_kind(files)) {
    if (name != kind || input.empty()) continue;
    *content = input;
    return build_and_use(testing::inputs_of(files));
  }
  throw Error("there is no such source");
}

/// One sequence, "1", of 400 bases with a gap and a masked stretch.
std::string two_bit() {
  ByteWriter out;
  for (const uint32_t word : {io::two_bit_magic, 0U, 1U, 0U}) out.put(word);
  out.put_raw(as_bytes("\0011"));
  for (const uint32_t word : {22, 400, 1, 10, 5, 1, 30, 8, 0}) out.put(word);
  const std::string& bases = testing::tiny_gene::sequence();
  for (size_t first = 0; first < 400; first += 4) {
    size_t packed = 0;
    for (const char base : bases.substr(first, 4)) packed = packed * 4 + "TCAG"sv.find(base);
    out.put(static_cast<uint8_t>(packed));
  }
  return to_string(out.bytes());
}

std::vector<std::string> pack_source_seeds() {
  std::vector<std::string> seeds{text("recipe\n{}", pack::bundled_recipe("GRCh38"))};
  TinyPack files = tiny_sources();
  files.fasta.resize(500);
  for (const auto& [name, content] : sources_by_kind(files)) {
    seeds.push_back(text("{}\n{}", name, *content));
  }
  seeds.push_back("genome\n" + two_bit());
  return seeds;
}

/// The input is a pack's stream, which gets its pages' checksums here.
void run_packs(std::string_view input) {
  constexpr size_t trailer_size = 24;
  const size_t body = input.size() - std::min(input.size(), trailer_size);
  io::MemorySink file;
  pack::PageWriter pages(file);
  pages.write(as_bytes(input.substr(0, body)));
  pages.finish(as_bytes(input.substr(body)));
  const pack::Pack pack = testing::pack_from(std::move(file.bytes));
  accepts([&] { pack.verify(); });
  use_pack(pack);
}

std::vector<std::string> pack_seeds() {
  // Regions leave out most of the bases, which hold nothing for a parser.
  TinyPack files = tiny_sources();
  files.regions = "1\t100\t320\n2\t5900\t6100\n";
  const io::MemoryRangeSource file("pack", testing::pack_bytes(testing::inputs_of(files)));
  return {
      to_string(pack::read_extent(file, {0, file.size() / pack::page_size * pack::page_payload}))};
}

}  // namespace

const Target gene_models{"gene_models", run_gene_models,
                         [] { return std::vector{tiny_sources().genes}; }};
const Target pack_sources{"pack_sources", run_pack_sources, pack_source_seeds};
const Target packs{"packs", run_packs, pack_seeds};

}  // namespace varfed::fuzz
