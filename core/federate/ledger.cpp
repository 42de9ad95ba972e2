#include "federate/ledger.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "federate/document.hpp"

namespace varfed::federate {
namespace {

/// A study at exactly a limit must not fail on the last bit of the conversion.
bool over(double epsilon, double limit) { return !(epsilon <= limit * (1 + 1e-9)); }

double total_rho(const Ledger& ledger) {
  double rho = 0;
  for (const auto& reservation : ledger.reservations) rho += reservation.rho.value_or(0);
  return rho;
}

double positive(const Document& document, const std::string& key) {
  if (document.number(key) <= 0 || document.number(key) > 1e9) document.fail(key, "above 0");
  return document.number(key);
}

}  // namespace

void check_limits(const Study& study, const SiteLimits& limits) {
  const size_t fewest = privacy::sum_threshold(study.smallest_cohort(), study.colluders);
  if (fewest < limits.least_cohort) {
    throw Error("this study can open a sum of {} sites, and this site's least cohort is {}", fewest,
                limits.least_cohort);
  }
  if (!study.budget) {
    if (!limits.allow_no_noise) throw Error("this study adds no noise, which this site forbids");
    return;
  }
  const double epsilon = privacy::epsilon_for(privacy::rho_for(*study.budget), ledger_delta);
  if (over(epsilon, limits.largest_epsilon)) {
    throw Error("this study's ε is {:.3g} at δ = {}, and this site's largest is {}", epsilon,
                ledger_delta, limits.largest_epsilon);
  }
}

bool Ledger::holds(const Study& study) const {
  return std::ranges::find(reservations, study.hash, &Reservation::study) != reservations.end();
}

SiteLimits Ledger::limits_for(const Study& study) const {
  SiteLimits applied = limits;
  applied.allow_no_noise = limits.allow_no_noise || holds(study);
  return applied;
}

double Ledger::epsilon() const { return privacy::epsilon_for(total_rho(*this), ledger_delta); }

void Ledger::reserve(const Study& study, Time now, bool leave_for_no_noise) {
  SiteLimits applied = limits_for(study);
  applied.allow_no_noise = applied.allow_no_noise || leave_for_no_noise;
  check_limits(study, applied);
  if (holds(study)) return;
  if (now >= study.deadline) {
    throw Error("this study's deadline, {}, has passed", format_time(study.deadline));
  }
  Reservation reservation{study.hash, study.name, now};
  if (study.budget) {
    reservation.rho = privacy::rho_for(*study.budget);
    const double after = privacy::epsilon_for(total_rho(*this) + *reservation.rho, ledger_delta);
    if (over(after, limits.total_epsilon)) {
      throw Error(
          "this study would take this site's ε over all its studies from {:.3g} to {:.3g}, past "
          "its total limit of {}",
          epsilon(), after, limits.total_epsilon);
    }
  }
  reservations.push_back(std::move(reservation));
}

std::string write_ledger(const Ledger& ledger) {
  Document limits;
  limits.set_integer("least_cohort", static_cast<int64_t>(ledger.limits.least_cohort));
  limits.set_number("largest_epsilon", ledger.limits.largest_epsilon);
  limits.set_number("total_epsilon", ledger.limits.total_epsilon);
  limits.set_flag("allow_no_noise", ledger.limits.allow_no_noise);
  std::vector<Document> studies;
  for (const auto& [study, name, agreed, rho] : ledger.reservations) {
    Document& entry = studies.emplace_back();
    entry.set_bytes("study", study).set_string("name", name).set_integer("agreed", agreed);
    entry.set_flag("noised", rho.has_value());
    if (rho) entry.set_number("rho", *rho);
  }
  return Document::of_format(ledger_format)
      .set_object("limits", limits)
      .set_list("studies", studies)
      .pretty();
}

Ledger read_ledger(std::string_view file, const std::string& source) {
  const Document document = Document::open(file, ledger_format, source);
  const Document limits = document.object("limits");
  Ledger ledger{{static_cast<size_t>(limits.integer("least_cohort", 3, most_sites)),
                 positive(limits, "largest_epsilon"), positive(limits, "total_epsilon"),
                 limits.flag("allow_no_noise")}};
  for (const Document& entry : document.list("studies")) {
    ledger.reservations.push_back({entry.fixed<privacy::Hash>("study"), entry.string("name"),
                                   entry.integer("agreed", 0, latest_time)});
    if (entry.flag("noised")) ledger.reservations.back().rho = positive(entry, "rho");
  }
  return ledger;
}

}  // namespace varfed::federate
