#include "learn/model.hpp"

#include <sodium.h>

#include "io/file.hpp"
#include "learn/bundled.hpp"
#include "learn/calibration.hpp"
#include "learn/learners.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"

namespace varfed {
namespace {

using testing::fails_with;

std::vector<float> scores_of(const Member& member, const Dataset& data) {
  std::vector<float> scores(data.size());
  member.classifier->predict(data.matrix(), scores);
  return scores;
}

Model small_model() {
  const Dataset data = testing::generated_rows(400, 1);
  Member member{.name = "generated",
                .schema = data.schema,
                .classifier = train_classifier(
                    {.settings = R"({"trees": 3, "depth": 2, "learning_rate": 1})"}, data)};
  member.held_out.push_back({"7", member.classifier});
  member.calibration = fit_calibration(data, scores_of(member, data));
  return {.members = {member}, .description = "From generated rows."};
}

TEST(ModelFile, LoadsAsItWasSaved) {
  const Model model = small_model();
  const Bytes file = save_model(model);
  const Model loaded = load_model(file, "m");
  const Dataset data = testing::generated_rows(50, 2);
  EXPECT_EQ(scores_of(loaded.members.at(0), data), scores_of(model.members[0], data));
  EXPECT_EQ(loaded.members[0].calibration, model.members[0].calibration);
  EXPECT_EQ(loaded.hash.size(), 64);
  EXPECT_EQ(save_model(loaded), file);
}

// The file is as the first release wrote it, from generated rows. Never write it again.
TEST(ModelFile, EachKindOfClassifierInVersion1StillScoresAsItDid) {
  const Model model = load_model(read_file("tests/core/learn/version1.vfmodel", 1 << 16), "m");
  const std::pair<std::string_view, float> expected[] = {
      {"trees", 0.442697F}, {"mlp", 0.379056F}, {"neural-forest", 0.669278F}, {"svm", 0.765213F}};
  ASSERT_EQ(model.members.size(), std::size(expected));
  for (size_t index = 0; const auto& [kind, score] : expected) {
    const Member& member = model.members[index++];
    EXPECT_EQ(member.classifier->kind(), kind);
    EXPECT_NEAR(scores_of(member, testing::generated_rows(1, 2))[0], score, 1e-6);
    EXPECT_FALSE(member.calibration.tables.empty());
  }
}

TEST(ModelFile, EveryAlteredByteAndEveryCutIsRefused) {
  const Bytes file = save_model(small_model());
  for (size_t at = 0; at < file.size(); ++at) {
    Bytes altered = file;
    altered[at] ^= 0x10;
    ASSERT_TRUE(fails_with([&] { load_model(altered, "m.vfmodel"); }, "m.vfmodel"));
    ASSERT_TRUE(
        fails_with([&] { load_model(ByteView(file).first(at), "m.vfmodel"); }, "m.vfmodel"));
  }
}

TEST(ModelFile, NonsenseUnderARightChecksumIsRefusedOrSafeToUse) {
  const Bytes file = save_model(small_model());
  const size_t body = file.size() - crypto_generichash_BYTES;
  size_t refused = 0;
  for (size_t at = 12; at < body; ++at) {
    Bytes altered = file;
    altered[at] ^= 0xc1;
    crypto_generichash(&altered[body], crypto_generichash_BYTES, altered.data(), body, nullptr, 0);
    try {
      const Member member = load_model(altered, "m").members.at(0);
      const std::vector<float> row(member.schema.width());
      float score = -1;
      member.classifier->predict({row.data(), 1, row.size()}, {&score, 1});
      ASSERT_TRUE(score >= 0 && score <= 1);
      ASSERT_FALSE(name_of(member.calibration.verdict(score, Stratum::other, "1").call).empty());
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(ModelFile, ALaterFormatAsksForAnUpdate) {
  Bytes file = save_model(small_model());
  file[8] = 2;
  EXPECT_TRUE(fails_with([&] { load_model(file, "m"); }, "update varfed"));
}

TEST(ModelFile, TheBundledModelsLoadAndAreCalibrated) {
  const Model model = bundled_model();
  EXPECT_GE(model.members.size(), bundled_files().size());
  for (const Member& member : model.members)
    EXPECT_EQ(member.calibration.tables.size(), stratum_count);
}

}  // namespace
}  // namespace varfed
