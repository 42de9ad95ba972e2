#pragma once

#include "federate/aggregator.hpp"

// What the aggregator tells its operator.
namespace varfed::native {

struct Traffic {
  uint64_t bytes_received = 0;
  uint64_t bytes_sent = 0;
  uint64_t connections = 0;
  uint64_t refusals = 0;
};

/// One line of JSON.
std::string event_line(const federate::Aggregator& aggregator, const federate::Event& event,
                       federate::Time now);
/// In Prometheus's text format.
std::string metrics_page(const federate::Aggregator& aggregator, const Traffic& traffic);
std::string status_page(const federate::Aggregator& aggregator);

}  // namespace varfed::native
