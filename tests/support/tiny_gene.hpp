#pragma once

#include <string>

#include "annotate/genetic_code.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "io/allele.hpp"
#include "support/tiny_pack.hpp"

// A made-up gene of three exons, whose protein is MAKKDWQLRYGEEEFKPS. It lies forward on contig 1
// and on MT, and mirrored on contig 2. Positions count from 1, as in a VCF.
namespace varfed::testing::tiny_gene {

inline constexpr int64_t exon1 = 101;  // ten bases of UTR, then c.1 to c.20
inline constexpr int64_t start_codon = 111;
inline constexpr int64_t intron1 = 131;
inline constexpr int64_t exon2 = 201;  // c.21 to c.48
inline constexpr int64_t intron2 = 229;
inline constexpr int64_t exon3 = 299;  // c.49 to c.57, then fourteen bases of UTR
inline constexpr int64_t gene_end = 321;
inline constexpr int64_t gap = 6001;  // a hundred Ns
inline constexpr int64_t length = 6200;

inline const std::string& sequence() {
  static const std::string bases = [] {
    Random random(1);
    std::string all(length, 'N');
    for (char& base : all) base = annotate::base_letters[random.below(4)];
    const std::string intron =
        "GTAAGTCATCACACACATTGCTAGGCAAGCATGCCAACCGATCTTACTAACTTTTTCTTTCTTTTTCCAG";
    const std::string gene = "GCTAGCCACCATGGCTAAAAAAGATTGGCA" + intron +
                             "GCTGCGATACGGCGAAGAAGAATTCAAG" + intron + "CCCAGCTAAGGCTTGACCTGATT";
    return all.replace(exon1 - 1, gene.size(), gene).replace(gap - 1, 100, 100, 'N');
  }();
  return bases;
}

inline std::string mirrored(std::string bases) {
  annotate::reverse_complement(bases);
  return bases;
}

/// GTF lines. The transcript is cut short at `last_base`; `tag` is such as "MANE_Select".
inline std::string transcript(const std::string& contig, const std::string& gene,
                              const std::string& id, const std::string& tag = "basic",
                              int64_t last_base = gene_end, bool coding = true) {
  std::string lines;
  const auto add = [&](std::string_view kind, int64_t first, int64_t last, int phase) {
    last = std::min(last, last_base);
    if (first > last || (kind == "CDS" && !coding)) return;
    const bool reverse = contig == "2";
    lines +=
        text("{}\t.\t{}\t{}\t{}\t.\t{}\t{}\t", contig, kind, reverse ? length + 1 - last : first,
             reverse ? length + 1 - first : last, reverse ? '-' : '+', phase);
    lines +=
        text(R"(gene_id "{0}"; gene_name "{0}"; transcript_id "{1}"; tag "{2}";)", gene, id, tag);
    lines += '\n';
  };
  add("exon", exon1, intron1 - 1, 0);
  add("exon", exon2, intron2 - 1, 0);
  add("exon", exon3, gene_end, 0);
  add("CDS", start_codon, intron1 - 1, 0);
  add("CDS", exon2, intron2 - 1, 1);
  add("CDS", exon3, exon3 + 8, 0);
  return lines;
}

inline TinyPack files() {
  return {.fasta = text(">1\n{0}\n>2\n{1}\n>MT\n{0}\n", sequence(), mirrored(sequence())),
          .genes = transcript("1", "FORWARD", "T1.1") + transcript("2", "REVERSE", "T2.1") +
                   transcript("MT", "MITO", "T3.1")};
}

/// A VCF record that owns its text.
struct Record {
  std::string chrom;
  int64_t pos = 0;
  std::string ref;
  std::string alt;

  io::Allele allele() const { return {.chrom = chrom, .pos = pos, .ref = ref, .alt = alt}; }
  /// The same change to the gene on contig 2.
  Record mirror() const {
    return {"2", length + 2 - pos - std::ssize(ref), mirrored(ref), mirrored(alt)};
  }
};

/// Replaces `count` bases of contig 1 from `pos` on, padded with the base before them.
inline Record change(int64_t pos, size_t count, const std::string& alt) {
  const std::string ref = sequence().substr(pos - 2, count + 1);
  return {"1", pos - 1, ref, ref[0] + alt};
}

/// A change of up to `most` bases, in or beside the gene.
inline Record random_change(Random& random, uint64_t most) {
  for (;;) {
    std::string alt(random.below(most + 1), 'N');
    for (char& base : alt) base = annotate::base_letters[random.below(4)];
    const int64_t pos = exon1 - 20 + static_cast<int64_t>(random.below(gene_end - exon1 + 40));
    Record record = change(pos, random.below(most + 1), alt);
    if (record.ref != record.alt) return record;
  }
}

}  // namespace varfed::testing::tiny_gene
