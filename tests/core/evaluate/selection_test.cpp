#include "evaluate/selection.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/generated_rows.hpp"

namespace varfed::evaluate {
namespace {

TEST(Selection, FindsTheInformativeGroupAndNeverSeesTheRowsThatJudgeIt) {
  dataset::Dataset data = testing::generated_rows(1200, 4);
  for (size_t row = 0; row < data.size(); ++row)
    data.info[row].contig = std::to_string(1 + row % 6);
  const Candidate offer{
      .groups = {"noise", "patchy", "smooth"},
      .training = {.recipe = {.settings = R"({"trees": 10, "learning_rate": 0.4})"}}};
  Halves halves(data, 0);
  EXPECT_EQ(halves.choosing.size() + halves.judging.size(), data.size());
  for (const dataset::RowInfo& info : halves.judging.info) {
    ASSERT_EQ(std::ranges::count(halves.choosing.info, info.contig, &dataset::RowInfo::contig), 0);
  }
  const std::vector<SelectionStep> steps = select_forward(halves, offer, 2, 1);
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].group, 2);
  EXPECT_EQ(steps[1].group, 1);
  EXPECT_GT(steps[1].judged.auc, 0.8);

  for (uint8_t& label : halves.judging.labels) label ^= 1;
  const SelectionStep again = select_forward(halves, offer, 2, 1).back();
  EXPECT_EQ(again.when_chosen.auc, steps[1].when_chosen.auc);
  EXPECT_NEAR(again.judged.auc, 1 - steps[1].judged.auc, 1e-12);
}

}  // namespace
}  // namespace varfed::evaluate
