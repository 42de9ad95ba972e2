// The ACMG worksheet and the saved case.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "io/file.hpp"
#include "rank/acmg.hpp"
#include "rank/case_file.hpp"
#include "rank/ranking_json.hpp"
#include "support/errors.hpp"
#include "support/tiny_ranking.hpp"

namespace varfed::rank {
namespace {

using namespace testing::tiny_ranking;
using testing::fails_with;
using enum Strength;

TEST(Acmg, AddsUpThePointsOfTavtigian) {
  const std::tuple<std::vector<Criterion>, int, int> rows[] = {
      {{}, 0, 3},
      {{{"PS1", strong}, {"PM2", supporting}}, 5, 3},
      {{{"PS1", strong}, {"PM1", moderate}}, 6, 4},
      {{{"PVS1", very_strong}, {"PM2", supporting}}, 9, 4},
      {{{"PVS1", very_strong}, {"PM1", moderate}}, 10, 5},
      {{{"BP4", supporting}}, -1, 2},
      {{{"BS1", strong}, {"BP4", moderate}}, -6, 2},
      {{{"BS1", strong}, {"BS2", strong}, {"PP3", supporting}}, -7, 1},
      {{{"BA1", stand_alone}, {"PS3", strong}}, 4, 1},
  };
  for (const auto& [accepted, points, acmg_class] : rows) {
    EXPECT_EQ(classify(accepted).points, points);
    EXPECT_EQ(classify(accepted).acmg_class, acmg_class) << points;
  }
  EXPECT_EQ(criteria().size(), 28);
  EXPECT_TRUE(fails_with([] { classify({{{"PM2"}, {"PM2"}}}); }, "only once"));
  EXPECT_TRUE(fails_with([] { classify({{{"PM2", stand_alone}}}); }, "cannot be stand-alone"));
}

/// With "?" after those that the data does not settle.
std::string codes_of(const std::vector<Suggestion>& suggestions) {
  std::vector<std::string> codes;
  for (const Suggestion& suggestion : suggestions) {
    codes.push_back(text("{}{}", suggestion.code, suggestion.is_supported ? "" : "?"));
  }
  return join(codes, " ");
}

TEST(Acmg, NeverTakesAnUnknownFrequencyForRarity) {
  const auto at = [](float frequency) {
    return codes_of(suggest_criteria({{.frequency = frequency}}));
  };
  EXPECT_EQ(at(-1), "PM2?");
  EXPECT_EQ(at(0.00001F), "PM2");
  EXPECT_EQ(at(0.005F), "");
  EXPECT_EQ(at(0.02F), "BS1");
  EXPECT_EQ(at(0.06F), "BA1");
  EXPECT_EQ(codes_of(suggest_criteria({{.frequency = 0.06F, .clinvar = {5, 3}}})), "BA1?");
}

TEST(Acmg, SuggestsWhatIsKnownOfTheAllele) {
  RareAllele missense{{.frequency = 0, .other_change_is_pathogenic = true}};
  missense.verdict.evidence = model::Evidence::pp3_moderate;
  EXPECT_EQ(codes_of(suggest_criteria(missense)), "PM5 PM2 PP3");
  EXPECT_EQ(suggest_criteria(missense).back().strength, moderate);
  missense.same_change_is_pathogenic = true;
  missense.verdict.evidence = model::Evidence::bp4_very_strong;
  EXPECT_EQ(codes_of(suggest_criteria(missense)), "PS1 PM2 BP4");
  EXPECT_EQ(suggest_criteria(missense).back().strength, strong);
  const RareAllele stop{{.loss_of_function = {score::LossOfFunction::Outcome::decay}}};
  EXPECT_EQ(codes_of(suggest_criteria(stop)), "PVS1? PM2?");
}

TEST(Acmg, UsesTheFamily) {
  RareVariants variants = rare_variants({vcf(
      "kid dad mum", stop("FIT1", "1 5", "GT 0/1 0/0 0/0") + stop("TOE1", "2 5", "GT 0/1 0/1 0/0") +
                         stop("TOE1", "2 9", "GT 0/1 0/0 0/1"))});
  variants.alleles[1].clinvar = {5, 2};
  for (RareAllele& allele : variants.alleles)
    allele.loss_of_function = {score::LossOfFunction::Outcome::decay};
  const Ranking ranking(variants, ontology(),
                        {{{"kid"},
                          {"dad", Role::father, {}, Status::unaffected},
                          {"mum", Role::mother, {}, Status::unaffected}},
                         {{*ontology().find("HP:9000003")}}});
  std::map<int64_t, std::string> codes;
  for (const Candidate& candidate : ranking.candidates()) {
    for (const FamilyAllele* one : candidate.alleles) {
      codes[static_cast<int64_t>(one->allele->row)] =
          codes_of(suggest_criteria(*one, candidate, ranking));
    }
  }
  // Three variants cannot confirm the parents.
  EXPECT_EQ(codes[0], "PVS1? PM2? PM6");
  EXPECT_EQ(codes[1], "PVS1 PM2? PM3?");
  EXPECT_EQ(codes[2], "PVS1 PM2? PM3");
}

TEST(CaseFile, OpensOnlyWholeAndWithItsPassphrase) {
  const Case content{R"({"comment": "a private remark"})", {{1, 2, 3}, {}}};
  const Bytes sealed = seal_case(content, "eight letters", {});
  EXPECT_EQ(as_text(sealed).find("private"), std::string_view::npos);
  const Case opened = open_case(sealed, "a.vfcase", "eight letters");
  EXPECT_EQ(opened.json, content.json);
  EXPECT_EQ(opened.files, content.files);
  EXPECT_TRUE(fails_with([&] { open_case(sealed, "a.vfcase", "nine letters"); },
                         "not the passphrase of a.vfcase"));
  Bytes changed = sealed;
  changed.back() ^= 1;
  EXPECT_TRUE(fails_with([&] { open_case(changed, "a.vfcase", "eight letters"); },
                         "or the file is damaged"));
  changed[12] = 2;
  EXPECT_TRUE(fails_with([&] { open_case(changed, "a.vfcase", ""); }, "newer varfed"));
  EXPECT_TRUE(fails_with([&] { seal_case(content, "short", {}); }, "at least 8"));
}

TEST(StoredFiles, OfVersion1OpenWhole) {
  const Case opened = open_case(io::read_file("tests/core/rank/version1.vfcase", 1 << 20),
                                "the case", "eight letters");
  const auto fields = nlohmann::json::parse(opened.json);
  const RareVariants variants = rare_variants({std::string(as_text(opened.files.at(0)))});
  const Ontology stored = load(io::read_file("tests/core/rank/version1.vfhpo", 1 << 20));
  std::vector<std::string> notes;
  const Ranking ranking(variants, stored,
                        question_from_json(fields["question"], variants, stored, notes));
  EXPECT_EQ(ranking.candidates().at(0).disease->name, "Fit disease");
  EXPECT_EQ(fields["shortlist"][0]["key"], key_of(*ranking.candidates()[0].alleles[0]->allele));
  EXPECT_EQ(list_changes(fields["snapshot"], ranking, {{"pack", "new"}}).back(),
            "The pack was old, and is now new");
}

TEST(CaseFile, SaysWhatChanged) {
  const std::string kept = stop("FIT1", "1 5", "GT 0/1");
  const RareVariants then = rare_variants({vcf("kid", kept + stop("HUM1", "1 9", "GT 0/1"))});
  const Ranking before(then, ontology(), {{{"kid"}}, {{*ontology().find("HP:9000004")}}});
  const nlohmann::json snapshot = take_snapshot(before, {"1-9-C-T"}, {{"pack", "old"}});
  EXPECT_TRUE(list_changes(snapshot, before, {{"pack", "old"}}).empty());

  const RareVariants now =
      rare_variants({vcf("kid", kept + stop("HUM1", "1 9", "GT 0/1", ";gnomAD_AF=0.2") +
                                    stop("NEW1", "1 7", "GT 0/1"))});
  EXPECT_EQ(list_changes(snapshot, Ranking(now, ontology(), before.question()), {{"pack", "new"}}),
            (std::vector<std::string>{"FIT1 1-5-C-T: the gene's rank was 2, and is now 1",
                                      "HUM1 1-9-C-T is no longer a candidate",
                                      "NEW1 1-7-C-T is a new candidate, at rank 2",
                                      "The pack was old, and is now new"}));
}

}  // namespace
}  // namespace varfed::rank
