#pragma once

#include <optional>
#include <string>
#include <vector>

#include "federate/address.hpp"
#include "federate/keys.hpp"
#include "federate/learning/study_learning.hpp"
#include "privacy/accountant.hpp"
#include "privacy/secure_sum.hpp"

namespace varfed::federate {

/// Milliseconds since 1970.
using Time = int64_t;

inline constexpr Time latest_time = 253'402'300'799'000;  ///< the end of the year 9999
inline constexpr size_t most_sites = 100;
inline constexpr size_t most_members = 120;
inline constexpr size_t largest_study_file = 4 << 20;

struct StudyMember : PublicIdentity {
  bool has_data = true;  ///< false for a coordinator, who follows the study and gets the model
};

struct StudyPack {
  std::string build;
  std::string fingerprint;
};

/// Which sums ask only some of the sites.
struct Sampling {
  size_t cohort = 0;  ///< 0 for no sampling
  uint32_t first_round = 0;
  uint32_t end_round = 0;
};

/// What a study's creator chooses.
struct StudyTerms {
  std::string name;
  std::vector<StudyMember> members;  ///< the creator among them
  std::string aggregator;            ///< wss://…, or ws://… on loopback
  std::vector<dataset::ClassSchema> schemas;
  std::vector<StudyPack> packs;  ///< one for each build in use; none for feature tables
  std::string learning = "{}";   ///< JSON that only StudyLearning reads
  std::optional<privacy::Budget> budget = privacy::Budget{};  ///< none switches noise off
  size_t colluders = 1;
  Sampling sampling;
  Time deadline = 0;
  std::string varfed_version = VARFED_VERSION;
};

/// A study file whose signature and terms have been checked.
struct Study : StudyTerms {
  privacy::Hash hash{};  ///< bound into every signature and key derivation
  privacy::MemberId creator = 0;
  uint64_t seed = 0;          ///< public
  privacy::Hash key_check{};  ///< shows each member that all were given one study key
  std::vector<Bytes> sealed_keys;

  /// The members with data.
  std::vector<privacy::MemberId> sites() const;
  /// Who is asked for a sum, in order: a sample drawn from the seed, or every site for a retry.
  std::vector<privacy::MemberId> cohort_of(uint32_t round, bool retry) const;
  size_t smallest_cohort() const { return sampling.cohort != 0 ? sampling.cohort : sites().size(); }
  /// Throws if `member` is not on the roster.
  privacy::MemberId find(const PublicIdentity& member) const;
  /// "A, B and C".
  std::string names(const std::vector<privacy::MemberId>& ids) const;
  privacy::Secret open_key(const Identity& member) const;
};

privacy::Hash check_of_study_key(const privacy::Secret& key);

/// Checks the terms, draws the seed and the study key, and returns the signed file.
std::string write_study(const StudyTerms& terms, const Identity& creator,
                        const privacy::Secret& entropy);
Study read_study(std::string_view file, const std::string& source);

/// Sites must agree on a model to the bit, so a study is joined with the release that made it.
void check_version(const Study& study);

/// "2027-01-31 09:30 UTC".
std::string format_time(Time time);

}  // namespace varfed::federate
