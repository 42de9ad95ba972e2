// Seeded schedules in which messages are dropped, delayed, repeated and reordered, and every party
// is restarted at every stage.
#include <map>
#include <set>

#include "federate/contributor.hpp"
#include "world_checks.hpp"

namespace varfed::federate {
namespace {

using namespace testing;

#ifdef __EMSCRIPTEN__
constexpr uint64_t schedules = 60;
#else
constexpr uint64_t schedules = 1000;
#endif

/// What no fault may make a site do, checked as each message leaves it.
class Watch {
 public:
  explicit Watch(World& world) : world_(world) {
    world.on_sent = [this](size_t id, const Bytes& sent) {
      for (const wire::Part& answer : answers_in(sent))
        check(static_cast<privacy::MemberId>(id), answer);
    };
  }

 private:
  void check(privacy::MemberId id, const wire::Part& answer) {
    const Bytes body(answer.body.begin(), answer.body.end());
    const auto [earlier, is_new] = answers_.try_emplace({id, answer.id, answer.stage}, body);
    EXPECT_EQ(earlier->second, body) << "two answers to one task";
    if (!is_new) return;
    const SiteRecord record = read_site_record(world_.members[id].disk, world_.study, id);
    EXPECT_GE(record.last_sum, answer.id) << "sent before it was stored";
    if (answer.stage == privacy::Stage::keys) {
      const privacy::Nonce nonce = ByteReader(body, "keys").get<privacy::Advert>().nonce;
      EXPECT_TRUE(nonces_.insert(nonce).second) << "a pad was used again";
    }
    if (answer.stage != privacy::Stage::vector) return;
    EXPECT_EQ(record.head.rounds, answer.id.round);
    const double charge = ++vectors_[id] / static_cast<double>(world_.plan.rounds);
    if (world_.study.budget) EXPECT_GE(record.shares_spent, charge - 1e-12) << "budget forgotten";
  }

  World& world_;
  std::map<std::tuple<privacy::MemberId, privacy::SumId, privacy::Stage>, Bytes> answers_;
  std::set<privacy::Nonce> nonces_;
  std::map<privacy::MemberId, int> vectors_;
};

struct Coverage {
  std::set<privacy::Stage> site_restarts;
  std::set<privacy::Stage> aggregator_restarts;
  size_t finished = 0;
  size_t paused = 0;
};

void restart_aggregator(World& world, Random& random) {
  // It may die while writing a record that nobody has yet heard of.
  const Bytes torn = write_log_record(LogAttempt{99});
  world.log.insert(world.log.end(), torn.begin(), torn.begin() + random.below(torn.size()));
  world.start_aggregator();
}

void move_a_message(World& world, size_t id, Random& random) {
  WorldMember& member = world.members[id];
  world.collect(id);
  const bool up = member.down.empty() || (!member.up.empty() && random.below(2) == 0);
  std::deque<Bytes>& queue = up ? member.up : member.down;
  if (queue.empty()) return;
  const auto place = queue.begin() + static_cast<ptrdiff_t>(random.below(queue.size()));
  const Bytes message = std::move(*place);
  const uint64_t fate = random.below(30);
  if (fate > 3 || fate == 0) {
    queue.erase(place);
  } else {
    *place = message;  // to come again, out of order
  }
  if (fate == 0) return;
  up ? world.to_aggregator(id, message) : world.to_site(id, message);
}

void disturb(World& world, Random& random, Coverage& coverage) {
  const auto id = static_cast<size_t>(random.below(world.members.size()));
  const uint64_t event = random.below(400);
  if (event < 2) {
    coverage.aggregator_restarts.insert(world.rounds().stage());
    restart_aggregator(world, random);
  } else if (event < 6) {
    coverage.site_restarts.insert(world.rounds().stage());
    world.start(id);
  } else if (event < 12) {
    world.cut(id);
  } else if (event < 24) {
    world.now += static_cast<Time>(random.below(2 * world.waits.lost));
    world.aggregator->tick(world.now);
    world.cut(world.members.size() - 1);
  } else if (event < 40 || !world.members[id].link) {
    world.connect(id);  // what a site does when a lost message leaves its link silent
  } else {
    move_a_message(world, id, random);
  }
}

void run_schedule(const Study& study, uint64_t seed, Coverage& coverage) {
  Random random(seed);
  World world(study, {.rounds = 2, .length = 3}, {.start = 30'000, .slow = 40'000});
  const Watch watch(world);
  world.start_all();
  for (uint64_t steps = random.below(250); steps > 0; --steps) disturb(world, random, coverage);

  // Then the network mends, but some sites may never come back.
  std::vector<privacy::MemberId> dead;
  for (const privacy::MemberId id : study.sites()) {
    if (random.below(8) == 0) dead.push_back(id);
  }
  for (size_t id = 0; id < world.members.size(); ++id) world.connect(id);
  for (const privacy::MemberId id : dead) world.kill(id);
  world.settle();
  for (int waits = 0; waits < 3; ++waits) world.wait(world.waits.slow);

  if (world.rounds().ended()) {
    ++coverage.finished;
    if (dead.size() < world.members.size()) EXPECT_TRUE(all_finished(world));
    return;
  }
  const bool out_of_budget = world.rounds().stopped() == wire::Reason::budgets_spent;
  EXPECT_TRUE(out_of_budget || study.sites().size() - dead.size() < world.rounds().threshold());
  coverage.paused += out_of_budget ? 0 : 1;
  for (size_t id = 0; id < world.members.size(); ++id) {
    if (!world.members[id].site) continue;
    EXPECT_TRUE(sums_are_right(world, id));
    if (out_of_budget) continue;
    EXPECT_EQ(world.status(id).message, text("Waiting for {}.", study.names(dead)));
  }
}

TEST(Schedules, EachEndsInTheRightSumsOrACleanPause) {
  StudyTerms sampled = terms_for(4);
  sampled.sampling = {.cohort = 3, .end_round = 2};
  const std::vector<Study> studies = {signed_study(terms_for(3, 1)), signed_study(terms_for(4)),
                                      noised_study(3), signed_study(sampled)};
  Coverage coverage;
  for (uint64_t seed = 0; seed < schedules && !HasFailure(); ++seed) {
    SCOPED_TRACE(text("seed {}", seed));
    run_schedule(studies[seed % studies.size()], seed, coverage);
  }
  EXPECT_GT(coverage.finished, schedules / 2);
  EXPECT_GT(coverage.paused, schedules / 20);
  for (const privacy::Stage stage :
       {privacy::Stage::keys, privacy::Stage::shares, privacy::Stage::vector,
        privacy::Stage::survivors, privacy::Stage::unmask}) {
    if (schedules < 1000) break;
    EXPECT_TRUE(coverage.site_restarts.contains(stage));
    EXPECT_TRUE(coverage.aggregator_restarts.contains(stage));
  }
}

}  // namespace
}  // namespace varfed::federate
