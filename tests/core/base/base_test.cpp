#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/bytes.hpp"
#include "base/exact_math.hpp"
#include "base/letter_search.hpp"
#include "base/quick_text.hpp"
#include "base/random.hpp"
#include "base/short_text.hpp"
#include "base/strings.hpp"
#include "support/errors.hpp"

namespace varfed {
namespace {

using testing::fails_with;

TEST(LetterSearch, FindsAndCountsAsAPlainLoopDoes) {
  Random random(1);
  for (int trial = 0; trial < 600; ++trial) {
    std::string letters(random.below(trial % 2 == 0 ? 40 : 9000), '\t');
    for (char& letter : letters) letter = "\t\t\tA\x89"[random.below(trial % 5 + 1)];
    ASSERT_EQ(count_of('\t', letters), std::ranges::count(letters, '\t'));
    std::vector<std::string_view> parts;
    for_each_part(letters, '\t', [&](std::string_view part) { parts.push_back(part); });
    ASSERT_EQ(parts, split(letters, '\t'));
    if (letters.size() < letters_at_once) continue;
    ASSERT_EQ(places_of('\t', letters.data()), plain_places_of('\t', letters.data()));
  }
}

// In WebAssembly this is our own memchr.
TEST(LetterSearch, FindsTheFirstWithinATextOfAnyLength) {
  for (size_t size = 0; size < 150; ++size) {
    for (size_t place = 0; place <= size; ++place) {
      const std::string letters = std::string(place, 'a') + std::string(150, '\xe9');
      ASSERT_EQ(std::string_view(letters).substr(0, size).find('\xe9'),
                place < size ? place : std::string_view::npos);
    }
  }
}

TEST(ShortTexts, AreCopiedAndComparedAtAnyLength) {
  std::string letters;
  for (Random random(2); letters.size() < 600; letters += "ACGT"[random.below(4)]) {
    std::string copy(letters.size() + 1, '#');
    write_text(letters, copy.data());
    ASSERT_EQ(copy, letters + '#');
    ASSERT_FALSE(same_text(letters, copy));
    copy.pop_back();
    ASSERT_TRUE(same_text(letters, copy));
    for (size_t place = 0; place < copy.size() && copy.size() < 70; ++place) {
      copy[place] = '\xe9';
      ASSERT_FALSE(same_text(letters, copy));
      ASSERT_LT(letters, copy);
      copy[place] = letters[place];
    }
  }
}

TEST(ExactMath, AgreesWithTheCLibraryToRounding) {
  Random random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const double x = (random.uniform() - 0.5) * (trial % 2 == 0 ? 1400 : 4);
    ASSERT_NEAR(exact::exp(x) / std::exp(x), 1, 1e-15) << x;
    ASSERT_NEAR(exact::log(std::exp(x)), std::log(std::exp(x)), 1e-15 * (1 + std::abs(x))) << x;
  }
  EXPECT_EQ(exact::sigmoid(0), 0.5);
  EXPECT_EQ(exact::sigmoid(-1000), 0);
  EXPECT_EQ(exact::sigmoid(1000), 1);
}

TEST(Random, GivesSplitMix64sPublishedFirstValue) {
  EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdaf);
}

TEST(Bytes, ReadsBackWhatWasWritten) {
  ByteWriter writer;
  writer.put(int64_t{-7});
  writer.put_string("BRCA1");
  writer.put_array(std::vector<float>{1.5F, 2});
  ByteReader reader(writer.bytes(), "the record");
  EXPECT_EQ(reader.get<int64_t>(), -7);
  EXPECT_EQ(reader.get_string(), "BRCA1");
  EXPECT_TRUE(fails_with([&] { reader.expect_end(); }, "12 bytes follow its end"));
  EXPECT_EQ(reader.get_array<float>(), (std::vector<float>{1.5F, 2}));
}

TEST(Bytes, RefusesACountLargerThanTheInput) {
  ByteWriter writer;
  writer.put(uint32_t{0xffffffff});
  ByteReader reader(writer.bytes(), "the record");
  EXPECT_TRUE(fails_with([&] { reader.get_array<double>(); }, "the record is damaged"));
}

TEST(Strings, ANumberIsTheWholeText) {
  EXPECT_EQ(parse_integer("+12"), 12);
  EXPECT_EQ(parse_number("1e-3"), 0.001);
  for (const char* wrong : {"", "12x", "1 2", "+-1", "nan", "inf"}) {
    EXPECT_FALSE(parse_integer(wrong) || parse_number(wrong)) << wrong;
  }
}

TEST(Strings, QuotedTextIsShortAndHasNoControlCharacters) {
  EXPECT_EQ(quote("a\x1b[2Jb"), "'a [2Jb'");
  EXPECT_EQ(quote(std::string(1000, 'A')).size(), 65U);
}

}  // namespace
}  // namespace varfed
