#pragma once

#include <optional>
#include <string>
#include <vector>

#include "federate/log.hpp"

// What a site keeps so that it never spends more privacy than it agreed to: one ledger for its key,
// and one record for each study.
namespace varfed::federate {

/// What a site must have on its disk before it sends. It holds nothing secret.
struct SiteRecord {
  LogHead head;
  std::optional<privacy::SumId> last_sum;  ///< the latest for which it made keys
  double shares_spent = 0;                 ///< of the budget, for every vector sent, logged or not
  double rho_spent = 0;                    ///< the same, in the ledger's unit
  Time agreed = 0;                         ///< names the reservation that pays for it
  bool closed = false;                     ///< follows that reservation's
};

Bytes write_site_record(const SiteRecord& record, const Study& study, privacy::MemberId member);
/// No bytes give the record of a site that has yet to start.
SiteRecord read_site_record(ByteView stored, const Study& study, privacy::MemberId member);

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

/// What the noise hides at one site.
struct ProtectedUnit {
  std::string patient_column;  ///< empty if the data has none
  bool lone_rows = false;  ///< whether the site accepts that a row without a patient stands alone
};

/// One consent to one study.
struct Reservation {
  privacy::Hash study{};
  std::string name;
  Time agreed = 0;
  std::optional<double> rho;  ///< none for a study without noise
  ProtectedUnit unit = {};
  bool closed = false;  ///< the site will send no more updates, and `rho` is what it spent
};

/// The studies that a site has agreed to. One for each key, kept for good.
struct Ledger {
  privacy::PublicKey owner{};
  SiteLimits limits;
  std::vector<Reservation> reservations;

  bool holds(const Study& study) const;
  /// The reservation under which a site with this record goes on: the record's own, or else a
  /// closed one. An open one is of no use without its record, which alone says how much of it is
  /// left.
  const Reservation* find(const Study& study, const SiteRecord& record) const;
  /// Of the noised studies together, at ledger_delta.
  double epsilon() const;

  /// Throws if the study goes past a limit. Whether to do without noise is asked at consent.
  void check_room(const Study& study) const;
  /// Reserves the study's whole budget, or throws if a limit or its deadline forbids it.
  void reserve(const Study& study, Time now, ProtectedUnit unit = {});
  /// Gives back what `record` has not spent. The site can then only follow the study.
  void close(const Study& study, const SiteRecord& record);
  /// Adds what a saved copy knows. Nothing is forgotten, and no limit that is in use is loosened.
  void merge(const Ledger& saved);
};

/// JSON.
std::string write_ledger(const Ledger& ledger);
/// Throws if it is another key's.
Ledger read_ledger(std::string_view file, const std::string& source, const PublicIdentity& owner);

}  // namespace varfed::federate
