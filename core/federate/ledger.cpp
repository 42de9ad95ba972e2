#include "federate/ledger.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "federate/document.hpp"

namespace varfed::federate {
namespace {

constexpr uint32_t record_version = 2;

privacy::Hash record_check(ByteView fields, const Study& study, privacy::MemberId member) {
  return privacy::hash_parts("varfed site record", {study.hash, privacy::bytes_of(member), fields});
}

/// A study at exactly a limit must not fail on the last bit of the conversion.
bool over(double epsilon, double limit) { return !(epsilon <= limit * (1 + 1e-9)); }

double total_rho(const Ledger& ledger) {
  double rho = 0;
  for (const Reservation& reservation : ledger.reservations) rho += reservation.rho.value_or(0);
  return rho;
}

auto find_agreed(auto& reservations, const privacy::Hash& study, Time agreed) {
  return std::ranges::find_if(reservations, [&](const Reservation& reservation) {
    return reservation.study == study && reservation.agreed == agreed;
  });
}

double at_least(double least, const Document& document, const std::string& key) {
  const double value = document.number(key);
  if (value < least || value > 1e9) document.fail(key, text("from {} to 1e9", least));
  return value;
}

}  // namespace

Bytes write_site_record(const SiteRecord& record, const Study& study, privacy::MemberId member) {
  ByteWriter out;
  out.put(record_version);
  out.put(record.head);
  out.put<uint8_t>(record.last_sum ? 1 : 0);
  out.put(record.last_sum.value_or(privacy::SumId{}));
  out.put(record.shares_spent);
  out.put(record.rho_spent);
  out.put(record.agreed);
  out.put<uint8_t>(record.closed ? 1 : 0);
  out.put(record_check(out.bytes(), study, member));
  return out.take();
}

SiteRecord read_site_record(ByteView stored, const Study& study, privacy::MemberId member) {
  if (stored.empty()) return {.head = {.hash = study.hash}};
  ByteReader in(stored, "this site's record of the study");
  const auto version = in.get<uint32_t>();
  if (version == 0 || version > record_version) in.fail("its version is unknown");
  SiteRecord record{.head = in.get<LogHead>()};
  const bool has_last_sum = in.get<uint8_t>() != 0;
  const auto last_sum = in.get<privacy::SumId>();
  if (has_last_sum) record.last_sum = last_sum;
  record.shares_spent = in.get<double>();
  if (version >= 2) {
    record.rho_spent = in.get<double>();
    record.agreed = in.get<Time>();
    record.closed = in.get<uint8_t>() != 0;
  }
  const privacy::Hash check =
      record_check(stored.first(stored.size() - in.remaining()), study, member);
  if (in.get<privacy::Hash>() != check) {
    in.fail("it was changed, or is another member's or study's");
  }
  in.expect_end();
  return record;
}

void check_limits(const Study& study, const SiteLimits& limits) {
  const size_t fewest = privacy::sum_threshold(study.smallest_cohort(), study.colluders);
  if (fewest < limits.least_cohort) {
    throw Error(
        "this study can open a sum of {} sites, and this site's least cohort is {}. The study "
        "needs more sites, or the site's ledger a lower limit",
        fewest, limits.least_cohort);
  }
  if (!study.budget) {
    if (limits.allow_no_noise) return;
    throw Error(
        "this study adds no noise, so its sums can expose a patient; read `varfed study check`, "
        "and give --allow-no-noise to take part all the same");
  }
  const double epsilon = privacy::epsilon_for(privacy::rho_for(*study.budget), ledger_delta);
  if (over(epsilon, limits.largest_epsilon)) {
    throw Error(
        "this study's ε is {:.3g} at δ = {}, and this site's largest is {}. The study needs a "
        "smaller ε, or the site's ledger a higher limit",
        epsilon, ledger_delta, limits.largest_epsilon);
  }
}

bool Ledger::holds(const Study& study) const {
  return std::ranges::find(reservations, study.hash, &Reservation::study) != reservations.end();
}

const Reservation* Ledger::find(const Study& study, const SiteRecord& record) const {
  auto found = find_agreed(reservations, study.hash, record.agreed);
  if (found == reservations.end()) {
    found = std::ranges::find_if(reservations, [&](const Reservation& reservation) {
      return reservation.study == study.hash && reservation.closed;
    });
  }
  return found == reservations.end() ? nullptr : &*found;
}

double Ledger::epsilon() const { return privacy::epsilon_for(total_rho(*this), ledger_delta); }

void Ledger::check_room(const Study& study) const {
  SiteLimits applied = limits;
  applied.allow_no_noise = true;
  check_limits(study, applied);
  if (!study.budget) return;
  const double after =
      privacy::epsilon_for(total_rho(*this) + privacy::rho_for(*study.budget), ledger_delta);
  if (over(after, limits.total_epsilon)) {
    throw Error(
        "this study would take this site's ε over all its studies from {:.3g} to {:.3g}, past its "
        "total limit of {}. Withdraw from a study that will not run, or raise the ledger's limit",
        epsilon(), after, limits.total_epsilon);
  }
}

void Ledger::reserve(const Study& study, Time now, ProtectedUnit unit) {
  check_room(study);
  if (now >= study.deadline) {
    throw Error("this study's deadline, {}, has passed. Ask its creator for a new study",
                format_time(study.deadline));
  }
  reservations.push_back(
      {.study = study.hash, .name = study.name, .agreed = now, .unit = std::move(unit)});
  if (study.budget) reservations.back().rho = privacy::rho_for(*study.budget);
}

void Ledger::close(const Study& study, const SiteRecord& record) {
  const auto own = find_agreed(reservations, study.hash, record.agreed);
  if (own == reservations.end()) {
    throw Error("nothing can be released: {}",
                holds(study) ? "this site's record of what it spent in the study is not here"
                             : "the ledger does not hold this study");
  }
  if (own->closed) return;
  own->closed = true;
  // A budget may be chosen in the light of earlier results, so long as the total stays under a
  // fixed limit: Feldman and Zrnic 2021, "Individual Privacy Accounting via a Rényi Filter".
  if (own->rho) own->rho = std::min(*own->rho, record.rho_spent);
}

void Ledger::merge(const Ledger& saved) {
  if (write_ledger(*this) == write_ledger({owner})) limits = saved.limits;
  limits = {std::max(limits.least_cohort, saved.limits.least_cohort),
            std::min(limits.largest_epsilon, saved.limits.largest_epsilon),
            std::min(limits.total_epsilon, saved.limits.total_epsilon),
            limits.allow_no_noise && saved.limits.allow_no_noise};
  for (const Reservation& reservation : saved.reservations) {
    const auto known = find_agreed(reservations, reservation.study, reservation.agreed);
    if (known == reservations.end()) {
      reservations.push_back(reservation);
    } else if (reservation.closed && !known->closed) {
      *known = reservation;
    }
  }
}

std::string write_ledger(const Ledger& ledger) {
  Document limits;
  limits.set_integer("least_cohort", static_cast<int64_t>(ledger.limits.least_cohort));
  limits.set_number("largest_epsilon", ledger.limits.largest_epsilon);
  limits.set_number("total_epsilon", ledger.limits.total_epsilon);
  limits.set_flag("allow_no_noise", ledger.limits.allow_no_noise);
  std::vector<Document> studies;
  for (const auto& [study, name, agreed, rho, unit, closed] : ledger.reservations) {
    Document& entry = studies.emplace_back();
    entry.set_bytes("study", study).set_string("name", name).set_integer("agreed", agreed);
    entry.set_flag("noised", rho.has_value()).set_flag("closed", closed);
    entry.set_string("patient_column", unit.patient_column).set_flag("lone_rows", unit.lone_rows);
    if (rho) entry.set_number("rho", *rho);
  }
  return Document::of_format(ledger_format)
      .set_bytes("public_key", ledger.owner)
      .set_object("limits", limits)
      .set_list("studies", studies)
      .pretty();
}

Ledger read_ledger(std::string_view file, const std::string& source, const PublicIdentity& owner) {
  const Document document = Document::open(file, ledger_format, source);
  // Version 1 names no key, and knows of no closing.
  const bool first_version = document.number("version") == 1;
  const auto key = first_version ? owner.key : document.fixed<privacy::PublicKey>("public_key");
  if (key != owner.key) {
    throw Error("{} is the ledger of the key {}, and not that of {}", source, fingerprint(key),
                owner.name);
  }
  const Document limits = document.object("limits");
  Ledger ledger{key,
                {static_cast<size_t>(limits.integer("least_cohort", 3, most_sites)),
                 at_least(0.01, limits, "largest_epsilon"), at_least(0.01, limits, "total_epsilon"),
                 limits.flag("allow_no_noise")}};
  for (const Document& entry : document.list("studies")) {
    Reservation& reservation = ledger.reservations.emplace_back();
    reservation = {entry.fixed<privacy::Hash>("study"), entry.string("name"),
                   entry.integer("agreed", 1, latest_time)};
    if (entry.flag("noised")) reservation.rho = at_least(0, entry, "rho");
    if (first_version) continue;
    reservation.unit = {entry.string("patient_column"), entry.flag("lone_rows")};
    reservation.closed = entry.flag("closed");
  }
  return ledger;
}

}  // namespace varfed::federate
