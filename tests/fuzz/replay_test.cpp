// Runs the fuzzers' targets in an ordinary build, on their seeds and on tests/fuzz/corpus.
#include <gtest/gtest.h>

#include <filesystem>

#include "base/random.hpp"
#include "io/file.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

class Replay : public ::testing::TestWithParam<const Target*> {};

/// A seed that is refused would leave the fuzzer outside the parser.
void expect_accepted_and_unbroken_by_damage(const Target& target, const std::string& seed) {
  ASSERT_NO_THROW(target.run(seed)) << quote(seed);
  EXPECT_LE(seed.size(), 16384) << "run.sh would cut it short";
  Random random(seed.size());
  for (int trial = 0; trial < 8; ++trial) {
    std::string damaged = seed;
    const auto place = static_cast<size_t>(random.below(seed.size()));
    damaged[place] = static_cast<char>(random.next());
    if (trial == 0) damaged.resize(place);
    accepts([&] { target.run(damaged); });
  }
}

TEST_P(Replay, SeedsAreAcceptedAndPastFindingsDoNoHarm) {
  const Target& target = *GetParam();
  for (const std::string& seed : target.seeds()) {
    expect_accepted_and_unbroken_by_damage(target, seed);
  }
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(text("tests/fuzz/corpus/{}", target.name), absent)) {
    SCOPED_TRACE(file.path());
    const std::string input = to_string(io::read_file(file.path(), 1 << 20));
    if (file.path().filename().string().starts_with("found-")) {
      accepts([&] { target.run(input); });
    } else {
      expect_accepted_and_unbroken_by_damage(target, input);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, ::testing::ValuesIn(targets),
                         [](const auto& entry) { return std::string(entry.param->name); });

}  // namespace
}  // namespace varfed::fuzz
