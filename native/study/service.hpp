#pragma once

#include "federate/rounds.hpp"
#include "study/server.hpp"

namespace varfed::native {

/// Runs the aggregator until every member has the end of the log, or a signal asks it to stop.
/// Throws if the study stops unfinished.
void run_aggregator(const federate::Study& study, const Listening& listening,
                    const std::string& log_path, const federate::Waits& waits);

}  // namespace varfed::native
