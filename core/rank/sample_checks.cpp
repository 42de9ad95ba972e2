#include "rank/sample_checks.hpp"

#include <algorithm>
#include <span>

#include "base/format.hpp"

namespace varfed::rank {
namespace {

constexpr uint32_t least_x_variants = 30;
constexpr double least_heterozygotes = 400;
// KING's bounds between one person, first-degree relatives and more distant ones.
constexpr double same_person = 0.354;
constexpr double first_degree = 0.177;

void check_sex(Person& person, const Sample& sample, FamilyCheck& check) {
  const Sex apparent = apparent_sex(sample);
  if (apparent == Sex::unknown || apparent == person.sex) return;
  const std::string counts = text("{} of {} variants on X are heterozygous", sample.x_mixed,
                                  sample.x_mixed + sample.x_single);
  if (person.sex == Sex::unknown) {
    person.sex = apparent;
    check.notes.push_back(
        text("{} is taken to be {}: {}", person.sample, name_of(apparent), counts));
    return;
  }
  check.warnings.push_back(text("The sex of {} is given as {}, but the sample looks {}: {}",
                                person.title(), name_of(person.sex), name_of(apparent), counts));
}

}  // namespace

void Sample::add(const Sample& more) {
  has_small |= more.has_small;
  has_structural |= more.has_structural;
  x_single += more.x_single;
  x_mixed += more.x_mixed;
  reference.add(more.reference);
  markers.insert(markers.end(), more.markers.begin(), more.markers.end());
  if (markers.size() > 4 * most_markers) trim();
}

void Sample::trim() {
  if (!std::ranges::is_sorted(markers)) std::ranges::sort(markers);
  const auto repeats =
      std::ranges::unique(markers, {}, [](uint64_t marker) { return marker >> 2; });
  markers.erase(repeats.begin(), repeats.end());
  markers.resize(std::min(markers.size(), most_markers));
}

Sex apparent_sex(const Sample& sample) {
  const uint32_t total = sample.x_single + sample.x_mixed;
  if (total < least_x_variants) return Sex::unknown;
  // About 60% are heterozygous in a woman. A man's few come from reads that are mapped wrongly.
  const double mixed = static_cast<double>(sample.x_mixed) / total;
  return mixed < 0.2 ? Sex::male : mixed > 0.35 ? Sex::female : Sex::unknown;
}

std::optional<double> kinship(const Sample& one, const Sample& other) {
  uint64_t last = UINT64_MAX >> 2;
  for (const Sample* sample : {&one, &other}) {
    if (sample->markers.empty()) return std::nullopt;
    if (sample->markers.size() == Sample::most_markers) {
      last = std::min(last, sample->markers.back() >> 2);
    }
  }
  double heterozygotes = 0, shared = 0, opposite = 0;
  std::span<const uint64_t> first = one.markers, second = other.markers;
  const auto next_locus = [](auto rest) { return rest.empty() ? UINT64_MAX : rest[0] >> 2; };
  for (uint64_t locus = 0; (locus = std::min(next_locus(first), next_locus(second))) <= last;) {
    // A person's own file leaves out the loci where they have the reference.
    const auto take = [&](std::span<const uint64_t>& rest) {
      if (next_locus(rest) != locus) return Copies::none;
      const auto copies = static_cast<Copies>(rest[0] & 3);
      rest = rest.subspan(1);
      return copies;
    };
    const Copies a = take(first), b = take(second);
    if (a == Copies::unknown || b == Copies::unknown) continue;
    const int here = (a == Copies::one ? 1 : 0) + (b == Copies::one ? 1 : 0);
    heterozygotes += here;
    shared += here == 2 ? 1 : 0;
    opposite += here == 0 && a != b ? 1 : 0;
  }
  if (heterozygotes < least_heterozygotes) return std::nullopt;
  return (shared - 2 * opposite) / heterozygotes;
}

FamilyCheck check_family(Family& family, const std::vector<const Sample*>& samples) {
  FamilyCheck check;
  int confirmed_parents = 0;
  for (size_t index = 0; index < family.size(); ++index) {
    Person& person = family[index];
    check_sex(person, *samples[index], check);
    for (size_t earlier = 0; earlier < index; ++earlier) {
      const bool is_close = earlier == 0 && person.role != Role::relative;
      const auto measured = kinship(*samples[earlier], *samples[index]);
      if (!measured) {
        if (!is_close) continue;
        check.notes.push_back(text("There are too few variants to check {}", person.title()));
      } else if (*measured > same_person) {
        check.warnings.push_back(
            text("The samples of {} and {} look like one person, or identical twins",
                 family[earlier].title(), person.title()));
      } else if (is_close && *measured < first_degree) {
        check.warnings.push_back(text(
            "{} does not look like the {} of {}: their kinship is {:.2f}, where 0.25 is expected",
            person.sample, name_of(person.role), family[0].sample, *measured));
      } else if (is_close && person.role != Role::sibling) {
        ++confirmed_parents;
      }
    }
  }
  check.has_confirmed_parents = confirmed_parents == 2 && check.warnings.empty();
  return check;
}

}  // namespace varfed::rank
