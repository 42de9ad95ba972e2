#include "tiny_genome.hpp"

#include "features/feature_table.hpp"
#include "model/bundled.hpp"
#include "pack/info.hpp"
#include "score/result_writer.hpp"
#include "support/tiny_gene.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

namespace gene = testing::tiny_gene;

constexpr std::string_view vcf_columns = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";

std::string vcf_line(const gene::Record& record, std::string_view info = ".") {
  return text("{}\t{}\t.\t{}\t{}\t.\t.\t{}\n", record.chrom, record.pos, record.ref, record.alt,
              info);
}

void check_results(const score::ScoredChunk& scored) {
  require(scored.results.size() == scored.alleles.size(), "every allele has a result");
  for (const score::Result& result : scored.results) {
    require(
        result.submodel != nullptr ? result.score >= 0 && result.score <= 1 : !result.note.empty(),
        "a result has a score from 0 to 1, or a reason");
  }
}

}  // namespace

const testing::TinyPack& tiny_sources() {
  static const testing::TinyPack sources = [] {
    testing::TinyPack files = gene::files();
    files.tracks = {{"phyloP100", "fixedStep chrom=1 start=90 step=60 span=60\n1.5\n-2\n7\n0\n"},
                    {"peaks", "chr1\t100\t180\tpeak\t5\n2\t5000\t6000\tpeak\t9\n"}};
    files.gene_tables = {
        "gene\tpli\tloeuf\tpnull\tphaplo\tptriplo\n"
        "FORWARD\t0.9\t0.2\t0\t0.9\t0.1\nREVERSE\t0\t1.5\t0.8\t0.1\t0.99\n"};
    files.gene_network = "gene1\tgene2\nFORWARD\tREVERSE\nREVERSE\tMITO\n";
    files.mane = "RefSeq_nuc\tEnsembl_nuc\tMANE_status\nNM_1.1\tT1.1\tMANE Select\n";
    files.frequencies = std::string(vcf_columns) + vcf_line(gene::change(118, 1, ""), "AF=0.01");
    files.clinvar = std::string(vcf_columns) +
                    vcf_line({"1", 111, "A", "G"}, "CLNDN=Made_up;CLNSIG=Pathogenic;RS=5") +
                    vcf_line({"1", 112, "T", "."}, "CLNSIG=Likely_pathogenic");
    files.regions = "1\t0\t6200\n2\t5000\t6200\nMT\t100\t200\n";
    return files;
  }();
  return sources;
}

const pack::Pack& tiny_genome() {
  static const pack::Pack pack = testing::tiny_pack(tiny_sources());
  return pack;
}

const std::string& tiny_variants() {
  static const std::string vcf = [] {
    std::string lines(vcf_columns);
    Random random(1);
    for (size_t index = 0; index < 24; ++index) {
      const gene::Record record = gene::random_change(random, index % 3 == 0 ? 6 : 1);
      lines += vcf_line(index % 2 == 0 ? record : record.mirror());
    }
    return lines + vcf_line({"1", 120, "A", "<DEL>"}, "END=260") + vcf_line({"1", 111, "A", "G"}) +
           vcf_line({"MT", 125, "T", "A"});
  }();
  return vcf;
}

void score_all(std::string_view input, const pack::Pack* pack) {
  static const model::Model model = model::bundled_model();
  io::MemorySource source("variants", std::string(input));
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  const score::ScoreJob job{{source.name(), reader.header(), pack}, &model};
  score::Scorer scorer(job);
  QuickText out;
  for (io::Chunk chunk; reader.next_chunk(chunk);) {
    const score::ScoredChunk& scored = scorer.score(chunk);
    check_results(scored);
    for (const bool vcf : {false, true}) {
      score::ResultWriter writer(job, {.vcf = vcf});
      writer.write(scored, out);
      require(count_of('\n', out.view()) == (vcf ? scored.records.size() : scored.alleles.size()),
              "the output has a line for each record or allele");
      writer.start(writer.undeclared());
    }
    for (const io::Allele& allele : scored.alleles) {
      if (!scorer.stream().annotate(allele).scorable()) continue;
      annotate::Annotator& annotator = scorer.stream().annotator();
      for (const annotate::Effect& effect : annotator.all_effects()) annotator.hgvs(effect);
    }
  }
}

void use_pack(const pack::Pack& pack) {
  pack::pack_info_text(pack);
  pack::pack_info_json(pack);
  pack::PackCursor(pack).find_rsid(5);
  score_all(tiny_variants(), &pack);
  io::MemorySource source("variants", tiny_variants());
  io::LineReader lines(source);
  io::VariantReader reader(lines);
  io::MemorySink table;
  features::write_feature_table(reader, {source.name(), reader.header(), &pack},
                                {.groups = {"all"}}, table);
}

void build_and_use(const pack::PackInputs& inputs) {
  const pack::Pack pack = testing::pack_from(testing::pack_bytes(inputs));
  const auto check = [&] {
    pack.verify();
    pack::PackCursor cursor(pack);
    for (pack::ContigId contig = 0; contig < pack.contigs().size(); ++contig)
      cursor.transcripts(contig);
  };
  require(accepts(check), "a pack that was built is sound");
  use_pack(pack);
}

}  // namespace varfed::fuzz
