#include "score/loss_of_function.hpp"

#include <gtest/gtest.h>

#include "model/bundled.hpp"
#include "score/call_rule.hpp"
#include "score/scorer.hpp"
#include "support/tiny_gene.hpp"

namespace varfed::score {
namespace {

using enum LossOfFunction::Outcome;

std::string repeated(std::string_view codon, int times) {
  std::string bases;
  for (; times > 0; --times) bases += codon;
  return bases;
}

/// A made-up gene of 200 codons, forward on contig 1 and mirrored on contig 2. Its second exon
/// keeps the frame, and starts with a second acceptor. A shifted frame soon reads a stop.
class MadeUpGene : public ::testing::Test {
 protected:
  static constexpr int64_t flank = 100;
  const std::string intron =
      "GTAAGTCATCACACACATTGCTAGGCAAGCATGCCAACCGATCTTACTAACTTTTTCTTTCTTTTTCCAG";
  const std::vector<std::string> exons = {
      "ATG" + repeated("AAC", 9) + "ATG" + repeated("AAC", 19), "CAG" + repeated("AAC", 9),
      repeated("AAC", 20) + "A", "AC" + repeated("CTAACTAAC", 20), repeated("TAC", 78) + "TAA"};
  std::vector<int64_t> starts;  ///< of the exons, from 0
  std::string bases = std::string(flank, 'C');
  const pack::Pack pack = make_pack();
  const model::Model model = model::bundled_model();
  const ScoreJob job{{"test.vcf", {.columns = 8}, &pack}, &model};
  Scorer scorer{job};
  io::Chunk chunk;

  pack::Pack make_pack() {
    for (const std::string& exon : exons) {
      starts.push_back(std::ssize(bases));
      bases += exon + intron;
    }
    std::string genes;
    const auto add = [&](std::string_view id, size_t exon_count, bool reverse) {
      for (size_t exon = 0, before = 0; exon < exon_count; before += exons[exon++].size()) {
        const int64_t first = reverse ? std::ssize(bases) - end_of(exon) : starts[exon];
        genes += text("{}\t.\tCDS\t{}\t{}\t.\t{}\t{}\tgene_id \"G{}\"; transcript_id \"{}\";\n",
                      reverse ? 2 : 1, first + 1, first + std::ssize(exons[exon]),
                      reverse ? '-' : '+', (3 - before % 3) % 3, reverse ? 2 : 1, id);
      }
    };
    add("T1", exons.size(), false);
    add("T2", exons.size(), true);
    add("T3", 2, true);
    return testing::tiny_pack(
        {.fasta = text(">1\n{}\n>2\n{}\n", bases, testing::tiny_gene::mirrored(bases)),
         .genes = genes});
  }

  int64_t end_of(size_t exon) const { return starts[exon] + std::ssize(exons[exon]); }

