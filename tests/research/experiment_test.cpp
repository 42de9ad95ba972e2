#include "research/framework/experiment.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "research/framework/findings.hpp"
#include "research/framework/spec.hpp"
#include "support/errors.hpp"

namespace varfed::research {
namespace {

using testing::fails_with;

// From SciPy: mannwhitneyu(one, other, method="asymptotic"), spearmanr, and numpy.quantile.
TEST(ExperimentStatistics, MatchSciPysWithTies) {
  const std::vector<double> one = {1.1, 2.2, 2.2, 3.5, 0.4, 5, 2.9, NAN};
  const std::vector<double> other = {2.2, 4.1, 6, 7.5, 3.5, 8, 9.1, 4.4};
  EXPECT_NEAR(rank_sum_p(one, other), 0.0200744855, 1e-9);
  EXPECT_EQ(rank_sum_p(one, one), 1);
  EXPECT_NEAR(quantile(other, 0.25), 3.95, 1e-12);
  EXPECT_EQ(median(one), 2.2);
  EXPECT_NEAR(rank_correlation({{1, 2, 2, 5, 4, 9}}, {{3, 1, 4, 4, 8, 7}}), 0.6617647059, 1e-9);
}

TEST(Journal, CutAnywhereItKeepsItsWholeRecordsAndNoOthers) {
  const TaskResults results = {{0, {1, 2, 3}}, {4, {}}, {7, {9}}};
  Bytes file = save_journal(42, results);
  size_t wholes = 0;
  for (size_t size = save_journal(42, {}).size(); size <= file.size(); ++size) {
    const Journal journal = load_journal(ByteView(file).first(size), "j");
    for (const auto& [task, result] : journal.results) ASSERT_EQ(result, results.at(task));
    wholes += journal.whole ? 1 : 0;
    ASSERT_EQ(journal.results.size(), wholes - 1);
  }
  EXPECT_EQ(wholes, 4U);
  file.back() ^= 1;
  EXPECT_EQ(load_journal(file, "j").results.size(), 2U);
  EXPECT_TRUE(fails_with([] { load_journal(as_bytes("chrom\tpos"), "j"); }, "j holds no results"));
}

TEST(Spec, ReadsCommentsAndAByteOrderMarkAndRefusesAKeyGivenTwice) {
  Spec spec =
      parse_spec("\xef\xbb\xbf{\"a\": \"x\", // note\r\n\"b\": [{\"a\": 1}, {\"a\": 2}]}", "f");
  EXPECT_EQ(spec.words("a"), std::vector<std::string>{"x"});
  EXPECT_TRUE(fails_with([&] { spec.refuse_unread(); }, "no key"));
  EXPECT_TRUE(fails_with([&] { spec.objects("b")[1].count("a", 0, 0, 1); }, "from 0 to 1"));
  EXPECT_TRUE(fails_with([] { parse_spec(R"({"a": {"b": 1}, "a": 2})", "f"); }, "twice"));
}

TEST(Plots, OfNothingOrOfOneValueHoldOnlyNumbers) {
  for (const Plot::Kind kind : {Plot::Kind::lines, Plot::Kind::boxes, Plot::Kind::histogram}) {
    for (const std::vector<double>& values : {std::vector<double>{}, {NAN}, {0.5, 0.5}, {0, NAN}}) {
      const std::string svg =
          plot_svg({.kind = kind, .series = {{"a", values, values}}, .mark = NAN});
      EXPECT_EQ(svg.find("nan"), std::string::npos) << svg;
      EXPECT_EQ(svg.find("inf"), std::string::npos) << svg;
    }
  }
}

}  // namespace
}  // namespace varfed::research
