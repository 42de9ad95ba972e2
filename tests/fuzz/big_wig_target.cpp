// bigWig, which libBigWig reads once our checks have passed it.
#include <bigWig.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <random>

#include "io/file.hpp"
#include "target.hpp"
#include "tiny_genome.hpp"

namespace varfed::fuzz {
namespace {

/// libBigWig reads and writes only named files.
struct ScratchFile {
  std::string path =
      std::filesystem::temp_directory_path() / text("varfed-{}.bw", std::random_device()());
  ~ScratchFile() { static_cast<void>(std::remove(path.c_str())); }
};

void run_big_wig(std::string_view input) {
  const ScratchFile file;
  std::ofstream(file.path, std::ios::binary) << input;
  pack::PackInputs inputs =
      testing::inputs_of({.fasta = tiny_sources().fasta, .genes = tiny_sources().genes});
  inputs.tracks.push_back({"phyloP100", std::make_unique<io::FileSource>(file.path)});
  build_and_use(inputs);
}

/// Each of the format's three kinds of block.
std::string written_big_wig() {
  const ScratchFile scratch;
  bigWigFile_t* file = bwOpen(scratch.path.c_str(), nullptr, "w");
  bwCreateHdr(file, 1);
  std::array<const char*, 2> names{"1", "2"};
  const std::array<uint32_t, 2> lengths{6200, 6200};
  file->cl = bwCreateChromList(names.data(), lengths.data(), names.size());
  bwWriteHdr(file);
  const std::array<float, 2> values{1.5, -2};
  bwAddIntervals(file, std::array{"1", "1"}.data(), std::array{10U, 30U}.data(),
                 std::array{20U, 50U}.data(), values.data(), 2);
  bwAddIntervalSpans(file, "1", std::array{100U, 200U}.data(), 60, values.data(), 2);
  bwAddIntervalSpanSteps(file, "2", 5000, 20, 30, values.data(), 2);
  bwClose(file);
  return to_string(io::read_file(scratch.path, 1 << 20));
}

}  // namespace

const Target big_wig{"big_wig", run_big_wig, [] { return std::vector{written_big_wig()}; }};

}  // namespace varfed::fuzz
