#include "rank/family.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/strings.hpp"
#include "io/table.hpp"
#include "io/table_layout.hpp"

namespace varfed::rank {
namespace {

constexpr size_t most_ped_lines = 100'000;
constexpr size_t longest_ped_line = 10'000;
constexpr std::string_view ped_columns = "family, person, father, mother, sex, affected";
constexpr std::string_view role_names[] = {"proband", "father", "mother", "sibling", "relative"};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto known) { return equal_ignoring_case(word, known); });
}

bool is_blank(std::string_view word) {
  return io::is_missing(word) || is_one_of(word, {"0", "0.0", "-9", "-9.0", "unknown"});
}

struct PedLine {
  std::string family, name, father, mother;
  Sex sex = Sex::unknown;
  Status status = Status::unknown;
  uint64_t line = 0;
};

using Cells = std::vector<std::string_view>;

bool is_sex_heading(std::string_view cell) {
  return io::is_heading_for(cell, "sex") || io::is_heading_for(cell, "gender");
}

/// PED has tabs or spaces between cells, and a spreadsheet may save commas or semicolons. The
/// cells point into `row`.
Cells split_cells(std::string_view line, std::string& row) {
  Cells cells;
  const auto split_at = [&](char separator) {
    row = line.substr(0, longest_ped_line);
    io::split_row(row, separator, cells);
    return cells.size() >= 6;
  };
  constexpr std::array separators{'\t', ';', ',', ' '};
  // Further columns may hold lists, so having six cells does not show the right separator.
  const auto shows_sex = [&](char separator) { return split_at(separator) && parse_sex(cells[4]); };
  if (std::ranges::none_of(separators, shows_sex) && std::ranges::none_of(separators, split_at)) {
    for (const char separator : separators) {
      split_at(separator);
      if (cells.size() > 1) break;
    }
  }
  return cells;
}

/// Passes a header with the titles above it. Returns how many columns precede the family's.
size_t skip_header(io::LineReader& lines) {
  std::string_view start = lines.preview();
  std::string row;
  for (size_t count = 1; count <= 20 && !start.empty(); ++count) {
    const Cells cells = split_cells(take_until(start, '\n'), row);
    if (cells.size() < 6) continue;
    const auto sex =
        static_cast<size_t>(std::ranges::find_if(cells, is_sex_heading) - cells.begin());
    const bool is_comment = cells[0].starts_with('#');
    if (sex == cells.size() && !is_comment && !cells[1].empty() && parse_sex(cells[4]) &&
        !cells[4].empty()) {
      break;
    }
    if (sex == cells.size() || (is_comment && sex != 4)) continue;
    for (std::string_view line; lines.line_number() < count;) lines.next(line);
    const bool is_indented =
        sex >= 4 && std::ranges::all_of(std::span(cells).first(sex - 4), &std::string_view::empty);
    const std::string father = is_indented ? to_lower(cells[sex - 2]) : "";
    if (!is_indented || father.starts_with("mother") || father.starts_with("mat")) {
      lines.fail("the columns must be in this order: {}", ped_columns);
    }
    return sex - 4;
  }
  return 0;
}

std::vector<PedLine> read_lines(io::Source& source) {
  std::vector<PedLine> people;
  std::set<std::pair<std::string, std::string>> seen;
  io::LineReader lines(source);
  const size_t indent = skip_header(lines);
  std::string row;
  for (std::string_view line; lines.next(line);) {
    if (lines.line_number() > most_ped_lines) lines.fail("the limit is {} lines", most_ped_lines);
    Cells cells = split_cells(line, row);
    if (std::ranges::all_of(cells, &std::string_view::empty) || cells[0].starts_with('#')) continue;
    if (cells.size() < indent + 6) {
      lines.fail("a PED line has six columns ({}), not {}", ped_columns, cells.size());
    }
    cells.erase(cells.begin(), cells.begin() + static_cast<ptrdiff_t>(indent));
    const bool is_title = std::ranges::count(cells, std::string_view()) + 1 == std::ssize(cells);
    if (is_title || is_sex_heading(cells[4])) continue;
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
  if (parse_number(word) == 1 || is_one_of(word, {"m", "male"})) return Sex::male;
  if (parse_number(word) == 2 || is_one_of(word, {"f", "female"})) return Sex::female;
  if (is_blank(word) || is_one_of(word, {"3", "u", "other"})) return Sex::unknown;
  return std::nullopt;
}

std::optional<Status> parse_status(std::string_view word) {
  if (parse_number(word) == 2 || is_one_of(word, {"affected"})) return Status::affected;
  if (parse_number(word) == 1 || is_one_of(word, {"unaffected", "healthy"}))
    return Status::unaffected;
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
    if (name.empty() || std::ranges::count(family, role, &Person::role) > 0) continue;
    if (sequenced.contains(name)) {
      family.push_back({name, role, Sex::unknown, Status::unknown});
    } else if (std::ranges::count(absent, name) == 0) {
      absent.push_back(name);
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
