#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "federate/journal.hpp"
#include "support/study_world.hpp"

namespace varfed::testing {

inline std::vector<privacy::PaddedSum> logged_sums(const World& world) {
  std::vector<privacy::PaddedSum> sums;
  federate::scan_journal(
      io::MemoryRangeSource("the log", world.log), [&](ByteView bytes, uint64_t) {
        federate::LogRecord record = read_log_record(bytes, world.study, "the log");
        if (auto* sum = std::get_if<privacy::PaddedSum>(&record)) sums.push_back(std::move(*sum));
      });
  return sums;
}

inline std::vector<privacy::MemberId> survivors_of(const World& world, size_t round) {
  return privacy::members_of(logged_sums(world).at(round).survivors);
}

/// What is left of each sum that `id` absorbed, once its survivors' true vectors are taken away.
inline std::vector<std::vector<int64_t>> residuals(const World& world, size_t id) {
  const std::vector<privacy::PaddedSum> logged = logged_sums(world);
  std::vector<std::vector<int64_t>> sums = world.members[id].learning->sums;
  for (size_t round = 0; round < sums.size(); ++round) {
    for (const privacy::Advert& site : logged.at(round).survivors) {
      for (size_t at = 0; at < sums[round].size(); ++at) {
        sums[round][at] -= ToyLearning::value(site.member, round, at);
      }
    }
  }
  return sums;
}

inline ::testing::AssertionResult sums_are_right(const World& world, size_t id) {
  const auto left = residuals(world, id);
  for (size_t round = 0; round < left.size(); ++round) {
    for (const int64_t error : left[round]) {
      if (std::abs(static_cast<double>(error)) >
          8 * world.members[id].learning->deviations[round]) {
        return ::testing::AssertionFailure() << "round " << round << " is out by " << error;
      }
    }
  }
  return ::testing::AssertionSuccess();
}

/// Every running member has finished, with the right sums and one model.
inline ::testing::AssertionResult all_finished(const World& world) {
  std::optional<privacy::Hash> model;
  for (size_t id = 0; id < world.members.size(); ++id) {
    const WorldMember& member = world.members[id];
    if (!member.site) continue;
    if (world.status(id).phase != federate::SitePhase::finished) {
      return ::testing::AssertionFailure() << "site " << id << ": " << world.status(id).message;
    }
    if (auto right = sums_are_right(world, id); !right) return right;
    if (model && member.learning->state != *model)
      return ::testing::AssertionFailure() << "two models";
    model = member.learning->state;
  }
  return ::testing::AssertionResult(model.has_value());
}

inline ::testing::AssertionResult stopped_with(const World& world, size_t id,
                                               std::string_view cause) {
  const federate::SiteStatus& status = world.status(id);
  const bool so = status.phase == federate::SitePhase::stopped &&
                  status.message.find(cause) != std::string::npos;
  return ::testing::AssertionResult(so) << "site " << id << ": " << status.message;
}

/// The answers in a message from a site that are not refusals. They point into it.
inline std::vector<federate::wire::Part> answers_in(ByteView message) {
  const federate::wire::Message read = federate::wire::read(message);
  const auto* request = std::get_if<federate::wire::Request>(&read);
  if (request == nullptr) return {};
  std::vector<federate::wire::Part> answers = request->answers;
  std::erase_if(answers, [](const federate::wire::Part& answer) { return answer.body.empty(); });
  return answers;
}

inline federate::Study noised_study(size_t sites) {
  federate::StudyTerms terms = terms_for(sites);
  terms.budget = privacy::Budget{};
  return signed_study(terms);
}

}  // namespace varfed::testing
