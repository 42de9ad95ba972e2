#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "base/error.hpp"
#include "base/random.hpp"
#include "federate/aggregator.hpp"
#include "federate/site.hpp"

// A whole study in one process, on generated values: sites, an aggregator, their disks, and
// between them queues that a test can disturb.
namespace varfed::testing {

inline privacy::Secret entropy_from(uint64_t seed) {
  return privacy::derive(privacy::Secret{}, "test", {privacy::bytes_of(seed)});
}

inline federate::Identity identity_of(size_t member) {
  return federate::new_identity(text("Site {}", member), entropy_from(member));
}

inline constexpr federate::Time study_start = 1'800'000'000'000;
inline constexpr federate::Time one_day = 86'400'000;

/// Without noise.
inline federate::StudyTerms terms_for(size_t sites, size_t coordinators = 0) {
  federate::StudyTerms terms{.name = "Generated",
                             .aggregator = "ws://127.0.0.1:8470",
                             .budget = std::nullopt,
                             .deadline = study_start + one_day};
  for (size_t id = 0; id < sites + coordinators; ++id) {
    terms.members.push_back({identity_of(id).public_half(), id < sites});
  }
  return terms;
}

inline federate::Study signed_study(const federate::StudyTerms& terms, uint64_t seed = 0) {
  return federate::read_study(federate::write_study(terms, identity_of(0), entropy_from(seed)),
                              "study.json");
}

struct ToyPlan {
  size_t rounds = 3;
  size_t length = 12;
  int64_t largest = int64_t{1} << 40;
  /// May change a site's vector, or throw.
  std::function<void(size_t site, size_t round, std::span<int64_t>)> alter;
};

/// Its vectors are a function of the site and the round, so a test knows what each sum should be.
class ToyLearning : public learn::Summing {
 public:
  ToyLearning(const ToyPlan& plan, size_t site) : plan_(plan), site_(site) {}

  static int64_t value(size_t site, size_t round, size_t at) {
    return static_cast<int64_t>(mix(mix(site, round), at) >> 24) - (int64_t{1} << 39);
  }

  bool done() const override { return sums.size() == plan_.rounds; }
  learn::SumShape next_sum() const override {
    return {plan_.length, plan_.largest, 1000, 1 / static_cast<double>(plan_.rounds)};
  }
  void contribute(std::span<int64_t> vector) override {
    for (size_t at = 0; at < vector.size(); ++at) vector[at] = value(site_, sums.size(), at);
    if (plan_.alter) plan_.alter(site_, sums.size(), vector);
  }
  void absorb(const learn::Sum& sum) override {
    sums.emplace_back(sum.values.begin(), sum.values.end());
    deviations.push_back(sum.noise_deviation);
    state = privacy::hash_parts("toy", {state, privacy::bytes_of_all(sum.values)});
  }
  federate::SiteLearning as_learning() {
    return {this, plan_.rounds, [this] { return Bytes(state.begin(), state.end()); }};
  }

  std::vector<std::vector<int64_t>> sums;
  std::vector<double> deviations;
  privacy::Hash state{};

