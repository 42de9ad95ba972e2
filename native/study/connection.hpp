#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "federate/site.hpp"

namespace varfed::native {

struct SiteHooks {
  /// Called with each step, before any of it is sent.
  std::function<void(const federate::SiteStep&)> keep;
  /// Called whenever the site's status may have changed, with the cause if connecting failed.
  std::function<void(std::string_view cause)> report;
};

/// Connects `site` to its aggregator, again and again, until it is over. `authorities` is a PEM
/// file of certificates to trust in place of the system's, or empty.
void run_site(federate::StudySite& site, const std::string& address, const std::string& authorities,
              const SiteHooks& hooks);

}  // namespace varfed::native
