#include <gtest/gtest.h>

#include "base/strings.hpp"
#include "io/file.hpp"
#include "io/table.hpp"
#include "learner_helpers.hpp"
#include "support/real_data.hpp"

namespace varfed::learn {
namespace {

using namespace testing;

/// The coding rows of many_features, for training and for testing: even chromosomes are the test.
std::array<dataset::Dataset, 2> read_halves() {
  io::FileSource source(data_path("snv/many_features.grch37.tsv.gz"));
  io::LineReader lines(source);
  io::TableReader table(lines);
  features::FeatureGroup group;
  std::vector<size_t> columns;
  for (const std::string_view name : split(
           "GC CpG priPhCons mamPhCons verPhCons priPhyloP mamPhyloP verPhyloP GerpN GerpS GerpRS "
           "bStatistic EncExp EncH3K27Ac EncNucleo minDistTSS minDistTSE relCDSpos Dst2Splice "
           "Grantham",
           ' ')) {
    columns.push_back(table.require({name}));
    group.columns.push_back({std::string(name)});
  }
  const size_t chrom = table.require({"chrom"});
  const size_t coding = table.require({"coding"});
  const size_t label = table.require({"label"});
  std::array<dataset::Dataset, 2> halves;
  halves.fill({.schema = {{group}}});
  while (table.next()) {
    if (table.integer(coding) == 0) continue;
    dataset::Dataset& half = halves[parse_integer(table.cell(chrom)).value_or(1) % 2 == 0 ? 1 : 0];
    for (const size_t column : columns)
      half.values.push_back(static_cast<float>(table.number(column)));
    half.labels.push_back(static_cast<uint8_t>(table.integer(label)));
    half.info.emplace_back();
  }
  return halves;
}

TEST(Learners, AreWithinAHundredthOfScikitLearnOnTheSameRows) {
  REQUIRE_REAL_DATA();
  const auto [training, test] = read_halves();
  ASSERT_EQ(training.size(), 12156);
  ASSERT_EQ(test.size(), 7982);
  // From sklearn_figures.py, with scikit-learn 1.9.1.
  const std::pair<std::string, double> figures[] = {
      {"trees", 0.8933},    {"random-forest", 0.8892}, {"extra-trees", 0.8891},
      {"adaboost", 0.8791}, {"decision-tree", 0.8652}, {"naive-bayes", 0.8683},
      {"svm", 0.8729},
  };
  for (const auto& [learner, expected] : figures) {
    const double auc = auc_of(*train_classifier({learner}, training), test);
    RecordProperty(learner, std::to_string(auc));
    EXPECT_NEAR(auc, expected, 0.01) << learner;
  }
}

}  // namespace
}  // namespace varfed::learn
