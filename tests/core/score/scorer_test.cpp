#include "score/scorer.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "base/strings.hpp"
#include "model/bundled.hpp"
#include "score/result_writer.hpp"
#include "support/tiny_gene.hpp"

namespace {
size_t allocations = 0;
}

void* operator new(size_t size) {
  ++allocations;
  void* memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace varfed::score {
namespace {

/// Small changes all over the made-up gene. `gap` follows each tab.
io::Chunk random_chunk(size_t lines, std::string_view gap = "") {
  Random random(1);
  io::Chunk chunk;
  for (size_t line = 0; line < lines; ++line) {
    const auto [chrom, pos, ref, alt] = testing::tiny_gene::random_change(random, 1 + line % 3);
    const std::string id(1 + random.below(70), 'i');
    chunk.text += text("{1}\t{0}{2}\t{0}{3}\t{0}{4}\t{0}{5}\t{0}9\t{0}PASS\t{0}DP=3\n", gap, chrom,
                       pos, id, ref, alt);
  }
  return chunk;
}

class Scoring : public ::testing::Test {
 protected:
  std::string_view written(const io::Chunk& chunk, ResultWriter& writer) {
    const ScoredChunk& scored = scorer.score(chunk);
    EXPECT_EQ(scored.tally.count(annotate::Problem::none), scored.results.size());
    writer.write(scored, out);
    return out.view();
  }

  const pack::Pack pack = testing::tiny_pack(testing::tiny_gene::files());
  const model::Model model = model::bundled_model();
  const ScoreJob job{{"test.vcf", {.columns = 8}, &pack}, &model};
  Scorer scorer{job};
  QuickText out;
};

TEST_F(Scoring, AllocatesNothingOnceItsBuffersHaveGrown) {
  const io::Chunk chunk = random_chunk(3000);
  for (const bool vcf : {false, true}) {
    ResultWriter writer(job, {.vcf = vcf});
    written(chunk, writer);
    const size_t before = allocations;
    written(chunk, writer);
    EXPECT_GT(before, 0);
    EXPECT_LE(allocations - before, 20) << "a few for each batch are allowed, none for a variant";
  }
}

TEST_F(Scoring, ScoringOnlyTheChosenWritesWhatScoringAllDoes) {
  io::Chunk chunk = random_chunk(500);
  Random random(2);
  const auto [chrom, pos, ref, alt] = testing::tiny_gene::random_change(random, 1);
  chunk.text += text("{}\t{}\t.\t{}\t{},{}GG\t9\tPASS\t.\n", chrom, pos, ref, alt, ref);
  Bytes chosen(502);
  for (size_t index = 4; index < chosen.size(); index += 7) chosen[index] = 1;
  ASSERT_TRUE(chosen[501] == 1 && chosen[500] == 0) << "one ALT of the last record is chosen";
  for (const bool vcf : {false, true}) {
    ResultWriter writer(job, {.vcf = vcf});
    writer.write(scorer.score(chunk), out, chosen);
    const std::string expected(out.view());
    const ScoredChunk& scored = scorer.score(chunk, chosen);
    EXPECT_EQ(scored.results[0].submodel, nullptr);
    writer.write(scored, out, chosen);
    EXPECT_EQ(out.view(), expected);
  }
}

TEST_F(Scoring, PaddedColumnsGiveTheSameRecordsAsTidyOnes) {
  ResultWriter writer(job, {.vcf = true});
  const std::string tidy(written(random_chunk(1000), writer));
  EXPECT_TRUE(written(random_chunk(1000, " "), writer) == tidy);
}

TEST_F(Scoring, ARecordIsWrittenAlikeAloneAndAmongOthers) {
  const io::Chunk chunk = random_chunk(700);
  ResultWriter writer(job, {.vcf = true});
  const std::string together(written(chunk, writer));
  std::string_view expected = together;
  for (std::string_view rest = chunk.text; !rest.empty();) {
    const io::Chunk line{.text = std::string(take_until(rest, '\n')) + '\n'};
    ResultWriter own_writer(job, {.vcf = true});
    ASSERT_EQ(trim(written(line, own_writer)), take_until(expected, '\n'));
  }
}

}  // namespace
}  // namespace varfed::score
