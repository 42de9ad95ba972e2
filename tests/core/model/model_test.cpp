#include "model/model.hpp"

#include <sodium.h>

#include "io/file.hpp"
#include "learn/learners.hpp"
#include "model/bundled.hpp"
#include "model/calibration.hpp"
#include "support/errors.hpp"
#include "support/generated_rows.hpp"

namespace varfed::model {
namespace {

using testing::fails_with;

std::vector<float> scores_of(const Submodel& submodel, const dataset::Dataset& data) {
  std::vector<float> scores(data.size());
  submodel.classifier->predict(data.matrix(), scores);
  return scores;
}

Model small_model() {
  const dataset::Dataset data = testing::generated_rows(400, 1);
  Submodel submodel{.name = "generated",
                    .schema = data.schema,
                    .classifier = learn::train_classifier(
                        {.settings = R"({"trees": 3, "depth": 2, "learning_rate": 1})"}, data)};
  submodel.held_out.push_back({"7", submodel.classifier});
  submodel.calibration = fit_calibration(data, scores_of(submodel, data));
  submodel.corrections = {{"a lab", {{"ABC", -1.5F}, {"DEF", 2}}}, {"a study", {{"DEF", -1}}}};
  return {.submodels = {submodel}, .description = "From generated rows."};
}

TEST(ModelFile, LoadsAsItWasSaved) {
  const Model model = small_model();
  const Bytes file = save_model(model);
  const Model loaded = load_model(file, "m");
  const dataset::Dataset data = testing::generated_rows(50, 2);
  EXPECT_EQ(scores_of(loaded.submodels.at(0), data), scores_of(model.submodels[0], data));
  EXPECT_EQ(loaded.submodels[0].calibration, model.submodels[0].calibration);
  EXPECT_EQ(loaded.hash.size(), 64);
  EXPECT_EQ(save_model(loaded), file);
}

TEST(ModelFile, CorrectionsAddToTheLogOddsOfTheirGenesMissenseVariantsAlone) {
  const Submodel submodel = load_model(save_model(small_model()), "m").submodels.at(0);
  EXPECT_NEAR(submodel.corrected(0.5F, dataset::Stratum::missense, "ABC"), 0.182426, 1e-6);
  EXPECT_NEAR(submodel.corrected(0.2F, dataset::Stratum::missense, "DEF"), 0.404610, 1e-6);
  EXPECT_EQ(submodel.corrected(0.2F, dataset::Stratum::missense, "AB"), 0.2F);
  EXPECT_EQ(submodel.corrected(0.2F, dataset::Stratum::truncating, "DEF"), 0.2F);
  EXPECT_EQ(submodel.corrected(1, dataset::Stratum::missense, "ABC"), 1);
}

TEST(ModelFile, AnOffsetPastTheBoundIsRefused) {
  Model model = small_model();
  model.submodels[0].corrections[0].offsets[0].offset = -2.5F;
  EXPECT_TRUE(fails_with([&] { load_model(save_model(model), "m"); }, "out of range"));
}

// The file is as the first release wrote it, from generated rows. Never write it again.
TEST(ModelFile, EachKindOfClassifierInVersion1StillScoresAsItDid) {
  const Model model = load_model(io::read_file("tests/core/model/version1.vfmodel", 1 << 16), "m");
  const std::pair<std::string_view, float> expected[] = {
      {"trees", 0.442697F}, {"mlp", 0.379056F}, {"neural-forest", 0.669278F}, {"svm", 0.765213F}};
  ASSERT_EQ(model.submodels.size(), std::size(expected));
  for (size_t index = 0; const auto& [kind, score] : expected) {
    const Submodel& submodel = model.submodels[index++];
    EXPECT_EQ(submodel.classifier->kind(), kind);
    EXPECT_NEAR(scores_of(submodel, testing::generated_rows(1, 2))[0], score, 1e-6);
    EXPECT_FALSE(submodel.calibration.tables.empty());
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
      const Submodel submodel = load_model(altered, "m").submodels.at(0);
      const std::vector<float> row(submodel.schema.width());
      float score = -1;
      submodel.classifier->predict({row.data(), 1, row.size()}, {&score, 1});
      ASSERT_TRUE(score >= 0 && score <= 1);
      ASSERT_FALSE(
          name_of(submodel.calibration.verdict(score, dataset::Stratum::other, "1").call).empty());
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(ModelFile, ALaterFormatAsksForAnUpdate) {
  Bytes file = save_model(small_model());
  file[8] = 3;
  EXPECT_TRUE(fails_with([&] { load_model(file, "m"); }, "update varfed"));
}

TEST(ModelFile, TheBundledModelsLoadAndAreCalibrated) {
  const Model model = bundled_model();
  EXPECT_GE(model.submodels.size(), bundled_files().size());
  for (const BundledFile& file : bundled_files()) EXPECT_NO_THROW(load_model(file.bytes, "m"));
  for (const Submodel& submodel : model.submodels)
    EXPECT_EQ(submodel.calibration.tables.size(), dataset::stratum_count);
}

}  // namespace
}  // namespace varfed::model
