#include "rank/family.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "io/lines.hpp"

namespace varfed::rank {
namespace {

constexpr size_t most_ped_lines = 100'000;
constexpr size_t longest_ped_line = 10'000;
constexpr std::string_view role_names[] = {"proband", "father", "mother", "sibling", "relative"};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto known) { return equal_ignoring_case(word, known); });
}

bool is_blank(std::string_view word) {
  return is_one_of(word, {"", "0", "-9", ".", "-", "?", "NA", "unknown"});
}

struct PedLine {
  std::string family, name, father, mother;
  Sex sex = Sex::unknown;
  Status status = Status::unknown;
  uint64_t line = 0;
};

/// PED has tabs or spaces between cells, and a spreadsheet may save commas or semicolons.
std::vector<std::string_view> split_cells(std::string_view line) {
  std::vector<std::string_view> cells;
  for (const char separator : {'\t', ';', ','}) {
    split(line, separator, cells);
    if (cells.size() >= 6) break;
  }
  if (cells.size() < 6) {
    cells.clear();
    for (const std::string_view part : split(line, '\t')) {
      for (const std::string_view word : split(part, ' ')) {
        if (!word.empty()) cells.push_back(word);
      }
    }
  }
  for (std::string_view& cell : cells) {
    cell = trim(cell);
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"') {
      cell = cell.substr(1, cell.size() - 2);
    }
  }
  return cells;
}

std::vector<PedLine> read_lines(io::Source& source) {
  std::vector<PedLine> people;
  std::set<std::pair<std::string, std::string>> seen;
  io::LineReader lines(source);
  for (std::string_view line; lines.next(line);) {
    if (lines.line_number() > most_ped_lines) lines.fail("the limit is {} lines", most_ped_lines);
    const std::vector<std::string_view> cells = split_cells(line.substr(0, longest_ped_line));
    if (std::ranges::all_of(cells, &std::string_view::empty) || cells[0].starts_with('#')) continue;
    if (cells.size() < 6) {
      lines.fail(
          "a PED line has six columns (family, person, father, mother, sex, affected), not {}",
          cells.size());
    }
    const bool is_title = std::ranges::count(cells, std::string_view()) + 1 == std::ssize(cells);
    if (is_title || is_one_of(cells[4], {"sex", "gender"})) continue;
    if (cells[1].empty()) lines.fail("the second column must name the person");
    const auto sex = parse_sex(cells[4]);
    const auto status = parse_status(cells[5]);
    if (!sex) lines.fail("the sex is {}; write 1 for male, 2 for female or 0", quote(cells[4]));
    if (!status) {
      lines.fail("the status is {}; write 2 for affected, 1 for unaffected or 0", quote(cells[5]));
    }
    if (!seen.emplace(cells[0], cells[1]).second) lines.fail("{} is listed twice", quote(cells[1]));
    const auto parent = [](std::string_view cell) {
      return std::string(is_blank(cell) ? "" : cell);
    };
    people.push_back({std::string(cells[0]), std::string(cells[1]), parent(cells[2]),
                      parent(cells[3]), *sex, *status, lines.line_number()});
    if (cells[1] == cells[2] || cells[1] == cells[3]) {
      lines.fail("{} is their own parent", quote(cells[1]));
    }
  }
  return people;
}

std::string list_samples(const std::vector<std::string>& samples) {
  std::vector<std::string> first;
  for (const std::string& sample : samples) {
    if (first.size() < 10) first.push_back(quote(sample));
  }
  return samples.empty() ? "none" : join(first, ", ") + (samples.size() > 10 ? " and more" : "");
}

using Samples = std::set<std::string_view>;

const PedLine& find_proband(const std::vector<PedLine>& people, const Samples& sequenced,
                            const std::string& proband, const std::string& source) {
  const PedLine* best = nullptr;
  const auto parents = [&](const PedLine& person) {
    return sequenced.count(person.father) + sequenced.count(person.mother);
  };
  for (const PedLine& person : people) {
    if (person.name == proband) return person;
    if (!proband.empty() || person.status != Status::affected) continue;
    if (!sequenced.contains(person.name)) continue;
    if (best != nullptr && best->family != person.family) {
      throw Error("{} has several families, such as {} and {}; name the proband's sample", source,
                  quote(best->family), quote(person.family));
    }
    if (best == nullptr || parents(person) > parents(*best)) best = &person;
  }
  if (!proband.empty()) throw Error("{} does not list {}", source, quote(proband));
  if (best == nullptr)
    throw Error(
        "{} marks no sequenced person as affected: check the names, and that the last column has a "
        "2",
        source);
  return *best;
}

