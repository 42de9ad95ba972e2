#include "dataset/labelled.hpp"

#include <algorithm>
#include <cmath>

#include "annotate/consequence.hpp"
#include "dataset/labels.hpp"
#include "support/errors.hpp"

namespace varfed::dataset {
namespace {

using testing::fails_with;
using Texts = std::vector<std::string>;
using Statuses = std::vector<RowStatus>;

Labelled read(const std::string& table, const LabelledOptions& options = {}) {
  io::MemorySource source("lab.csv", table);
  return read_labelled(source, nullptr, options);
}

/// A table with a row for each label, and one feature.
std::string with_labels(const Texts& labels, const std::string& name = "label") {
  std::string table = name + "\tx\n";
  for (size_t row = 0; row < labels.size(); ++row) table += text("{}\t{}\n", labels[row], row);
  return table;
}

Texts features_of(const Dataset& data) {
  Texts names;
  for (const features::FeatureGroup& group : data.schema.groups) {
    for (const features::Column& column : group.columns) names.push_back(column.name);
  }
  return names;
}

Statuses statuses_of(const Labelled& labelled) {
  Statuses statuses;
  for (const InputRow& row : labelled.rows) statuses.push_back(row.status);
  return statuses;
}

TEST(Labels, AreUnderstoodAsLabsAndClinVarWriteThem) {
  const std::pair<Label, Texts> cases[] = {
      {Label::pathogenic,
       {"Pathogenic", "Likely_pathogenic", "P/LP", "lp", "Pathogenic/Likely_pathogenic", "Class 5",
        "Pathogenic|not_provided", "Pathogenic,_risk_factor", "4 - likely pathogenic", "TRUE",
        "Pathogenic (PS1, PS3, PM2)", "Class 5 (P)", "LP: PVS1_Strong + PM2"}},
      {Label::benign, {"benign", "B/LB", "Likely benign", "class 1", "non-pathogenic"}},
      {Label::uncertain, {"VUS", "Uncertain_significance", "VUS favour pathogenic", "C3"}},
      {Label::conflicting,
       {"Conflicting_interpretations_of_pathogenicity", "Benign|Pathogenic",
        "Pathogenic|Uncertain_significance"}},
      {Label::absent, {"", "NA", "not_provided", "drug_response"}},
      {Label::not_understood,
       {"pathogneic", "not benign", "unlikely pathogenic", "No known pathogenicity",
        "Not likely pathogenic", "no pathogenic variant", "Class 3 (favor benign)", "Pathogenic?",
        "Benign: no", "2|3"}}};
  for (const auto& [label, spellings] : cases) {
    for (const std::string& spelling : spellings)
      EXPECT_EQ(parse_label(spelling), label) << spelling;
  }
}

TEST(Labels, AcmgClassOneIsBenignAndALoneOneOrTwoIsNeverGuessed) {
  using Labels = std::vector<uint8_t>;
  EXPECT_EQ(read(with_labels({"1", "0", "1.0"})).datasets[0].labels, (Labels{1, 0, 1}));
  const Labelled classes = read(with_labels({"1", "2", "3", "4", "5"}));
  EXPECT_EQ(classes.datasets[0].labels, (Labels{0, 0, 1, 1}));
  EXPECT_EQ(classes.rows[2].status, RowStatus::uncertain);
  EXPECT_EQ(read(with_labels({"1", "2"}, "ACMG class")).datasets[0].labels, (Labels{0, 0}));
  for (const Texts& labels : {Texts{"1", "2"}, Texts{"0", "1", "5"}, Texts{"1", "Pathogenic"}}) {
    EXPECT_TRUE(fails_with([&] { read(with_labels(labels)); }, "or ACMG classes"));
  }
  EXPECT_TRUE(fails_with([] { read(with_labels({"1", "0.7"})); }, "lab.csv, line 3"));
}

TEST(LabelledRows, RepeatsCountOnceAndContradictionsNotAtAll) {
  const std::string table =
      "chrom,pos,ref,alt,label,lab,x\n"
      "1,10,A,C,P,a,1\nchr1,10,a,c,LP,b,2\n1,20,A,C,P,a,3\n1,20,A,C,B,b,4\n"
      "1,20,A,G,B,a,5\n1,30,A,G,VUS,a,6\n1,40,A,G,,a,7\n";
  using enum RowStatus;
  EXPECT_EQ(statuses_of(read(table)),
            (Statuses{used, repeated, contradicted, contradicted, used, uncertain, no_label}));
  EXPECT_EQ(read(table, {.site_column = "lab"}).datasets[0].size(), 5);
  EXPECT_EQ(left_out(read(table)).size(), 4);
}

TEST(LabelledRows, UnderNoiseNoRowChangesHowAnotherIsUsed) {
  const LabelledOptions noised = {.noised = true};
  using enum RowStatus;
  EXPECT_EQ(
      statuses_of(read("chr,pos,ref,alt,label,x\n1,1,A,C,P,1\n1,1,A,C,P,2\n1,1,A,C,B,3\n", noised)),
      (Statuses{used, used, used}));
  EXPECT_TRUE(fails_with([&] { read(with_labels({"1", "1", "5"}), noised); }, "or ACMG classes"));
  EXPECT_TRUE(
      fails_with([&] { read(with_labels({"1", "0"}, "ACMG"), noised); }, "or ACMG classes"));
  EXPECT_EQ(read(with_labels({"1", "5"}, "ACMG"), noised).datasets[0].labels[0], 0);
  EXPECT_TRUE(fails_with([&] { read("label;x\nP;1,234\nB;0.5\n", noised); }, "could be 1234"));
}

TEST(LabelledRows, TotalsAndUnknownLabelsAreLeftOutAndTheColumnsReadAreNamed) {
  const Labelled labelled =
      read("Patient,label,x,Comment\nA,P,1,a\nB,B,2,b\nC,maybe,3,c\nD,odd,4,d\nTotal,4,ten,\n",
           {.ignore = {"Comment"}});
  using enum RowStatus;
  EXPECT_EQ(statuses_of(labelled),
            (Statuses{used, used, label_not_understood, label_not_understood, no_variant}));
  EXPECT_EQ(labelled.notes.size(), 2);
  EXPECT_EQ(labelled.patient_column, "Patient");
  EXPECT_EQ(labelled.columns_read, (Texts{"label", "Patient", "x"}));
}

TEST(FeatureTables, OnlyPublicWordsAndThoseThatTheUserTypedNameAFeature) {
  std::string table = "label,diagnosis,consequence,strand\n";
  for (int row = 0; row < 200; ++row) {
    table += text("{},{},{},{}\n", row % 2, row < 12 ? "Marfan" : "Noonan",
                  row < 12 ? "missense&Marfan" : "intron", row < 12 ? "Marfan" : "+");
  }
  EXPECT_EQ(features_of(read(table).datasets.at(0)),
            (Texts{"consequence::is intron", "strand::is +"}));
  EXPECT_EQ(
      features_of(read(table, {.columns = {"diagnosis"}, .categories = {"diagnosis=Noonan|Other"}})
                      .datasets.at(0)),
      (Texts{"diagnosis::is noonan", "diagnosis::is other"}));
}

TEST(FeatureTables, TooManyColumnsAreRefusedAtTheHeader) {
  std::string header = "label";
  for (int column = 0; column <= 20'000; ++column) header += text(",c{}", column);
  EXPECT_TRUE(fails_with([&] { read(header + "\n"); }, "limit of 20000 columns"));
}

TEST(LabelledRows, AreChosenByColumnChromosomeAndClass) {
  const std::string table =
      "chrom,pos,label,coding,split,x\n1,1,1,1,train,1\nX,2,0,1,Train,2\n2,3,0,0,test,3\n2,4,1,0,"
      "later,4\n";
  const auto chosen = [&](const LabelledOptions& options) {
    std::string marks;
    for (const RowStatus status : statuses_of(read(table, options)))
      marks += status == RowStatus::not_chosen ? '-' : '+';
    return marks;
  };
  EXPECT_EQ(chosen({.where = {"split=train"}}), "++--");
  EXPECT_EQ(chosen({.where = {"split!=train|later"}}), "--+-");
  EXPECT_EQ(chosen({.autosomes_only = true}), "+-++");
  EXPECT_EQ(chosen({.classes = {features::VariantClass::noncoding}}), "--++");
  EXPECT_TRUE(fails_with([&] { chosen({.where = {"splt=train"}}); }, "no column called 'splt'"));
}

TEST(FeatureTables, CoordinatesSitesPatientsGenesAndPeersAreNoFeatures) {
  const std::string table =
      "Chromosome,Position,pos_grch38,label,site,Patient ID,gene,peer_cadd,gerp,gc_a,gc_b\n"
      "1,5,6,1,1,11,A,30,1,2,3\n2,7,8,0,2,12,B,3,4,5,6\n";
  EXPECT_EQ(features_of(read(table).datasets[0]), (Texts{"gerp", "gc_a", "gc_b"}));
  EXPECT_EQ(features_of(read(table, {.ignore = {"GC_*"}}).datasets[0]), Texts{"gerp"});
  EXPECT_EQ(features_of(read(table, {.groups = {"gc"}, .column_groups = {"gc=gc_*"}}).datasets[0]),
            (Texts{"gc_a", "gc_b"}));
  EXPECT_EQ(read(table, {.compared_columns = {"peer_*"}}).compared.at(0).scores,
            (std::vector<float>{30, 3}));
  EXPECT_TRUE(fails_with([&] { read(table, {.columns = {"peer_cadd"}}); }, "cannot be a feature"));
  EXPECT_TRUE(fails_with([&] { read(table, {.ignore = {"grep"}}); }, "no column called 'grep'"));
}

TEST(FeatureTables, TextIsEncodedByNameSoThatAnotherTableReadsTheSame) {
  std::string table = "label\tconsequence\texon\tname\tdepth\n";
  for (int row = 0; row < 40; ++row) {
    table += text("{}\t{}\t{}/8\tn{}\t{}\n", row % 2, row < 25 ? "missense" : "intron", 1 + row % 8,
                  row, row);
  }
  const Dataset trained = read(table).datasets.at(0);
  EXPECT_EQ(features_of(trained), (Texts{"consequence::is intron", "consequence::is missense",
                                         "exon::part", "exon::whole", "exon::share", "depth"}));
  EXPECT_EQ(trained.info[0].consequences, annotate::term::missense);

  const LabelledOptions as_trained = {.schemas = {{trained.variant_class, trained.schema}}};
  const std::vector<float> values =
      read("Depth;Exon;Consequence;Label\n2,5;2/4;MISSENSE;B\nNA;;new;P\n", as_trained)
          .datasets[0]
          .values;
  EXPECT_EQ(std::vector(values.begin(), values.begin() + 8),
            (std::vector<float>{0, 1, 2, 4, 0.5, 2.5, 0, 0}));
  EXPECT_TRUE(std::isnan(values[8]) && std::isnan(values[11]));
  EXPECT_TRUE(
      fails_with([&] { read("label,exon\n1,1/2\n", as_trained); }, "which the model needs"));
}

TEST(FeatureTables, RelatedColumnsAreCombined) {
  std::string table = "label,aa_ref,aa_alt,CDSpos,relCDSpos,verPhyloP,GerpS\n";
  const std::string_view letters = "WRNDCQEGHILKMFPSTAYV";
  for (size_t row = 0; row < 19; ++row) {
    table += text("{},{},{},{},{},{},{}\n", row % 2, letters[row], letters[row + 1], 30 + row,
                  0.25 * double(1 + row % 4), 1.5 + double(row), row + 2);
  }
  const Dataset data = read(table).datasets.at(0);
  const Texts names = features_of(data);
  const auto first_row = [&](std::string_view feature) {
    return data.values.at(std::ranges::find(names, feature) - names.begin());
  };
  EXPECT_EQ(first_row("aa_alt::blosum62::aa_ref"), -3);  // Trp to Arg
  EXPECT_FLOAT_EQ(first_row("aa_alt::hydropathy change::aa_ref"), -4.5F + 0.9F);
  EXPECT_EQ(first_row("CDSpos::over::relCDSpos"), 120);
  EXPECT_EQ(first_row("verPhyloP::plus::GerpS"), 3.5);
  EXPECT_EQ(read(table, {.schemas = {{data.variant_class, data.schema}}}).datasets[0].values,
            data.values);
  EXPECT_EQ(features_of(read(table, {.ignore = {"aa_*", "rel*", "GerpS"}}).datasets[0]),
            (Texts{"CDSpos", "verPhyloP"}));
}

TEST(FeatureTables, ConservationScoresAreSetAgainstEachOther) {
  const Dataset data =
      read("label,mamPhyloP,verPhyloP,GerpN,GerpS\n0,1,3.5,4,-2\n1,2,2,0,0\n").datasets.at(0);
  const Texts names = features_of(data);
  const auto value = [&](size_t row, std::string_view feature) {
    return data.values.at(row * names.size() + (std::ranges::find(names, feature) - names.begin()));
  };
  EXPECT_EQ(value(0, "verPhyloP::change::mamPhyloP"), 2.5);
  EXPECT_EQ(value(0, "GerpS::change::GerpN"), -6);
  EXPECT_EQ(value(0, "GerpS::over::GerpN"), -0.5);
  EXPECT_TRUE(std::isnan(value(1, "GerpS::over::GerpN")));
}

TEST(FeatureTables, StrayTextAmongNumbersIsLocated) {
  EXPECT_TRUE(fails_with([] { read("label,x\n1,1\n0,#DIV/0!\n1,3\n"); },
                         "line 3: column 'x' holds '#DIV/0!'"));
}

TEST(LabelledRows, AnAnnotatedVcfNeedsNoPackAndEachAltHasItsOwnLabel) {
  const Labelled labelled = read(
      "##fileformat=VCFv4.2\n"
      "##INFO=<ID=CSQ,Number=.,Type=String,Description=\"Format: "
      "Allele|Consequence|SYMBOL|Amino_acids|Protein_position\">\n"
      "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
      "1\t5\t.\tA\tC,G\t.\t.\tCLNSIG=Pathogenic,Benign;CSQ=C|missense_variant|TP53|K/"
      "T|132,G|intron_variant|TP53||\n"
      "1\t9\t.\tA\tC\t.\t.\tCLNSIG=Benign\n");
  ASSERT_EQ(labelled.datasets.size(), 2);
  EXPECT_EQ(labelled.datasets[0].variant_class, features::VariantClass::coding);
  EXPECT_EQ(labelled.datasets[0].labels.at(0), 1);
  EXPECT_EQ(labelled.datasets[1].labels.at(0), 0);
  EXPECT_EQ(labelled.rows.at(2).status, RowStatus::not_scorable);
}

}  // namespace
}  // namespace varfed::dataset
