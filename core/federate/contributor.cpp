#include "federate/contributor.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <ranges>

#include "base/error.hpp"
#include "privacy/noise.hpp"

namespace varfed::federate {
namespace {

void check_range(std::span<const int64_t> values, const learn::SumShape& shape, uint32_t round) {
  const auto beyond = std::ranges::find_if(
      values, [&](int64_t value) { return value > shape.largest || value < -shape.largest; });
  if (beyond == values.end()) return;
  throw Error(
      "entry {} of this site's update for round {} is {}, beyond the fixed-point range of ±{}; "
      "it was not sent",
      beyond - values.begin(), round + 1, *beyond, shape.largest);
}

std::vector<size_t> places_of_largest(std::span<const int64_t> values) {
  std::vector<size_t> places(std::min<size_t>(5, values.size()));
  const auto size_at = [values](size_t at) { return std::abs(values[at]); };
  std::ranges::partial_sort_copy(std::views::iota(size_t{0}, values.size()), places, std::greater(),
                                 size_at, size_at);
  return places;
}

}  // namespace

void check_headroom(const learn::SumShape& shape, size_t sites, int64_t deviation) {
  if (shape.length > privacy::longest_sum) {
    throw Error("a sum of {} values is over the limit of {}", shape.length, privacy::longest_sum);
  }
  // Noise passes 16 deviations with probability under 10⁻⁵⁵.
  const int64_t room = privacy::field::largest / static_cast<int64_t>(sites) - 16 * deviation;
  if (shape.largest < 0 || shape.largest > room) {
    throw Error("values up to {} from {} sites would overflow the fixed-point range", shape.largest,
                sites);
  }
}

ByteView Contributor::answer(const wire::Part& task) {
  Attempt* attempt = attempt_for(task);
  if (attempt == nullptr) return {};
  auto found = attempt->answered.find(task.stage);
  if (found == attempt->answered.end()) {
    Bytes answer = run(*attempt->member, task);
    Answered answered{{task.body.begin(), task.body.end()}, std::move(answer)};
    found = attempt->answered.emplace(task.stage, std::move(answered)).first;
  }
  // A restarted aggregator may honestly come to another list. Answering both could open a vector.
  if (!std::ranges::equal(found->second.task, task.body)) return {};
  return found->second.answer;
}

Contributor::Attempt* Contributor::attempt_for(const wire::Part& task) {
  const LogHead& head = replay_.head();
  const bool prepares_next =
      task.id.round == head.rounds + 1 && task.stage < privacy::Stage::vector;
  if (replay_.summing().done() || (task.id.round != head.rounds && !prepares_next)) return nullptr;
  if (task.id.attempt < record_.last_sum.value_or(privacy::SumId{}).attempt) return nullptr;
  if (const auto found = attempts_.find(task.id); found != attempts_.end()) return &found->second;
  // Secrets are never stored, so a site that has lost those of an attempt stays out of it.
  if (task.stage != privacy::Stage::keys || spent() || task.id <= record_.last_sum) return nullptr;
  privacy::SumSetting setting = sum_setting(replay_.study(), head, task.id);
  if (!std::ranges::binary_search(setting.cohort, replay_.self())) return nullptr;
  record_.last_sum = task.id;
  Attempt& attempt = attempts_[task.id];
  attempt.member = std::make_unique<privacy::SumMember>(std::move(setting), replay_.self(), signer_,
                                                        replay_.verifier(), random_);
  return &attempt;
}

privacy::SumMember* Contributor::member_after(const privacy::SumMember& member) {
  const privacy::SumId id = member.setting().id;
  const Attempt* next = attempt_for({{id.attempt, id.round + 1}, privacy::Stage::keys});
  return next != nullptr ? next->member.get() : nullptr;
}

Bytes Contributor::run(privacy::SumMember& member, const wire::Part& task) {
  switch (task.stage) {
    case privacy::Stage::keys:
      return member.advertise();
    case privacy::Stage::shares:
      return member.share(task.body);
    case privacy::Stage::vector:
      return masked_vector(member, task.body);
    case privacy::Stage::survivors:
      return member.endorse(task.body, member_after(member));
    default:
      return member.unmask(task.body);
  }
}

Bytes Contributor::masked_vector(privacy::SumMember& member, ByteView task) {
  const privacy::SumSetting& setting = member.setting();
  if (setting.cohort != sum_setting(replay_.study(), replay_.head(), setting.id).cohort) {
    throw Error("the aggregator kept a sampled cohort for a retry");
  }
  const learn::SumShape shape = replay_.summing().next_sum();
  const int64_t deviation = replay_.deviation(shape);
  check_headroom(shape, replay_.study().sites().size(), deviation);
  if (replay_.noise()) {
    spent_ = spent_ || record_.shares_spent + shape.budget_share > replay_.noise()->shares;
    if (spent_) return {};
  }
  const privacy::SumBasis basis = replay_.basis();
  std::vector<int64_t> values(shape.length);
  replay_.summing().contribute(values);
  check_range(values, shape, setting.id.round);
  const std::vector<size_t> shown = places_of_largest(values);
  last_update_.clear();
  for (const size_t at : shown) last_update_.push_back({values[at]});
  if (replay_.noise()) {
    privacy::add_noise(values, deviation, random_);
    record_.shares_spent += shape.budget_share;
    attempts_.at(setting.id).charge = shape.budget_share;
  }
  Bytes sent = member.mask(
      task, privacy::blind(values, replay_.study_key(), setting, member.advert()), basis);
  // The message ends with the masked values and their tag.
  const ByteView masked = ByteView(sent).last((values.size() + 1) * sizeof(uint64_t));
  for (size_t at = 0; at < shown.size(); ++at) {
    last_update_[at].noised = values[shown[at]];
    std::memcpy(&last_update_[at].sent, &masked[shown[at] * sizeof(uint64_t)], sizeof(uint64_t));
  }
  // With the next keys made now, the write that pays for this vector records them too.
  member_after(member);
  return sent;
}

void Contributor::forget_old() {
  std::erase_if(attempts_, [this](const auto& entry) {
    const privacy::SumId& id = entry.first;
    return id.round < replay_.head().rounds || id.attempt < record_.last_sum->attempt;
  });
}

double Contributor::shares_in_flight() const {
  double shares = 0;
  for (const auto& [id, attempt] : attempts_) shares += attempt.charge;
  return shares;
}

}  // namespace varfed::federate