Role role_of(const PedLine& person, const PedLine& proband) {
  if (&person == &proband) return Role::proband;
  if (person.name == proband.father) return Role::father;
  if (person.name == proband.mother) return Role::mother;
  const bool has_same_parents = !person.father.empty() && !person.mother.empty() &&
                                person.father == proband.father && person.mother == proband.mother;
  return has_same_parents ? Role::sibling : Role::relative;
}

}  // namespace

std::string Person::title() const { return text("the {} ({})", name_of(role), sample); }

std::string_view name_of(Sex sex) {
  return sex == Sex::female ? "female" : sex == Sex::male ? "male" : "unknown";
}

std::string_view name_of(Status status) {
  if (status == Status::unknown) return "unknown";
  return status == Status::affected ? "affected" : "unaffected";
}

std::string_view name_of(Role role) { return role_names[static_cast<size_t>(role)]; }

std::optional<Sex> parse_sex(std::string_view word) {
  if (is_one_of(word, {"1", "m", "male"})) return Sex::male;
  if (is_one_of(word, {"2", "f", "female"})) return Sex::female;
  if (is_blank(word) || is_one_of(word, {"3", "u", "other"})) return Sex::unknown;
  return std::nullopt;
}

std::optional<Status> parse_status(std::string_view word) {
  if (is_one_of(word, {"2", "affected"})) return Status::affected;
  if (is_one_of(word, {"1", "unaffected", "healthy"})) return Status::unaffected;
  return is_blank(word) ? std::optional(Status::unknown) : std::nullopt;
}

std::optional<Role> parse_role(std::string_view word) {
  const auto* const found = std::ranges::find(role_names, word);
  if (found == std::end(role_names)) return std::nullopt;
  return static_cast<Role>(found - role_names);
}

size_t find_sample(const std::vector<std::string>& samples, std::string_view sample) {
  const auto found = std::ranges::find(samples, sample);
  if (found != samples.end()) return static_cast<size_t>(found - samples.begin());
  throw UsageError("there is no sample {}; the samples are {}", quote(sample),
                   list_samples(samples));
}

Family read_ped(io::Source& source, const std::vector<std::string>& samples,
                const std::string& proband, std::vector<std::string>& notes) {
  const std::vector<PedLine> people = read_lines(source);
  const Samples sequenced(samples.begin(), samples.end());
  if (!proband.empty()) find_sample(samples, proband);
  if (std::ranges::none_of(people, [&](auto& person) { return sequenced.contains(person.name); })) {
    throw Error("{} names none of the samples, which are {}", source.name(), list_samples(samples));
  }
  const PedLine& chosen = find_proband(people, sequenced, proband, source.name());
  Family family;
  std::vector<std::string> absent;
  for (const PedLine& person : people) {
    if (person.family != chosen.family) continue;
    const Role role = role_of(person, chosen);
    if ((role == Role::father && person.sex == Sex::female) ||
        (role == Role::mother && person.sex == Sex::male)) {
      io::fail_at(source.name(), person.line,
                  text("{} is {}, but is given as the {} of {}", quote(person.name),
                       name_of(person.sex), name_of(role), quote(chosen.name)));
    }
    if (sequenced.contains(person.name)) {
      family.push_back({person.name, role, person.sex, person.status});
    } else {
      absent.push_back(person.name);
    }
  }
  // A parent needs no line of their own.
  for (const Role role : {Role::father, Role::mother}) {
    const std::string& name = role == Role::father ? chosen.father : chosen.mother;
    if (sequenced.contains(name) && std::ranges::count(family, role, &Person::role) == 0) {
      family.push_back({name, role, Sex::unknown, Status::unknown});
    }
  }
  if (!absent.empty()) {
    notes.push_back(
        text("No sample has the name of {} in {}", list_samples(absent), source.name()));
  }
  settle_roles(family);
  return family;
}

void settle_roles(Family& family) {
  if (family.size() > most_people) throw Error("a family may have {} people at most", most_people);
  std::ranges::stable_sort(family, {}, &Person::role);
  if (family.empty() || family[0].role != Role::proband) throw Error("the family has no proband");
  family[0].status = Status::affected;
  for (Person& person : family) {
    if (std::ranges::count(family, person.sample, &Person::sample) > 1) {
      throw Error("the sample {} has two roles", quote(person.sample));
    }
    if (person.role <= Role::mother && std::ranges::count(family, person.role, &Person::role) > 1) {
      throw Error("two samples are the {}", name_of(person.role));
    }
    if (person.role == Role::father) person.sex = Sex::male;
    if (person.role == Role::mother) person.sex = Sex::female;
  }
}

}  // namespace varfed::rank
