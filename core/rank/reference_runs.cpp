#include "rank/reference_runs.hpp"

#include <algorithm>
#include <utility>

namespace varfed::rank {

void ReferenceRuns::add(uint64_t contig, int32_t start, int32_t end) {
  const Run run{static_cast<uint32_t>(contig), start, end};
  if (!runs_.empty() && runs_.back().contig == run.contig && start >= runs_.back().start &&
      start <= runs_.back().end) {
    runs_.back().end = std::max(runs_.back().end, end);
  } else if (runs_.size() < most_runs) {
    runs_.push_back(run);
  }
}

void ReferenceRuns::add(const ReferenceRuns& more) {
  for (const Run& run : more.runs_) add(run.contig, run.start, run.end);
}

void ReferenceRuns::finish() {
  std::vector<Run> given = std::exchange(runs_, {});
  std::ranges::sort(given);
  for (const Run& run : given) add(run.contig, run.start, run.end);
}

bool ReferenceRuns::covers(uint64_t contig, int64_t start, int64_t end) const {
  const auto key = static_cast<uint32_t>(contig);
  const auto after = std::ranges::upper_bound(runs_, std::pair(key, start), {}, [](const Run& run) {
    return std::pair(run.contig, int64_t{run.start});
  });
  return after != runs_.begin() && after[-1].contig == key && after[-1].end >= end;
}

}  // namespace varfed::rank
