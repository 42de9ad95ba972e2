#include <gtest/gtest.h>
#include <libdeflate.h>

#include <cmath>

#include "base/random.hpp"
#include "pack/pages.hpp"
#include "pack/track_coding.hpp"
#include "support/errors.hpp"
#include "support/tiny_pack.hpp"

namespace varfed::pack {
namespace {

using namespace testing;

const std::string one_gene = "G\tT1\tchr1\t+\t0\t9\t0\t9\t1\t0,\t9,\n";

std::string bases_of(PackCursor& cursor, int64_t start, int64_t length, ContigId contig = 0) {
  std::string bases(static_cast<size_t>(length), '?');
  cursor.read_bases(contig, start, bases);
  return bases;
}

std::string random_bases(size_t length, Random& random) {
  std::string bases;
  while (bases.size() < length) {
    if (random.below(2000) == 0) bases.append(1 + random.below(300), 'N');
    bases += "ACGT"[random.below(4)];
  }
  bases.resize(length);
  return bases;
}

TEST(Contigs, EverySpellingOfAChromosomeIsOneContig) {
  for (const char* name : {"chr1", "1", "Chr1", "CHR1", "1.0", "NC_000001.11", "NC_000001"}) {
    EXPECT_EQ(canonical_contig(name), "1");
  }
  for (const char* name : {"chrM", "M", "MT", "chrMT", "mt", "NC_012920.1"}) {
    EXPECT_EQ(canonical_contig(name), "MT");
  }
  EXPECT_EQ(canonical_contig("NC_000023.10"), "X");
  EXPECT_EQ(canonical_contig("NC_000067.7"), "NC_000067.7");
  EXPECT_EQ(canonical_contig("ctgA"), "ctgA");
}

TEST(Contigs, ALengthOrAnAccessionNamesTheBuild) {
  EXPECT_EQ(build_of_contig("chr20", 63025520), "GRCh37");
  EXPECT_EQ(build_of_contig("20", 64444167), "GRCh38");
  EXPECT_EQ(build_of_contig("NC_000017.10", 0), "GRCh37");
  EXPECT_EQ(build_of_contig("NC_000017.11", 0), "GRCh38");
  EXPECT_EQ(build_of_contig("21", 63025520), "");
  EXPECT_EQ(build_of_contig("MT", 16569), "");
}

TEST(Pack, AnyRangeInAnyOrderGivesTheBasesThatWentIn) {
  Random random(1);
  const std::string bases = random_bases(400'000, random);
  std::string fasta = ">chr1 a description\n";
  for (size_t at = 0; at < bases.size(); at += 61) fasta += bases.substr(at, 61) + "\r\n";
  const Pack pack = tiny_pack({.fasta = fasta + ">other\nacgtRYn", .genes = one_gene});
  PackCursor cursor(pack);
  const std::string padded = std::string(100, 'N') + bases + std::string(6000, 'N');
  for (int trial = 0; trial < 2000; ++trial) {
    const size_t start = random.below(bases.size() + 200);
    const size_t length = random.below(trial % 50 == 0 ? 5000 : 12);
    ASSERT_EQ(bases_of(cursor, int64_t(start) - 100, length), padded.substr(start, length));
  }
  EXPECT_EQ(bases_of(cursor, 0, 7, *cursor.find_contig("other")), "ACGTNNN");
  EXPECT_EQ(bases_of(cursor, int64_t{1} << 40, 2), "NN");
}

TEST(Pack, TrackValuesAreWithinAThousandthAndAbsentOnesStayAbsent) {
  Random random(2);
  std::vector<float> truth(20'000, NAN);
  std::string wiggle = "variableStep chrom=1\n";
  for (size_t at = 0; at < truth.size(); at += random.below(20) == 0 ? 1 + random.below(40) : 1) {
    truth[at] = static_cast<float>(random.below(30'001)) / 1000 - 20;
    wiggle += text("{} {}\n", at + 1, truth[at]);
  }
  const Pack pack = tiny_pack({.fasta = ">1\n" + std::string(truth.size(), 'A'),
                               .genes = one_gene,
                               .tracks = {{"phyloP100", wiggle}}});
  PackCursor cursor(pack);
  std::vector<float> values(truth.size());
  cursor.read_track(*pack.find_track("PHYLOP100"), 0, 0, values);
  for (size_t at = 0; at < truth.size(); ++at) {
    ASSERT_EQ(std::isnan(values[at]), std::isnan(truth[at])) << at;
    if (std::isnan(truth[at])) continue;
    ASSERT_NEAR(values[at], truth[at], std::abs(truth[at]) / 1000) << at;
    ASSERT_EQ(cursor.track_value(0, 0, at), values[at]);
  }
}

TEST(Pack, OneByteHoldsPhyloPToWithinATenth) {
  const NarrowCoding coding(-20, 10);
  const auto stored = [&](float value) { return coding.levels()[coding.encode(value)]; };
  for (int step = -2000; step <= 1000; ++step) {
    const float value = static_cast<float>(step) / 100;
    ASSERT_NEAR(stored(value), value,
                std::abs(value) <= 2    ? 0.04
                : std::abs(value) <= 10 ? 0.11
                                        : 0.22);
  }
  EXPECT_EQ(stored(0), 0);
  EXPECT_EQ(stored(99), 10);
  EXPECT_EQ(coding.encode(NAN), missing_byte);
}

TEST(Pack, OverlapsAreThoseThatASearchOfEverythingFinds) {
  Random random(3);
  std::string bed;
  for (int count = 0; count < 300; ++count) {
    const uint64_t start = random.below(9000);
    bed += text("chr1\t{}\t{}\n", start, start + 1 + random.below(count % 40 == 0 ? 900 : 30));
  }
  const Pack pack = tiny_pack(
      {.fasta = ">1\n" + std::string(10'000, 'A'), .genes = one_gene, .tracks = {{"peaks", bed}}});
  PackCursor cursor(pack);
  ASSERT_EQ(cursor.intervals(0, 0).size(), 300U);
  std::vector<const Interval*> found;
  for (int64_t start = -10; start < 10'000; start += 7) {
    std::vector<const Interval*> expected;
    for (const Interval& interval : cursor.intervals(0, 0)) {
      if (interval.start < start + 5 && interval.end > start) expected.push_back(&interval);
    }
    cursor.find_intervals(0, 0, start, start + 5, found);
    ASSERT_EQ(found, expected);
  }
}

TEST(Pack, RegionsKeepTheirSurroundingsAndTheExonsOfTheirGenes) {
  Random random(4);
  const std::string bases = random_bases(50'000, random);
  const Pack pack =
      tiny_pack({.fasta = ">1\n" + bases,
                 .genes = "G\tT1\t1\t+\t0\t0\t5000\t30030\t2\t5000,30000,\t5030,30030,\n",
                 .regions = "chr1\t5000\t5030\n"});
  PackCursor cursor(pack);
  EXPECT_TRUE(cursor.covers(0, 4900, 5130));
  EXPECT_FALSE(cursor.covers(0, 5130, 5131));
  EXPECT_FALSE(cursor.covers(0, 30'000, 30'001));
  EXPECT_EQ(bases_of(cursor, 4650, 730), bases.substr(4650, 730));
  EXPECT_EQ(bases_of(cursor, 30'000, 30), bases.substr(30'000, 30));
  EXPECT_EQ(bases_of(cursor, 10'000, 5), "NNNNN");
}

TinyPack with_every_layer() {
  Random random(5);
  return {.fasta = ">chr1\n" + random_bases(9000, random),
          .genes = one_gene,
          .tracks = {{"score", "fixedStep chrom=1 start=3 span=900\n-1.5\n"},
                     {"peaks", "1\t4\t8\tname\t7\n"}},
          .gene_tables = {"gene\tpLI\nG\t0.75\n"},
          .frequencies =
              "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
              "1\t2\t.\tA\tC\t.\t.\tAF=0.5\n",
          .regions = "1\t0\t8900\n"};
}

std::string everything_in(const Pack& pack) {
  PackCursor cursor(pack);
  std::string all = bases_of(cursor, 0, 9000);
  for (int at = 0; at < 1000; at += 50) all += text(" {}", cursor.track_value(0, 0, at));
  const Transcript& transcript = cursor.transcripts(0).front();
  return all + text(" {} {} {} {} {} {}", transcript.id, transcript.cds_end,
                    transcript.gene->values[0], cursor.intervals(0, 0).front().value,
                    cursor.known(0, 1, 2, "C", "A").frequency.value_or(-1), cursor.covers(0, 0, 1));
}

TEST(Pack, AChangedByteIsAnErrorAndNeverAValue) {
  const Bytes sound = pack_bytes(inputs_of(with_every_layer()));
  for (size_t at = 0; at < sound.size(); at += 13) {
    Bytes damaged = sound;
    damaged[at] ^= 1 << at % 8;
    ASSERT_TRUE(fails_with([&] { everything_in(pack_from(damaged)); }, "tiny.vfpack is ")) << at;
    ASSERT_TRUE(fails_with([&] { pack_from(damaged).verify(); }, "tiny.vfpack is ")) << at;
  }
}

TEST(Pack, ATruncatedPackDoesNotOpen) {
  const Bytes sound = pack_bytes(inputs_of(with_every_layer()));
  for (size_t size = 256; size < sound.size(); size += 256) {
    ASSERT_TRUE(fails_with([&] { pack_from({sound.begin(), sound.begin() + size}); }, "truncated"));
  }
  EXPECT_TRUE(fails_with([] { pack_from({}); }, "is not a pack"));
}

TEST(Pack, ASoundPageOfAnotherPackFailsTheWholeCheck) {
  TinyPack files = with_every_layer();
  Bytes mixed = pack_bytes(inputs_of(files));
  files.fasta[10] = files.fasta[10] == 'A' ? 'C' : 'A';
  std::copy_n(pack_bytes(inputs_of(files)).begin(), page_size, mixed.begin());
  EXPECT_TRUE(fails_with([&] { pack_from(mixed).verify(); }, "fingerprint"));
}

TEST(Pack, TheFingerprintFollowsTheContentAndNotItsSpelling) {
  const auto of = [](const std::string& fasta) {
    return tiny_pack({.fasta = fasta, .genes = one_gene}).fingerprint();
  };
  EXPECT_EQ(of(">chr1\nACGTACGTAC\n"), of(">1\r\nacgt\r\nacgtac"));
  EXPECT_NE(of(">chr1\nACGTACGTAC\n"), of(">chr1\nACGTACGTAG\n"));
}

// The file was generated from with_every_layer() by the first release. Never write it again.
TEST(Pack, APackOfVersionOneStillReads) {
  const Pack stored = open_pack("tests/core/pack/version1.vfpack");
  stored.verify();
  EXPECT_EQ(everything_in(stored), everything_in(tiny_pack(with_every_layer())));
  EXPECT_TRUE(everything_in(stored).ends_with("-1.5 nan T1 9 0.75 7 0.5 true"));
}

/// Six gibibytes of pages, each of which starts with its own number.
struct HugeSource : io::RangeSource {
  HugeSource() : io::RangeSource("huge") {}
  uint64_t size() const override { return uint64_t{6} << 30; }
  void read_at(uint64_t offset, std::span<uint8_t> buffer) const override {
    ++reads;
    bytes += buffer.size();
    std::ranges::fill(buffer, 0);
    for (size_t at = 0; at < buffer.size(); at += page_size) {
      const uint64_t page = (offset + at) / page_size;
      std::memcpy(&buffer[at], &page, sizeof(page));
      const uint32_t sum = libdeflate_crc32(page, &buffer[at], page_payload);
      std::memcpy(&buffer[at + page_payload], &sum, sizeof(sum));
    }
  }
  mutable uint64_t reads = 0;
  mutable uint64_t bytes = 0;
};

TEST(Pages, OffsetsPastFourGibibytesReachTheRightPage) {
  const HugeSource source;
  PageCache cache(source);
  for (const uint64_t page : {5'000'000, 5'000'000 - (1 << 22), 6'291'455}) {
    EXPECT_EQ(ByteReader(cache.from(page * page_payload), "").get<uint64_t>(), page);
    const Bytes across = read_extent(source, {page * page_payload - 1, 9});
    EXPECT_EQ(ByteReader(ByteView(across).subspan(1), "").get<uint64_t>(), page);
  }
}

TEST(Pages, SortedInputTakesFewReadsAndUnsortedInputSmallOnes) {
  const HugeSource source;
  PageCache cache(source);
  for (uint64_t variant = 0; variant < 10'000; ++variant) cache.from(variant * 600);
  EXPECT_LT(source.reads, 120U);
  source.bytes = 0;
  Random random(6);
  for (int variant = 0; variant < 1000; ++variant) cache.from(random.below(uint64_t{1} << 32));
  EXPECT_LT(source.bytes, 1000 * 2200U);
}

}  // namespace
}  // namespace varfed::pack
