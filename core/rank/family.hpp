#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace varfed::rank {

inline constexpr size_t most_people = 32;

enum class Sex : uint8_t { unknown, female, male };
enum class Status : uint8_t { unknown, unaffected, affected };
/// To the proband.
enum class Role : uint8_t { proband, father, mother, sibling, relative };

struct Person {
  std::string sample;
  Role role = Role::proband;
  Sex sex = Sex::unknown;
  Status status = Status::affected;

  /// Such as "the mother (NA12892)".
  std::string title() const;
};

/// The people who were sequenced, the proband first.
using Family = std::vector<Person>;

std::string_view name_of(Sex sex);
std::string_view name_of(Status status);
std::string_view name_of(Role role);
/// A word, an initial or PED's number, in any case. Nothing for any other text.
std::optional<Sex> parse_sex(std::string_view word);
std::optional<Status> parse_status(std::string_view word);
std::optional<Role> parse_role(std::string_view word);

/// The proband's family in a PED file, as far as it is among `samples`. With no `proband`, it is
/// the affected person with most parents there. `notes` gains who was left out.
Family read_ped(io::Source& source, const std::vector<std::string>& samples,
                const std::string& proband, std::vector<std::string>& notes);

/// Puts the proband first and gives parents their sex. Throws if the roles cannot be.
void settle_roles(Family& family);

/// Throws, listing the samples, unless `sample` is one of them.
size_t find_sample(const std::vector<std::string>& samples, std::string_view sample);

}  // namespace varfed::rank
