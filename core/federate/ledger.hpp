#pragma once

#include <optional>
#include <string>
#include <vector>

#include "federate/study.hpp"

namespace varfed::federate {

/// What a site will not go past, whatever a study file or an aggregator says.
struct SiteLimits {
  size_t least_cohort = 3;     ///< the fewest sites in a sum that can be opened
  double largest_epsilon = 8;  ///< of one study, at ledger_delta
  double total_epsilon = 10;   ///< of all studies together, at ledger_delta
  bool allow_no_noise = false;
};

inline constexpr double ledger_delta = 1e-6;

/// Throws, naming the limit, if the study alone goes past one.
void check_limits(const Study& study, const SiteLimits& limits);

/// The studies that a site has agreed to. One for each key, kept for good.
struct Ledger {
  struct Reservation {
    privacy::Hash study{};
    std::string name;
    Time agreed = 0;
    std::optional<double> rho;  ///< none for a study without noise
  };

  SiteLimits limits;
  std::vector<Reservation> reservations;

  bool holds(const Study& study) const;
  /// `limits`, except that having agreed to a study without noise is leave to go on with it.
  SiteLimits limits_for(const Study& study) const;
  /// Of the noised studies together, at ledger_delta.
  double epsilon() const;
  /// Reserves the study's whole budget, once, or throws if a limit or its deadline forbids it.
  /// Call it at consent, and store the ledger before connecting. `leave_for_no_noise` holds for
  /// this study alone.
  void reserve(const Study& study, Time now, bool leave_for_no_noise = false);
};

/// JSON.
std::string write_ledger(const Ledger& ledger);
Ledger read_ledger(std::string_view file, const std::string& source);

}  // namespace varfed::federate
