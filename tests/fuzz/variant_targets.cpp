// What users bring to be scored or trained on.
#include "annotate/name_resolver.hpp"
#include "base/random.hpp"
#include "dataset/clinvar.hpp"
#include "dataset/labelled.hpp"
#include "io/gzip.hpp"
#include "io/variant_reader.hpp"
#include "score/lab_classes.hpp"
#include "target.hpp"
#include "tiny_genome.hpp"

namespace varfed::fuzz {
namespace {

using namespace std::string_literals;

void run_variants(std::string_view input) {
  const bool with_pack = accepts([&] { score_all(input, &tiny_genome()); });
  const bool without = accepts([&] { score_all(input, nullptr); });
  if (!with_pack && !without) throw Error("refused with a pack and without");
}

/// A heading makes every change a name in the made-up gene, so that most of them resolve.
void run_names(std::string_view input) {
  static annotate::NameResolver with_pack(&tiny_genome(), {}), without(nullptr, {});
  const std::string headed = text("FORWARD:\n{}", input);
  io::MemorySource source("names", headed);
  io::LineReader lines(source);
  for (io::VariantReader reader(lines); reader.next();) {
    for (const io::Allele& allele : reader.alleles()) {
      if (allele.name.empty()) continue;
      for (annotate::NameResolver* resolver : {&with_pack, &without}) {
        const annotate::Resolution& found = resolver->resolve(allele.name);
        require(!found.alleles.empty() || found.protein_effect || !found.note.empty(),
                "a name has a meaning, or a reason");
      }
    }
  }
  // Scoring takes thirty times as long, so only some inputs go that far.
  if (hash_text(input) % 32 != 0) return;
  score_all(headed, &tiny_genome());
  accepts([&] { score_all(input, nullptr); });
}

std::vector<std::string> name_seeds() {
  return {"c.5C>T", "p.(Lys4del)", "c.20+1_21-1del",
          "c.-5_*3delinsACGT; c.12dupA, c.20_21insTTT and c.7-8delAA",
          "p.Gln7ArgfsTer5, p.Ter19GlnextTer?, p.Met1?, p.Lys3_Lys4insGly, p.Glu12_Glu14dup",
          "REVERSE c.(?_-1)_(20+1_21-1)del (p.Ala2=)\nMITO n.15inv\nT1.2:c.T16G",
          "NC_000001.11:g.111_125inv, chr2(GRCh38):g.6,000_6,150del, m.120dup and rs5",
          // Genes that only the profiles have.
          "TP53 R175H\nCFTR deltaF508\nbraf v600e\nNP_000483.3(CFTR):p.Ile507_Phe508delinsTrp"};
}

std::string bgzipped(std::string_view content) {
  std::string packed;
  io::BgzipCompressor().append(content, packed);
  io::BgzipCompressor::append_end_marker(packed);
  return packed;
}

std::string inflated(std::string_view packed) {
  io::MemorySource source("input.gz", std::string(packed));
  return to_string(io::read_all(*io::decompressed(source), size_t{1} << 20));
}

void run_gzip(std::string_view input) {
  require(inflated(bgzipped(input)) == input, "what is compressed comes back");
  io::MemorySource source("input.gz", std::string(input));
  io::LineReader lines(source);
  for (io::Chunk chunk; lines.next_chunk(chunk);) {
    require(chunk.text.ends_with('\n') && chunk.text.find('\r') == std::string::npos,
            "a chunk is whole lines with plain ends");
  }
}

std::vector<std::string> gzip_seeds() {
  // "a\n", stored, in an ordinary member.
  const std::string member =
      "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x02\0\xfd\xff\x61\x0a\x07\xa1\xea\xdd\x02\0\0\0"s;
  return {member, member + bgzipped("b\r\nc\r") + member, bgzipped(tiny_variants())};
}

const std::string clinvar_vcf =
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    "1\t111\t7\tA\tG\t.\t.\tCLNSIG=Pathogenic;CLNREVSTAT=criteria_provided,_single_submitter\n"
    "1\t116\t8\tT\tC\t.\t.\tCLNSIG=Benign/Likely_benign\n";
const std::string submissions =
    "#Submitter: who sent it\n#VariationID\tClinicalSignificance\tDateLastEvaluated\tSubmitter\n"
    "7\tPathogenic\tMar 04, 2019\tLab A\n8\tLikely benign\t-\tLab B\n";

void convert_clinvar(std::string_view vcf, std::string_view summary) {
  io::MemorySource vcf_source("clinvar.vcf", std::string(vcf));
  io::MemorySource summary_source("submission_summary.txt", std::string(summary));
  io::LineReader vcf_lines(vcf_source);
  io::LineReader summary_lines(summary_source);
  io::MemorySink table;
  dataset::write_clinvar_table(vcf_lines, summary_lines, table);
}

void run_tables(std::string_view input) {
  const std::string_view kind = take_kind(input);
  if (kind == "clinvar") return convert_clinvar(input, submissions);
  if (kind == "submissions") return convert_clinvar(clinvar_vcf, input);
  io::MemorySource source("table", std::string(input));
  if (kind == "lab") {
    score::LabClasses(source, {.pack = &tiny_genome()}).contradictions();
    return;
  }
  if (kind == "transcripts") {
    annotate::read_transcript_list(source, &tiny_genome());
    return;
  }
  const dataset::Labelled labelled =
      dataset::read_labelled(source, kind == "features" ? nullptr : &tiny_genome(),
                             {.site_column = kind == "sites" ? "site" : ""});
  dataset::summary_lines(labelled);
  for (const dataset::Dataset& data : labelled.datasets) {
    require(data.values.size() == data.size() * data.schema.width(), "every row is whole");
  }
}

std::vector<std::string> table_seeds() {
  return {"clinvar\n" + clinvar_vcf, "submissions\n" + submissions, "variants\n" + clinvar_vcf,
          "lab\nVariant;Class;Date\n1-111-A-G;4;13/04/2023\n1-111-A-G;VUS;4-Mar-19\n"};
}

}  // namespace

const Target variants{"variants", run_variants, [] { return std::vector{tiny_variants()}; }};
const Target names{"names", run_names, name_seeds};
const Target gzip{"gzip", run_gzip, gzip_seeds};
const Target tables{"tables", run_tables, table_seeds};

}  // namespace varfed::fuzz
