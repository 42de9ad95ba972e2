#include "federate/study.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "privacy/cohort.hpp"

namespace varfed::federate {

std::vector<privacy::MemberId> Study::sites() const {
  std::vector<privacy::MemberId> ids;
  for (size_t id = 0; id < members.size(); ++id) {
    if (members[id].has_data) ids.push_back(static_cast<privacy::MemberId>(id));
  }
  return ids;
}

std::vector<privacy::MemberId> Study::cohort_of(uint32_t round, bool retry) const {
  std::vector<privacy::MemberId> all = sites();
  if (retry || sampling.cohort == 0 || round < sampling.first_round ||
      round >= sampling.end_round) {
    return all;
  }
  std::vector<privacy::MemberId> cohort;
  for (const size_t at : privacy::sample_cohort(seed, round, all.size(), sampling.cohort)) {
    cohort.push_back(all[at]);
  }
  return cohort;
}

privacy::MemberId Study::find(const PublicIdentity& member) const {
  const auto found = std::ranges::find(members, member.key, &StudyMember::key);
  if (found == members.end()) {
    throw Error(
        "the key of {} ({}) is not on the roster of this study. Send its public key to the "
        "creator, and ask for a new invitation",
        member.name, fingerprint(member.key));
  }
  return static_cast<privacy::MemberId>(found - members.begin());
}

std::string Study::names(const std::vector<privacy::MemberId>& ids) const {
  std::string listed;
  for (size_t at = 0; at < ids.size(); ++at) {
    if (at != 0) listed += at + 1 == ids.size() ? " and " : ", ";
    listed += members[ids[at]].name;
  }
  return listed;
}

privacy::Hash check_of_study_key(const privacy::Secret& key) {
  return privacy::hash_parts("varfed study key", {key});
}

privacy::Secret Study::open_key(const Identity& member) const {
  const std::optional<privacy::Secret> key =
      member.signer.unseal(sealed_keys[find(member.public_half())]);
  if (!key || check_of_study_key(*key) != key_check) {
    throw Error("the study file does not give {} the study's key", member.name);
  }
  return *key;
}

void check_version(const Study& study) {
  if (study.varfed_version == VARFED_VERSION) return;
  throw Error(
      "the study was made with varfed {}, and this is varfed {}; all must use the same. Upgrade, "
      "or "
      "ask its creator for a new study",
      study.varfed_version, std::string_view(VARFED_VERSION));
}

std::string format_time(Time time) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::milliseconds> point{chrono::milliseconds(time)};
  const auto day = chrono::floor<chrono::days>(point);
  const chrono::year_month_day date(day);
  const int64_t minutes = chrono::floor<chrono::minutes>(point - day).count();
  return text("{}-{:02}-{:02} {:02}:{:02} UTC", int{date.year()}, unsigned{date.month()},
              unsigned{date.day()}, minutes / 60, minutes % 60);
}

}  // namespace varfed::federate