  /// Replaces `count` bases from `start`. The mirrored gene must be judged alike.
  const Result& change(int64_t start, size_t count, const std::string& alt) {
    const std::string ref = bases.substr(start - 1, count + 2);
    const std::string now = ref.front() + alt + ref.back();
    using testing::tiny_gene::mirrored;
    chunk.text =
        text("1\t{}\t.\t{}\t{}\t.\t.\t.\n2\t{}\t.\t{}\t{}\t.\t.\t.\n", start, ref, now,
             std::ssize(bases) - start - std::ssize(ref) + 2, mirrored(ref), mirrored(now));
    const std::vector<Result>& results = scorer.score(chunk).results;
    EXPECT_EQ(results[0].loss_of_function.outcome, results[1].loss_of_function.outcome);
    EXPECT_EQ(results[0].loss_of_function.share_lost, results[1].loss_of_function.share_lost);
    return results[0];
  }
  LossOfFunction loss(int64_t start, size_t count, const std::string& alt) {
    return change(start, count, alt).loss_of_function;
  }
};

TEST_F(MadeUpGene, AStopSetsOffDecayUnlessItIsWithinFiftyBasesOfTheLastJunction) {
  EXPECT_EQ(loss(end_of(3) - 57, 3, "TAA").strength(), Pvs1::very_strong);
  EXPECT_EQ(loss(end_of(3) - 48, 3, "TAA").outcome, escapes_decay);
  EXPECT_EQ(loss(end_of(3) - 48, 3, "TAA").strength(), Pvs1::strong);
  EXPECT_EQ(loss(starts[0] + 40, 1, "").outcome, decay);
  EXPECT_EQ(loss(starts[0] + 40, 1, "G").outcome, none);
}

TEST_F(MadeUpGene, AStopInTheLastFewResiduesIsUncertainAndSaysWhy) {
  const Result early = change(starts[2] + 3, 3, "TAA");
  const Result& late = change(end_of(4) - 16, 1, "A");
  EXPECT_EQ(late.loss_of_function.strength(), Pvs1::moderate);
  EXPECT_EQ(late.verdict.call, model::Call::uncertain);
  EXPECT_EQ(late.note, "it escapes nonsense-mediated decay, and it loses 3% of the protein");
  EXPECT_LT(late.verdict.likelihood_ratio, early.verdict.likelihood_ratio);
  EXPECT_TRUE(explain_call(late).ends_with(text("because {}.", late.note))) << explain_call(late);
}

TEST_F(MadeUpGene, ASpliceSiteIsJudgedByItsExonAndByOthersNearby) {
  EXPECT_EQ(change(end_of(1), 1, "A").note,
            "if the exon is skipped, it keeps the reading frame, and it loses 5% of the protein");
  EXPECT_EQ(loss(end_of(2), 1, "A").outcome, decay);
  EXPECT_EQ(loss(starts[2] - 2, 1, "C").outcome, decay);
  EXPECT_EQ(loss(starts[4] - 2, 1, "C").outcome, escapes_decay);
  const Result& rescued = change(starts[1] - 1, 1, "T");
  EXPECT_EQ(rescued.loss_of_function.outcome, splice_site_rescued);
  EXPECT_EQ(rescued.verdict.call, model::Call::uncertain);
}

TEST_F(MadeUpGene, ALostStartAndDeletedExonsAreJudgedToo) {
  EXPECT_EQ(loss(starts[0] + 1, 1, "C").outcome, start_lost);
  EXPECT_FLOAT_EQ(loss(starts[0] + 1, 1, "C").share_lost, 0.05F);
  EXPECT_EQ(loss(starts[1] - 25, 80, "").outcome, in_frame);
  EXPECT_EQ(loss(starts[2] - 25, 110, "").outcome, decay);
  EXPECT_EQ(loss(starts[0] - 25, 150, "").outcome, gene_deleted);
  EXPECT_EQ(loss(end_of(0) + 8, 52, "").outcome, none);
}

TEST_F(MadeUpGene, AnAnnotationIsJudgedByItsExonAndTheProfilesLength) {
  const io::VcfHeader header{
      .info_keys = {{"CSQ", ".",
                     "Format: Allele|Consequence|SYMBOL|EXON|Protein_position|Amino_acids"}},
      .columns = 8};
  const ScoreJob annotated{{"vep.vcf", header}, &model};
  Scorer without_pack(annotated);
  for (const char* place : {"11/27|1982|S", "27/27|3326|K", "|3326|K"}) {
    chunk.text += text("13\t5\t.\tA\tT\t.\t.\tCSQ=T|stop_gained|BRCA2|{}/*\n", place);
  }
  const std::vector<Result>& results = without_pack.score(chunk).results;
  EXPECT_EQ(results[0].loss_of_function.outcome, decay);
  EXPECT_EQ(results[1].note, "it escapes nonsense-mediated decay, and it loses 3% of the protein");
  EXPECT_EQ(results[1].verdict.call, model::Call::uncertain);
  EXPECT_EQ(results[2].loss_of_function.outcome, unknown);
  EXPECT_EQ(results[2].verdict.call, model::Call::uncertain);
}

TEST_F(MadeUpGene, ATranscriptThatNothingChoseOverAnotherIsFlagged) {
  change(starts[0] + 40, 1, "G");
  const std::vector<Result>& results = scorer.score(chunk).results;
  EXPECT_FALSE(results[0].has_fallback_transcript);
  EXPECT_NE(results[1].note.find("no MANE transcript"), std::string_view::npos);
}

TEST_F(MadeUpGene, TheExplanationGivesTheThresholdsOfTheCall) {
  model::Submodel submodel{.calibration = {.tables = {2, model::Calibration::Table{}}}};
  model::Calibration::Table& missense = submodel.calibration.tables[1];
  missense.fill({.caveat = model::Caveat::none});
  for (size_t bin = 0; bin < model::score_bins; ++bin) {
    if (bin < model::score_bin(0.25F)) missense[bin].call = model::Call::tolerated;
    if (bin > model::score_bin(0.8749F)) missense[bin].call = model::Call::damaging;
  }
  const Result result{.terms = annotate::term::missense, .submodel = &submodel, .score = 0.5F};
  EXPECT_EQ(explain_call(result),
            "This model calls missense variants damaging from a score of 0.8750, and calls them "
            "tolerated below 0.2500. This one scores 0.5000, so it is uncertain.");
}

}  // namespace
}  // namespace varfed::score
