#include "federate/replay.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/random.hpp"
#include "federate/journal.hpp"

namespace varfed::federate {

Replay::Replay(Study study, const Identity& member, SiteLearning learning)
    : study_(std::move(study)),
      self_(study_.find(member.public_half())),
      key_(study_.open_key(member)),
      learning_(std::move(learning)),
      head_{.hash = study_.hash} {
  if (!study_.budget) return;
  noise_ = privacy::plan_noise(*study_.budget, learning_.planned_sums, study_.smallest_cohort(),
                               study_.colluders);
}

privacy::SumBasis Replay::basis() const {
  return {head_.hash,
          privacy::hash_parts("varfed model", {key_, study_.hash, learning_.state_hash()})};
}

int64_t Replay::deviation(const learn::SumShape& shape) const {
  return noise_ ? privacy::site_deviation(*noise_, shape.sensitivity, shape.budget_share) : 0;
}

void Replay::apply(LogRecord record) {
  if (auto* sum = std::get_if<privacy::PaddedSum>(&record)) absorb(std::move(*sum));
  if (const auto* last = std::get_if<LogEnd>(&record)) end(*last);
}

void Replay::apply_all(const io::RangeSource& log) {
  scan_journal(log, [&](ByteView record, uint64_t /*end*/) {
    apply(read_log_record(record, study_, log.name()));
  });
}

void Replay::absorb(privacy::PaddedSum sum) {
  if (summing().done()) throw Error("the log goes on after the study's last sum");
  head_.check_next(sum);
  const privacy::SumSetting setting = sum_setting(study_, head_, sum.id);
  const std::vector<privacy::MemberId> survivors = privacy::members_of(sum.survivors);
  privacy::check_quorum(survivors, setting.cohort, setting.threshold, "a logged sum");
  const privacy::Hash statement = privacy::survivor_statement(setting, sum.basis, sum.survivors);
  privacy::check_endorsements(verifier_, setting, statement, sum.endorsements, survivors,
                              "the logged sum");
  if (sum.basis.model != basis().model) {
    throw Error("the other sites held another model at round {}", head_.rounds + 1);
  }
  const learn::SumShape shape = summing().next_sum();
  if (sum.values.size() != shape.length + 1) {
    throw Error("the sum of round {} was altered: its length is wrong", head_.rounds + 1);
  }
  LogHead extended = head_;
  extended.extend(sum);
  const std::vector<int64_t> values = privacy::unblind(std::move(sum), key_, study_.hash);
  summing().absorb({.values = values,
                    .sites = static_cast<uint32_t>(survivors.size()),
                    .survivors = hash_text(as_text(privacy::bytes_of_all(survivors))),
                    .noise_deviation = privacy::sum_deviation(deviation(shape), survivors.size())});
  head_ = extended;
  absorbed_shares_ += shape.budget_share;
  if (std::ranges::binary_search(survivors, self_)) logged_shares_ += shape.budget_share;
}

void Replay::end(const LogEnd& end) {
  if (!summing().done()) throw Error("the log ends before the study's last sum");
  // No sampled cohort may end a study: it takes the threshold of all sites, as a retry does.
  const privacy::SumSetting all = sum_setting(study_, head_, {head_.attempt + 1, head_.rounds});
  privacy::check_endorsements(verifier_, all, final_statement(study_, head_), end.endorsements,
                              all.cohort, "the final head");
  ended_ = true;
}

}  // namespace varfed::federate
