#pragma once

#include <variant>

#include "federate/study.hpp"

// The aggregator's log: a journal of these records, which travel as they are to members, who each
// keep a copy. The model is a pure function of the study file and the log.
namespace varfed::federate {

/// The first record.
struct LogStart {
  privacy::Hash study{};
};

/// Written before an attempt opens, so that a restarted aggregator knows which to go on with.
struct LogAttempt {
  uint32_t attempt = 0;
};

/// The last record: the signatures of enough sites on the final head.
struct LogEnd {
  std::vector<privacy::Endorsement> endorsements;
};

using LogRecord = std::variant<LogStart, LogAttempt, privacy::PaddedSum, LogEnd>;

/// Framed for the journal.
Bytes write_log_record(const LogRecord& record);
/// Throws if it starts the log of another study. `name` is for messages.
LogRecord read_log_record(ByteView record, const Study& study, const std::string& name);

/// Where a log has got to.
struct LogHead {
  uint32_t rounds = 0;
  uint32_t attempt = 0;  ///< of the last sum
  privacy::Hash hash{};  ///< the study's own, before any sum

  /// Throws unless `sum` comes next.
  void check_next(const privacy::PaddedSum& sum) const;
  void extend(const privacy::PaddedSum& sum);
};

/// The setting of a sum of the round after `head`, or of the one after that. The first try at a
/// round keeps the attempt of the round before. Any other is a retry, and takes every site.
privacy::SumSetting sum_setting(const Study& study, const LogHead& head, privacy::SumId id);

privacy::Hash final_statement(const Study& study, const LogHead& head);

}  // namespace varfed::federate
