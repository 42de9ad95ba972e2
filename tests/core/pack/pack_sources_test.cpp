#include <gtest/gtest.h>

#include <cmath>

#include "io/big_wig.hpp"
#include "io/file.hpp"
#include "io/gene_models.hpp"
#include "io/sequences.hpp"
#include "io/wiggle.hpp"
#include "support/errors.hpp"
#include "support/real_data.hpp"
#include "support/tiny_pack.hpp"

namespace varfed::pack {
namespace {

using namespace testing;

const std::string fasta = ">chr1\n" + std::string(1000, 'A');

/// Lines with bars for tabs.
std::string tabbed(std::string lines) {
  std::ranges::replace(lines, '|', '\t');
  return lines;
}

const std::string three_genes = tabbed(
    "A|T1|1|+|0|9|0|9|1|0,|9,\n"
    "B|T2|1|+|20|29|20|29|1|20,|29,\n"
    "C|T3|1|+|40|49|40|49|1|40,|49,\n");

std::string summary(const std::string& genes, const std::string& mane = {}) {
  const Pack pack = tiny_pack({.fasta = fasta, .genes = tabbed(genes), .mane = tabbed(mane)});
  std::string out;
  for (const Transcript& one : PackCursor(pack).transcripts(0)) {
    out += text("{} {} {} {} {} {} cds {}-{} phase {} tags {} exons", one.id, one.protein_id,
                one.gene->symbol, one.gene->id, one.biotype, one.reverse ? '-' : '+', one.cds_start,
                one.cds_end, one.phase, one.tags);
    for (const Exon exon : one.exons) out += text(" {}-{}", exon.start, exon.end);
    out += one.refseq_id;
  }
  return out;
}

TEST(Sequence, OfTwoMitochondrialGenomesKeepsTheOneThatGenesUse) {
  const std::string old = ">chrM\n" + std::string(16571, 'C') + "\n";
  const std::string revised = ">chrMT\n" + std::string(16569, 'G') + "\n";
  for (const std::string& both : {old + revised, revised + old}) {
    const Pack pack = tiny_pack({.fasta = text("{}\n{}", fasta, both), .genes = three_genes});
    EXPECT_EQ(PackCursor(pack).base(*pack.find_contig("chrM"), 5), 'G');
  }
  EXPECT_THROW(tiny_pack({.fasta = revised + revised, .genes = three_genes}), Error);
}

TEST(GeneModels, EveryDialectGivesTheSameTranscript) {
  const std::string place = " protein_coding - cds 104-320 phase 0 tags 1 exons 100-150 300-350";
  EXPECT_EQ(summary("1|e|CDS|301|320|.|-|0|ID=CDS:P1;Parent=transcript:T1;protein_id=P1;version=3\n"
                    "1|e|exon|101|150|.|-|.|Parent=transcript:T1;version=9\n"
                    "1|e|CDS|105|150|.|-|1|ID=CDS:P1;Parent=transcript:T1;protein_id=P1\n"
                    "1|e|exon|301|350|.|-|.|Parent=transcript:T1\n###\n"
                    "1|e|mRNA|101|350|.|-|.|ID=transcript:T1;Parent=gene:G1;Name=ABC-201;biotype="
                    "protein_coding;tag=MANE_Select;transcript_id=T1;version=2\n"
                    "1|e|gene|101|350|.|-|.|ID=gene:G1;Name=ABC;gene_id=G1\n##FASTA\n>1\nAC\n"),
            "T1.2 P1.3 ABC G1" + place);
  const std::string notes =
      R"(|gene_id "G1"; transcript_id "T1.2"; gene_name "ABC"; level 2; note "a;b"; )"
      R"(protein_id "P1.3"; tag "other"; tag "MANE_Select";)"
      "\n";
  EXPECT_EQ(summary("chr1|g|exon|301|350|.|-|." + notes + "chr1|g|CDS|301|320|.|-|0" + notes +
                    "chr1|g|exon|101|150|.|-|." + notes + "chr1|g|CDS|108|150|.|-|1" + notes +
                    "chr1|g|stop_codon|105|107|.|-|0" + notes),
            "T1.2 P1.3 ABC G1" + place);
  EXPECT_EQ(
      summary("NC_000001.11|r|gene|101|350|.|-|.|ID=gene-ABC;Dbxref=GeneID:7,HGNC:1;gene=ABC\n"
              "NC_000001.11|r|mRNA|101|350|.|-|.|ID=rna-1;Parent=gene-ABC;tag=MANE "
              "Select;transcript_id=NM_1.2\n"
              "NC_000001.11|r|exon|301|350|.|-|.|ID=exon-1;Parent=rna-1\n"
              "NC_000001.11|r|exon|101|150|.|-|.|ID=exon-2;Parent=rna-1\n"
              "NC_000001.11|r|CDS|301|320|.|-|0|ID=cds-1;Parent=rna-1;protein_id=NP_1.3\n"
              "NC_000001.11|r|CDS|105|150|.|-|1|ID=cds-1;Parent=rna-1;protein_id=NP_1.3\n"),
      "NM_1.2 NP_1.3 ABC 7" + place);
  EXPECT_EQ(summary("ABC|ENST1.1|chr1|-|100|350|104|320|2|100,300,|150,350,\n",
                    "#symbol|RefSeq_nuc|Ensembl_nuc|MANE_status\nABC|NM_1.2|ENST1.4|MANE Select\n"),
            "ENST1.1  ABC ABC" + place + "NM_1.2");
}

TEST(GeneModels, APhaseOrABrokenLastCodonMarksAnEndIncomplete) {
  EXPECT_EQ(summary("1|.|CDS|1|11|.|+|2|Parent=t"),
            "t  t t protein_coding + cds 0-11 phase 2 tags 64 exons 0-11");
  EXPECT_EQ(summary("1|.|CDS|1|11|.|+|0|Parent=t"),
            "t  t t protein_coding + cds 0-11 phase 0 tags 128 exons 0-11");
  EXPECT_EQ(summary("1|.|CDS|1|9|.|-|0|Parent=t;partial=true;end_range=9,."),
            "t  t t protein_coding - cds 0-9 phase 0 tags 64 exons 0-9");
}

TEST(GeneModels, GenesOfAnotherGenomeAreRefused) {
  std::string bases;
  std::string genes;
  for (int at = 0; at < 3000; at += 30) {
    bases += "AAAAAAAAAAGTAAAAAAAGAAAAAAAAAA";
    genes += text("G{0}\tT{0}\t1\t+\t0\t0\t0\t0\t2\t{0},{1},\t{2},{3},\n", at, at + 20, at + 10,
                  at + 30);
  }
  EXPECT_EQ(tiny_pack({.fasta = ">1\n" + bases, .genes = genes}).transcript_count(), 100U);
  EXPECT_TRUE(fails_with([&] { tiny_pack({.fasta = ">1\nCCC" + bases, .genes = genes}); },
                         "different builds"));
}

TEST(PackSources, ASlipIsReportedWithItsPlace) {
  const auto fails = [](TinyPack files, std::string_view message) {
    if (files.fasta.empty()) files.fasta = fasta;
    files.genes = files.genes.empty() ? three_genes : tabbed(files.genes);
    EXPECT_TRUE(fails_with([&] { tiny_pack(files); }, message)) << message;
  };
  fails({.fasta = ">1\nACGT\nAC-T\n"}, "genome.fa, line 3: '-' is not a base");
  fails({.fasta = "ACGT\n"}, "genome.fa, line 1: this is neither FASTA");
  fails({.fasta = ">1\nA\n>chr1\nA\n"}, "has contig 'chr1' twice");
  fails({.genes = "#\n1|.|exon|9|x|.|+|.|Parent=t"}, "genes.gff, line 2: 'x' is not a position");
  fails({.genes = "1 . exon 1 9 . + . Parent=t"}, "line 1: GFF3 and GTF have 9 columns");
  fails({.genes = "7|.|exon|1|9|.|+|.|Parent=t"}, "nothing in genes.gff lies on the genome");
  fails({.tracks = {{"t", "1\t1\t2\n1\t9\t5\n"}}}, "t, line 2: the end, 5, comes before the start");
  fails({.tracks = {{"t", "variableStep chrom=1\n5 1\n3 1\n"}}}, "line 3: values must be sorted");
  fails({.tracks = {{"a b", "1\t1\t2\n"}}}, "track name");
  fails({.gene_tables = {"gene\tpli\nA\t0.5\nB\t0.1\nC\tO.2\n"}},
        "line 4: column 'pli' holds 'O.2'");
  fails({.gene_tables = {"gene\tpli\nZ\t0.5\n"}}, "no gene of genes.gff is in table.tsv");
}

std::string column_of(const Pack& pack, std::string_view name) {
  std::string out;
  for (const Gene& gene : PackCursor(pack).genes(0)) {
    out += text("{:.4g} ", gene.values[pack.find_gene_column(name).value()]);
  }
  return out;
}

TEST(GeneTables, GnomadsColumnsTakeTheUsualNamesAndItsManeRowWins) {
  const Pack pack =
      tiny_pack({.fasta = fasta,
                 .genes = three_genes,
                 .gene_tables = {tabbed("gene|gene_id|mane_select|lof.pLI|lof.oe_ci.upper|flags\n"
                                        "A|ENSG1|false|0.1|1.5|none\nA|ENSG1|true|0.9|0.25|none\n"),
                                 "Gene Symbol;pLI;oe_lof_upper\nA;0,5;1\nb;0,75;NA\n"}});
  EXPECT_EQ(pack.gene_columns(), (std::vector<std::string>{"pli", "loeuf"}));
  EXPECT_EQ(column_of(pack, "pLI"), "0.9 0.75 nan ");
  EXPECT_EQ(column_of(pack, "loeuf"), "0.25 nan nan ");
}

TEST(GeneTables, NetworkMeasuresAreThoseOfAPathOfThree) {
  const Pack pack = tiny_pack({.fasta = fasta,
                               .genes = three_genes,
                               .gene_tables = {"gene,pHaplo,pTriplo\nA,0.9,0.9\nB,0.5,0.95\n"},
                               .gene_network = "gene1,gene2\nA,B\nB,C\nC,B\nA,A\n"});
  EXPECT_EQ(column_of(pack, "degree"), "1 2 1 ");
  // end = 0.15 + 0.85 middle / 2 and middle = 0.15 + 0.85 * 2 end give 57/74 and 54/37.
  EXPECT_EQ(column_of(pack, "page_rank"), "0.7703 1.459 0.7703 ");
  EXPECT_EQ(column_of(pack, "haplo_short"), "0 1 2 ");
  EXPECT_EQ(column_of(pack, "triplo_short"), "1 0 1 ");
  EXPECT_EQ(column_of(pack, "degree_to_haplo"), "0 1 0 ");
  EXPECT_EQ(column_of(pack, "degree_to_triplo"), "1 0 1 ");
}

TEST(Intervals, EachFormatGivesItsOwnValue) {
  const Pack pack =
      tiny_pack({.fasta = fasta,
                 .genes = three_genes,
                 .tracks = {{"bed3", "track name=x\nchr1 5 9\n"},
                            {"bed6", tabbed("1|5|9|name|700|+\n")},
                            {"narrow", tabbed("1|5|9|.|1000|.|76.5|-1|4.7|2\n")},
                            {"rate", tabbed("chrom|start|end|cm_per_mb\n1|5|9|2.5\n")},
                            {"gaps", tabbed("chrom|start|end|type\n1|5|9|Telomere\n")}}});
  PackCursor cursor(pack);
  for (const auto& [name, value] : std::vector<std::pair<std::string, float>>{
           {"bed3", 1}, {"bed6", 700}, {"narrow", 76.5}, {"rate", 2.5}, {"gaps.telomere", 1}}) {
    const Interval interval = cursor.intervals(pack.find_interval_set(name).value(), 0).front();
    EXPECT_EQ(std::tuple(interval.start, interval.end, interval.value), std::tuple(5, 9, value));
  }
}

std::string sequences_in(const std::string& file) {
  io::FileSource source(data_path("formats/2bit/" + file));
  std::string all;
  const io::SequenceVisitor visitor{[&](std::string_view name) { all += text(">{} ", name); },
                                    [&](std::string_view letters) {
                                      for (const char letter : letters) all += char(letter & ~32);
                                    }};
  (file.ends_with(".fa") ? io::read_fasta : io::read_two_bit)(source, visitor);
  return all;
}

TEST(RealSources, TwoBitFilesHoldWhatTheirFastaDoes) {
  REQUIRE_REAL_DATA();
  EXPECT_EQ(sequences_in("foo.2bit"), sequences_in("foo.2bit.fa"));
  EXPECT_EQ(sequences_in("out2.2bit"), sequences_in("out2.fa"));
  EXPECT_EQ(sequences_in("volvox.2bit"), sequences_in("volvox.2bit.fa"));
  EXPECT_EQ(sequences_in("volvox.long.2bit"), sequences_in("volvox.2bit.fa"));
  EXPECT_EQ(sequences_in("empty.2bit"), "");
  EXPECT_EQ(sequences_in("human_g1k_v37_chr1_59kb.2bit").substr(3 + 9998, 14), "NNTAACCCTAACCC");
}

Pack pack_with_track(const std::string& path) {
  PackInputs inputs = inputs_of({.fasta = fasta, .genes = three_genes});
  inputs.tracks.push_back({"track", std::make_unique<io::FileSource>(data_path(path))});
  return pack_from(pack_bytes(inputs));
}

TEST(RealSources, ABigWigGivesThePackThatItsWiggleDoes) {
  REQUIRE_REAL_DATA();
  const Pack pack = pack_with_track("formats/bigwig/variable_step.bw");
  const Pack from_text = pack_with_track("formats/bigwig/variable_step.wig");
  PackCursor cursor(pack);
  EXPECT_NEAR(cursor.track_value(0, 0, 11), 0.781985, 1e-3);
  for (int at = 0; at < 53; ++at) {
    EXPECT_EQ(text("{}", cursor.track_value(0, 0, at)),
              text("{}", PackCursor(from_text).track_value(0, 0, at)));
  }
  const Pack fixed = pack_with_track("formats/bigwig/phastCons_chr1_small.wig.gz");
  EXPECT_NEAR(PackCursor(fixed).track_value(0, 0, 281), 0.005, 1e-5);
}

TEST(RealSources, EveryBigWigYieldsTheBasesThatItsSummaryCounts) {
  REQUIRE_REAL_DATA();
  for (const char* name :
       {"fixedStep", "hg19.phyloP100way.chr9_1kb", "libBigWig_test", "uncompressed",
        "variable_step", "vep_custom_test", "volvox", "volvox_microarray"}) {
    io::BigWig file(data_path(text("formats/bigwig/{}.bw", name)));
    uint64_t bases = 0;
    for (const auto& contig : file.contigs()) {
      file.read(contig.name, {0, int32_t(contig.length)}, [&](const io::BigWig::Values& batch) {
        for (size_t at = 0; at < batch.ends.size(); ++at)
          bases += batch.ends[at] - batch.starts[at];
      });
    }
    // Two summaries are estimates. These counts come from adding up their blocks with Python.
    const std::string_view which = name;
    EXPECT_EQ(bases, which == "fixedStep"           ? 338331
                     : which == "volvox_microarray" ? 50000
                                                    : file.bases_covered())
        << name;
  }
}

TEST(RealSources, EveryDialectYieldsAsManyTranscriptsAsItHasLinesForThem) {
  REQUIRE_REAL_DATA();
  struct Case {
    const char* file;
    size_t transcripts;
    const char* id;
    const char* symbol;
    int protein_length;  ///< UniProt's
  };
  for (const Case& one : {
           Case{"grch37/dialects/gencode_v19.BRCA1.gff3.gz", 32, "ENST00000357654.3", "BRCA1",
                1863},
           Case{"grch37/dialects/ncbi_refseq.FBN1_CTNS.gff3.gz", 4, "NM_000138.4", "FBN1", 2871},
           Case{"grch37/dialects/refseq_chr20_FBN1_BRCA1.gtf.gz", 1120, "NM_007294", "BRCA1", 1863},
           Case{"grch37/dialects/hg19_refFlat.txt.gz", 42217, "NM_000138", "FBN1", 2871},
           Case{"grch38/genes.gff3.gz", 961, "LRG_321t1", "TP53", 393},
           Case{"grch38/ensembl.chr21.gff3.gz", 2414, "ENST00000270142.10", "SOD1", 154},
           Case{"grch38/gencode_v45.chr17.gtf.gz", 14669, "ENST00000269305.9", "TP53", 393},
       }) {
    io::FileSource source(data_path(one.file));
    io::LineReader lines(source);
    const std::vector<io::GeneModel> models = io::read_gene_models(lines);
    EXPECT_EQ(models.size(), one.transcripts) << one.file;
    const auto model = std::ranges::find(models, one.id, &io::GeneModel::id);
    ASSERT_NE(model, models.end()) << one.file;
    int coding = 0;
    for (const io::Span exon : model->exons) {
      coding +=
          std::max(0, std::min(exon.end, model->cds.end) - std::max(exon.start, model->cds.start));
    }
    EXPECT_EQ(model->symbol, one.symbol);
    EXPECT_EQ(coding, 3 * (one.protein_length + 1)) << one.file;
  }
}

}  // namespace
}  // namespace varfed::pack
