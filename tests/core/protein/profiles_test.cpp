#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "protein/codebook.hpp"
#include "protein/finder.hpp"
#include "support/errors.hpp"
#include "support/generated_proteins.hpp"

namespace varfed::protein {
namespace {

using testing::fails_with;
using testing::generated_protein;

/// Profiles of these sequences, as the genes G0, G1 and so on, with no relatives.
FittedProfiles profiles_of(const std::vector<std::string>& sequences) {
  std::string proteome;
  for (size_t number = 0; number < sequences.size(); ++number) {
    proteome += text(">NM_{0} G{0}\n{1}\n", number, sequences[number]);
  }
  return testing::fit_texts({proteome, "mm10\n", "", "", ""});
}

TEST(Fit, AColumnHoldsWhatRelativesHaveThere) {
  const ProfileFile file =
      testing::open_profiles(save_profiles(testing::fit_texts(testing::generated_family())));
  ProfileFinder finder(file);
  const auto column = [&](std::string_view gene, char residue, int64_t position) {
    return finder.by_name({.gene = gene, .position = position, .residue = residue}).column();
  };
  EXPECT_GT(column("ONE", 'T', 3).tolerance('W'), 0.5);
  EXPECT_EQ(column("ONE", 'T', 3).tolerance('Y'), 0);
  EXPECT_GT(column("ONE", 'T', 3).variation[primates], 0);
  EXPECT_GT(column("ONE", 'E', 5).tolerance('Y'), 0.5);
  EXPECT_EQ(column("ONE", 'E', 5).variation[primates], 0);
  EXPECT_GT(column("ONE", 'V', 12).tolerance('C'), 0);
  EXPECT_GT(column("ONE", 'V', 12).variation[close_homologues], 0);
  EXPECT_EQ(column("ONE", 'G', 6).conservation(), 1);
  // The second protein has no alignment of its own, and borrows from its paralogue's.
  EXPECT_GT(column("TWO", 'T', 3).tolerance('W'), 0);
  EXPECT_LT(column("TWO", 'T', 3).tolerance('W'), column("ONE", 'T', 3).tolerance('W'));
}

TEST(Fit, BadSourcesAreRefusedWithTheirLine) {
  const auto fit_with = [](size_t source, const std::string& content) {
    testing::FitTexts texts = testing::generated_family();
    texts[source] = content;
    return [texts] { testing::fit_texts(texts); };
  };
  EXPECT_TRUE(fails_with(fit_with(2, ">T1\nMKW\n"), "line 2: this is not the human protein"));
  EXPECT_TRUE(fails_with(fit_with(3, "T1\t2\t99999999999999999999\n"), "line 1: the alignment is"));
  EXPECT_TRUE(
      fails_with(fit_with(3, "T1\t1\t5\nT2\t1\t5\nT1\t1\t5\n"), "line 3: a protein's hits"));
  EXPECT_TRUE(fails_with(fit_with(4, "T1\t1\t5\tT9\t1\n"), "the proteome has no"));
}

TEST(Codebook, FindsSeparateClustersAndKeepsKindsApart) {
  Random random(3);
  std::vector<Point> points(600);
  for (uint32_t number = 0; number < points.size(); ++number) {
    points[number] = {.kind = number % 6 < 3 ? uint8_t{1} : uint8_t{2}, .number = number};
    for (uint8_t& coordinate : points[number].coordinates) coordinate = random.below(9);
    points[number].coordinates[number % 3] += 200;
  }
  const std::vector<Centre> centres = fit_codebook(points, 6);
  ASSERT_EQ(centres.size(), 6);
  for (const Point& point : points) {
    EXPECT_EQ(centres[point.code].kind, point.kind);
    EXPECT_NEAR(centres[point.code].coordinates[point.number % 3], 204, 1);
  }
}

TEST(Finder, AnIsoformFindsItsOwnResiduesAndNoOthers) {
  const std::vector proteins = {generated_protein(300, 1), generated_protein(900, 2)};
  const ProfileFile file = testing::open_profiles(save_profiles(profiles_of(proteins)));
  ProfileFinder finder(file);
  for (uint64_t seed = 0; seed < 40; ++seed) {
    // Another first exon, an exon skipped, and one residue that the builds disagree on.
    Random random(seed);
    const size_t added = random.below(40);
    const size_t cut = 100 + random.below(300);
    const size_t skipped = 1 + random.below(100);
    std::string isoform = std::string(added, 'U') + proteins[1];
    isoform.erase(added + cut, skipped);
    const size_t changed = added + 20 + random.below(60);
    isoform[changed] = 'U';
    const std::string_view gene = seed % 3 == 0 ? "G1" : seed % 3 == 1 ? "RENAMED" : "G0";
    for (size_t index = 0; index < isoform.size(); ++index) {
      const Place place = finder.by_sequence(gene, isoform, static_cast<int64_t>(index) + 1);
      ASSERT_EQ(static_cast<bool>(place), isoform[index] != 'U') << seed << " " << index;
      if (!place) continue;
      ASSERT_EQ(place.column().residue, isoform[index]);
      // Just past the junction, a residue may by chance be that of the skipped exon too.
      if (index >= added + cut && index < added + cut + 3) continue;
      ASSERT_EQ(place.index, index - added + (index < added + cut ? 0 : skipped));
    }
  }
  EXPECT_FALSE(finder.by_sequence("G1", generated_protein(900, 3), 5));
  EXPECT_FALSE(finder.by_sequence("G1", proteins[1], 901));
}

TEST(Finder, ANameIsCountedAlongTheIsoformThatItTells) {
  const std::string stored = "MA" + generated_protein(198, 1);
  FittedProfiles fitted = profiles_of({stored});
  fitted.isoforms.insert(fitted.isoforms.begin(), {"G0", "NM_7.3", stored.substr(1), 0});
  const ProfileFile file = testing::open_profiles(save_profiles(fitted));
  ProfileFinder finder(file);
  EXPECT_EQ(finder.residue_of("g0", 199, 1), 'A');
  EXPECT_EQ(finder.length_of({"G0"}), 199);
  EXPECT_EQ(finder.length_of({"G0", "", 1, 'M'}), 200);
  EXPECT_EQ(finder.by_name({"G0", "", 1, 'A'}).index, 1);
  EXPECT_TRUE(finder.by_name({"G0", "", 1, 'M'}));
  EXPECT_FALSE(finder.by_name({"G0", "NM_7.1", 1, 'M', 199}));
  EXPECT_FALSE(finder.by_name({"G0", "", 1, 'A', 200}));
  EXPECT_FALSE(finder.by_name({"G0", "", 1, 'W'}));
  EXPECT_FALSE(finder.by_name({"G9", "", 1, 'M'}));
  EXPECT_EQ(finder.by_name({"G0", "NM_8", 502, 'A', 700}).index, 1);
}

TEST(Exons, NumberAnIsoformWhoseSequenceIsUnknown) {
  std::vector<bool> lacks_mammals(300);
  for (const size_t residue : {20, 50, 95, 130, 160, 210, 270}) {
    std::fill_n(lacks_mammals.begin() + static_cast<ptrdiff_t>(residue) - 2, residue == 50 ? 5 : 4,
                true);
  }
  // Its first exon is 7 residues longer, and it lacks the exon from 130 to 160.
  const ExonStructure isoform = {277, {{27}, {57, true}, {102}, {137}, {187}, {247}}};
  const ExonMatch match = match_exons(isoform, {300, junctions_from_gaps(lacks_mammals)});
  EXPECT_EQ(match.sure, (std::vector<protein::Run>{{27, 20, 110}}));
  EXPECT_EQ(match.guessed,
            (std::vector<protein::Run>{{7, 0, 20}, {0, 0, 20}, {137, 130, 140}, {137, 160, 140}}));
}

TEST(ProfileFile, NoDamagedByteGoesUnnoticed) {
  const Bytes sound = save_profiles(testing::fit_texts(testing::generated_family()));
  const auto read_all = [](Bytes bytes) {
    const ProfileFile file = testing::open_profiles(std::move(bytes));
    Profile profile;
    for (size_t number = 0; number < file.index().proteins.size(); ++number)
      file.read(number, profile);
  };
  read_all(sound);
  for (size_t place = 0; place < sound.size(); place += 3) {
    Bytes damaged = sound;
    damaged[place] ^= 1 << place % 8;
    ASSERT_THROW(read_all(damaged), Error) << place;
  }
  EXPECT_TRUE(fails_with([&] { read_all({sound.begin(), sound.end() - 1}); }, "cut short"));
  Bytes later = sound;
  later[8] = 2;
  EXPECT_TRUE(fails_with([&] { read_all(later); }, "is of version 2"));
}

TEST(ShippedProfiles, AreSoundAndKnowP53) {
  EXPECT_LE(open_shipped_bytes()->size(), 25'000'000);
  const ProfileFile& file = shipped_file();
  EXPECT_GT(file.index().proteins.size(), 19'000);
  Profile profile;
  for (size_t number = 0; number < file.index().proteins.size(); ++number)
    file.read(number, profile);

  ProfileFinder finder;
  EXPECT_EQ(finder.length_of({"TP53"}), 393);
  const Column hotspot = finder.by_name({"TP53", "", 175, 'R'}).column();
  const Column polymorphism = finder.by_name({"TP53", "", 72, 'P'}).column();
  EXPECT_GT(hotspot.conservation(), 0.95);
  EXPECT_LT(polymorphism.conservation(), 0.8);
}

}  // namespace
}  // namespace varfed::protein
