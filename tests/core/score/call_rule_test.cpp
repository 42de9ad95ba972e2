#include "score/call_rule.hpp"

#include <gtest/gtest.h>

namespace varfed::score {
namespace {

using model::Call;
using pack::Significance;

Call final_call(Call predicted, const annotate::Known& known) {
  Result result{.score = 0.5F, .verdict = {.call = predicted, .high_confidence = true}};
  result.known = known;
  overrule(result);
  const bool changed = result.verdict.call != predicted;
  EXPECT_EQ(result.score, 0.5F);
  EXPECT_EQ(result.note.empty(), !changed) << "the note names the evidence";
  EXPECT_EQ(result.verdict.high_confidence, !changed);
  return result.verdict.call;
}

TEST(CallRule, ACallIsNeverTheOppositeOfAReviewedClass) {
  const annotate::Known pathogenic{.clinvar = {Significance::likely_pathogenic, 1}};
  const annotate::Known benign{.clinvar = {Significance::benign, 3}};
  EXPECT_EQ(final_call(Call::tolerated, pathogenic), Call::uncertain);
  EXPECT_EQ(final_call(Call::damaging, pathogenic), Call::damaging);
  EXPECT_EQ(final_call(Call::damaging, benign), Call::uncertain);
  EXPECT_EQ(final_call(Call::tolerated, benign), Call::tolerated);
  EXPECT_EQ(final_call(Call::tolerated, {.clinvar = {Significance::drug_response, 3}}),
            Call::uncertain);
  EXPECT_EQ(final_call(Call::tolerated, {.reference_class = Significance::pathogenic}),
            Call::uncertain);
}

TEST(CallRule, AClassWithoutCriteriaOrWithoutAVerdictChangesNothing) {
  EXPECT_EQ(final_call(Call::damaging, {.clinvar = {Significance::benign, 0}}), Call::damaging);
  EXPECT_EQ(final_call(Call::damaging, {.clinvar = {Significance::uncertain, 2}}), Call::damaging);
}

TEST(CallRule, ACommonAlleleIsDamagingOnlyIfClinvarAgrees) {
  EXPECT_EQ(final_call(Call::damaging, {.frequency = 0.04}), Call::damaging);
  EXPECT_EQ(final_call(Call::damaging, {.frequency = 0.06}), Call::uncertain);
  EXPECT_EQ(
      final_call(Call::damaging, {.frequency = 0.06, .clinvar = {Significance::pathogenic, 2}}),
      Call::damaging);
}

}  // namespace
}  // namespace varfed::score