 private:
  const ToyPlan& plan_;
  size_t site_;
};

struct WorldMember {
  federate::Identity identity;
  Bytes disk = {};
  Bytes log = {};  ///< its own copy
  std::unique_ptr<ToyLearning> learning = {};
  std::unique_ptr<federate::StudySite> site = {};  ///< null while it is not running
  std::optional<federate::Aggregator::LinkId> link = {};
  std::deque<Bytes> up = {};
  std::deque<Bytes> down = {};
  bool frozen = false;  ///< connected, and hearing nothing: in long training, say
};

class World {
 public:
  World(federate::Study of, ToyPlan toy = {}, federate::Waits waiting = {})
      : study(std::move(of)), plan(std::move(toy)), waits(waiting) {
    for (size_t id = 0; id < study.members.size(); ++id) members.push_back({identity_of(id)});
    start_aggregator();
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// From its disk alone. Every link drops.
  void start_aggregator() {
    for (WorldMember& member : members) forget_link(member);
    aggregator = std::make_unique<federate::Aggregator>(
        study, waits, io::MemoryRangeSource("the log", log), entropy_from(++draws_));
    log.resize(aggregator->stored_size());
    store_log();
  }

  /// From its disk alone.
  void start(size_t id) {
    kill(id);
    WorldMember& member = members[id];
    member.learning = std::make_unique<ToyLearning>(plan, id);
    member.site = std::make_unique<federate::StudySite>(
        study, member.identity,
        federate::SiteLimits{.largest_epsilon = 1e3, .allow_no_noise = true},
        member.learning->as_learning(), member.disk, entropy_from(++draws_));
    member.site->recall(io::MemoryRangeSource("its log", member.log));
    if (!member.site->over()) connect(id);
  }
  void start_all() {
    for (size_t id = 0; id < members.size(); ++id) start(id);
  }
  void kill(size_t id) {
    cut(id);
    members[id].site.reset();
  }

  void connect(size_t id) {
    cut(id);
    members[id].link = ++draws_;
    members[id].down.push_back(aggregator->connect(*members[id].link));
  }
  void cut(size_t id) {
    if (members[id].link) aggregator->disconnect(*members[id].link, now);
    forget_link(members[id]);
    store_log();
  }

  void to_aggregator(size_t id, const Bytes& message) {
    aggregator->receive(*members[id].link, message, now);
    store_log();
  }
  void to_site(size_t id, const Bytes& message) {
    WorldMember& member = members[id];
    federate::SiteStep step = member.site->receive(message, now);
    if (!step.store.empty()) member.disk = std::move(step.store);
    member.log.insert(member.log.end(), step.log.begin(), step.log.end());
    for (Bytes& bytes : step.send) {
      if (on_sent) on_sent(id, bytes);
      member.up.push_back(std::move(bytes));
    }
    if (step.hang_up) cut(id);
  }
  /// Queues the aggregator's answer, if it has one.
  bool collect(size_t id, bool even_without_news = false) {
    if (!members[id].link) return false;
    auto answer = aggregator->answer(*members[id].link, even_without_news, now);
    if (!answer) return false;
    const ByteView tail = ByteView(log).subspan(answer->log_offset, answer->log_size);
    answer->message.insert(answer->message.end(), tail.begin(), tail.end());
    if (on_answer) on_answer(id, answer->message);
    if (answer->hang_up) {
      if (!answer->message.empty()) to_site(id, answer->message);
      cut(id);
    } else {
      members[id].down.push_back(std::move(answer->message));
    }
    return true;
  }

  /// One round trip: every queued message goes down, and then every one goes up.
  bool exchange() {
    bool moved = false;
    for (size_t id = 0; id < members.size(); ++id) {
      moved = collect(id) || moved;
      for (; !members[id].frozen && !members[id].down.empty(); moved = true) {
        to_site(id, take_front(members[id].down));
      }
    }
    for (size_t id = 0; id < members.size(); ++id) {
      for (; !members[id].up.empty(); moved = true) to_aggregator(id, take_front(members[id].up));
      if (members[id].site && members[id].site->over()) cut(id);
    }
    return moved;
  }
  /// Until nothing more can happen without time passing.
  void settle() {
    while (exchange()) {
    }
  }
  void run_until(uint32_t round, privacy::Stage stage) {
    while (rounds().head().rounds != round || rounds().stage() != stage) {
      if (!exchange()) throw Error("the study never reached that stage of round {}", round);
    }
  }
  void wait(federate::Time time) {
    now += time;
    aggregator->tick(now);
    store_log();
    for (size_t id = 0; id < members.size(); ++id) collect(id, true);
    settle();
  }

  const federate::Rounds& rounds() const { return aggregator->rounds(); }
  const federate::SiteStatus& status(size_t id) const { return members[id].site->status(); }

  federate::Study study;
  ToyPlan plan;
  federate::Waits waits;
  federate::Time now = study_start;
  Bytes log;
  std::unique_ptr<federate::Aggregator> aggregator;
  std::vector<WorldMember> members;
  std::function<void(size_t id, Bytes&)> on_sent;
  /// A dishonest aggregator is the honest one with this between it and the sites.
  std::function<void(size_t id, Bytes&)> on_answer;

 private:
  static Bytes take_front(std::deque<Bytes>& queue) {
    Bytes front = std::move(queue.front());
    queue.pop_front();
    return front;
  }
  static void forget_link(WorldMember& member) {
    member.link.reset();
    member.up.clear();
    member.down.clear();
  }
  void store_log() {
    const Bytes more = aggregator->take_unstored();
    log.insert(log.end(), more.begin(), more.end());
  }

  uint64_t draws_ = 1000;
};

}  // namespace varfed::testing
