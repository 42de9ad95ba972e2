// Files of a generated study, as the first release wrote them. Every later release must open them.
#include "federate/contributor.hpp"
#include "io/file.hpp"
#include "support/errors.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

std::string path_of(std::string_view name) { return text("tests/core/federate/version1/{}", name); }
std::string file(std::string_view name) {
  return std::string(as_text(io::read_file(path_of(name), 1 << 16)));
}

TEST(Version1, AStudysFilesStillOpenAndItsLogStillReplays) {
  const Study study = read_study(file("study.json"), "study.json");
  const Identity member = read_key_file(file("locked_key.json"), "generated for a test", "key");
  EXPECT_EQ(read_key_file(file("plain_key.json"), "", "key").public_half().key,
            member.public_half().key);
  EXPECT_EQ(study.find(read_public_key(file("site.pub"), "site.pub")), 1);
  EXPECT_TRUE(read_ledger(file("ledger.json"), "ledger.json", member.public_half()).holds(study));

  const ToyPlan plan{.rounds = 1, .length = 2};
  ToyLearning learning(plan, 1);
  Replay replay(study, member, learning.as_learning());
  replay.apply_all(io::FileRangeSource(path_of("study.vflog")));
  ASSERT_TRUE(replay.ended());
  int64_t noise = learning.sums[0][0];
  for (size_t site = 0; site < 3; ++site) noise -= ToyLearning::value(site, 0, 0);
  EXPECT_LT(std::abs(noise), 5 * learning.deviations[0]);

  const SiteRecord record = read_site_record(as_bytes(file("site.record")), study, 1);
  EXPECT_EQ(record.head.hash, replay.head().hash);
  EXPECT_EQ(record.shares_spent, 1);

  EXPECT_TRUE(fails_with([&] { check_version(study); }, "made with varfed 0.1.0"));
}

}  // namespace
}  // namespace varfed::federate
