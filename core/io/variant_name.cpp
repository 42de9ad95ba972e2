#include "io/variant_name.hpp"

#include <algorithm>

#include "base/amino_acids.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"

namespace varfed::io {
namespace {

bool is_small(char c) { return c != to_upper(c); }
bool is_letter(char c) { return to_lower(c) != to_upper(c); }

/// Reads a name from the left. Each method moves on only if it finds what it looks for.
struct Cursor {
  std::string_view rest;

  bool take(std::string_view word) {
    if (!equal_ignoring_case(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  /// The same, where people may put a space before the word.
  bool take_spaced(std::string_view word) {
    Cursor ahead = *this;
    ahead.take(" ");
    if (!ahead.take(word)) return false;
    *this = ahead;
    return true;
  }

  bool at_word_end() const { return rest.empty() || !(is_letter(rest[0]) || is_digit(rest[0])); }

  /// 0 if there is none. Genomic positions may have commas between their thousands.
  int64_t take_number() {
    constexpr int64_t largest = 99'999'999'999;
    int64_t number = 0;
    // Prose is tried at each group of a number, so a bound keeps that linear.
    constexpr int most_digits = 20;
    for (int count = 0; count < most_digits && !rest.empty() && is_digit(rest[0]); ++count) {
      number = std::min(number * 10 + (rest[0] - '0'), largest);
      rest.remove_prefix(1);
      const bool grouped =
          rest.size() > 3 && rest[0] == ',' && std::ranges::all_of(rest.substr(1, 3), is_digit);
      if (grouped) rest.remove_prefix(1);
    }
    return number;
  }

  /// In upper case. After a space they must be that already, or "del at" would name two bases.
  std::string take_bases() {
    const size_t from = rest.starts_with(' ') ? 1 : 0;
    const size_t end =
        std::min(rest.find_first_not_of(from == 0 ? "ACGTacgt" : "ACGT", from), rest.size());
    Cursor after = {rest.substr(end)};
    if (end <= from || !(after.at_word_end() || after.take("ins"))) return {};
    std::string bases(rest.substr(from, end - from));
    std::ranges::transform(bases, bases.begin(), [](char base) { return to_upper(base); });
    rest.remove_prefix(end);
    return bases;
  }

  /// Three letters in any case, or one capital. 0 if there is none.
  char take_residue() {
    for (const char letter : named_residues) {
      if (take(residue_name(letter))) return letter;
    }
    const char letter = rest.empty() ? '\0' : rest[0] == 'X' ? '*' : rest[0];
    if (named_residues.find(letter) == std::string_view::npos) return 0;
    rest.remove_prefix(1);
    return letter;
  }
};

bool take_position(Cursor& in, NamedPosition& position, DnaChange& change) {
  position = {.after_stop = in.take("*")};
  position.base = !position.after_stop && in.take("-") ? -in.take_number() : in.take_number();
  if (position.base == 0) return false;
  const int sign = in.take("+") ? 1 : in.take("-") ? -1 : 0;
  if (sign == 0) return true;
  if (in.take("?")) return change.has_open_ends = true;
  position.into_intron = sign * in.take_number();
  return position.into_intron != 0;
}

/// A position, or of a range such as "(4185+1_4186-1)" the end that is certainly in the change.
bool take_bound(Cursor& in, bool is_first, DnaChange& change) {
  NamedPosition& position = is_first ? change.first : change.last;
  if (!in.take("(")) return take_position(in, position, change);
  change.has_open_ends = true;
  NamedPosition outer;
  const auto take_outer = [&] { return in.take("?") || take_position(in, outer, change); };
  const auto take_inner = [&] { return take_position(in, position, change); };
  return (is_first ? take_outer() && in.take("_") && take_inner()
                   : take_inner() && in.take("_") && take_outer()) &&
         in.take(")");
}

bool take_edit(Cursor& in, DnaChange& change) {
  using enum DnaChange::Edit;
  const auto take_stated = [&] {
    Cursor ahead = in;
    change.stated = ahead.take_bases();
    // In "c.68del A variant", the A is a word.
    if (in.rest.starts_with(' ') && change.stated == "A") change.stated.clear();
    if (!change.stated.empty()) in = ahead;
    change.stated_count = in.take_number();
  };
  const auto take_inserted = [&] { return !(change.inserted = in.take_bases()).empty(); };
  if (in.take_spaced("del")) {
    take_stated();
    Cursor ahead = in;
    const bool spaced = in.rest.starts_with(' ');
    if (ahead.take_spaced("ins")) change.inserted = ahead.take_bases();
    if (change.inserted.empty()) return spaced || in.at_word_end();
    in = ahead;
    return true;
  }
  if (in.take_spaced("ins")) {
    change.edit = insertion;
    return take_inserted();
  }
  for (const auto& [word, edit] : {std::pair{"dup", duplication}, {"inv", inversion}}) {
    if (!in.take_spaced(word)) continue;
    change.edit = edit;
    take_stated();
    return true;
  }
  change.stated = in.take_bases();
  return !change.stated.empty() && (in.take_spaced(">") || in.take_spaced("->")) && take_inserted();
}

bool take_residue_edit(Cursor& in, ResidueChange& change) {
  using enum ResidueChange::Edit;
  const auto take_added = [&] {
    while (const char residue = in.take_residue()) change.added += residue;
    return !change.added.empty();
  };
  const auto take_tail = [&](ResidueChange::Edit edit) {
    change.edit = edit;
    if (in.take("Ter") || in.take("*") || in.take("X")) change.new_stop = in.take_number();
    in.take("?");
    return change.first == change.last;
  };
  if (in.take("del")) return !in.take("ins") || take_added();
  if (in.take("dup")) {
    change.edit = duplication;
    return true;
  }
  if (in.take("ins")) {
    change.edit = insertion;
    return change.last == change.first + 1 && take_added();
  }
  if (in.rest.starts_with("fs")) return in.take("fs") && take_tail(frameshift);
  if (in.take("?")) {
    change.edit = unknown;
    return true;
  }
  const char residue = in.take("=") || in.take("%3D") ? change.first_residue : in.take_residue();
  if (residue == 0) return false;
  change.added = residue;
  if (in.take("fs")) return take_tail(frameshift);
  return in.take("ext") ? take_tail(extension) : change.first == change.last;
}

}  // namespace

std::optional<DnaChange> take_dna_change(std::string_view& rest) {
  Cursor in = {rest.substr(0, longest_name)};
  const size_t size = in.rest.size();
  DnaChange change;
  // ANNOVAR writes "T181G".
  if (size > 2 && is_letter(rest[0]) && is_digit(rest[1])) {
    change.stated = Cursor{rest.substr(0, 1)}.take_bases();
    in.rest.remove_prefix(1);
    if (!take_position(in, change.first, change)) return std::nullopt;
    change.last = change.first;
    change.inserted = in.take_bases();
    if (change.stated.empty() || change.inserted.size() != 1) return std::nullopt;
  } else {
    if (!take_bound(in, true, change)) return std::nullopt;
    change.last = change.first;
    if (in.take("_") && !take_bound(in, false, change)) return std::nullopt;
    if (!take_edit(in, change)) return std::nullopt;
    // The bases of "c.68-69delAG" show that its dash makes a range, and not an intron's position.
    const auto [base, into_intron, after_stop] = change.first;
    if (change.stated.size() > 1 && base + std::ssize(change.stated) - 1 == -into_intron &&
        base > 0 && change.last.into_intron == into_intron) {
      change.first.into_intron = 0;
      change.last = {-into_intron, 0, after_stop};
    }
  }
  // "insA[5]" and "insA_C" go on, and would be misread if they were cut here.
  if (!in.at_word_end() || in.rest.starts_with('[') || in.rest.starts_with('_') ||
      (in.rest.empty() && size < rest.size())) {
    return std::nullopt;
  }
  rest.remove_prefix(size - in.rest.size());
  return change;
}

std::optional<ResidueChange> take_residue_change(std::string_view& rest) {
  // Of names in small letters only such as "v600e" are read, since words would pass for others.
  const size_t last = rest.find_first_not_of("0123456789", 1);
  if (last >= 3 && last < 8 && is_small(rest[0]) && is_small(rest[last]) &&
      Cursor{rest.substr(last + 1)}.at_word_end()) {
    std::string capitals(rest.substr(0, last + 1));
    for (char& c : capitals) c = to_upper(c);
    std::string_view typed = capitals;
    const std::optional<ResidueChange> change = take_residue_change(typed);
    if (change) rest.remove_prefix(capitals.size());
    return change;
  }
  Cursor in = {rest.substr(0, longest_name)};
  const size_t size = in.rest.size();
  const bool bracketed = in.take("(");
  const bool delta = in.take("delta");
  ResidueChange change;
  change.last_residue = change.first_residue = in.take_residue();
  change.last = change.first = in.take_number();
  if (in.take("_")) {
    change.last_residue = in.take_residue();
    change.last = in.take_number();
  }
  if (change.first_residue == 0 || change.last_residue == 0 || change.first == 0 ||
      change.last < change.first || !(delta || take_residue_edit(in, change)) ||
      !in.at_word_end() || (bracketed && !in.take(")"))) {
    return std::nullopt;
  }
  rest.remove_prefix(size - in.rest.size());
  return change;
}

std::string ResidueChange::written() const {
  std::string name = text("p.{}{}", residue_name(first_residue), first);
  if (last != first) name += text("_{}{}", residue_name(last_residue), last);
  if (edit == Edit::unknown) return name + "?";
  if (edit == Edit::duplication) return name + "dup";
  if (is_substitution() && added[0] == first_residue) return name + "=";
  if (edit == Edit::insertion) name += "ins";
  if (edit == Edit::replacement && !is_substitution()) name += added.empty() ? "del" : "delins";
  for (const char residue : added) name += residue_name(residue);
  if (edit != Edit::frameshift && edit != Edit::extension) return name;
  name += edit == Edit::frameshift ? "fs" : "ext";
  if (new_stop > 0) return text("{}Ter{}", name, new_stop);
  return added.empty() ? name : name + "Ter?";
}

std::string VariantName::written() const {
  if (!rsid.empty()) return rsid;
  std::string name =
      gene.empty() || accession.empty() ? accession + gene : text("{}({})", accession, gene);
  if (!name.empty()) name += accession.empty() ? ' ' : ':';
  return name + dna + (dna.empty() || protein.empty() ? "" : " ") + protein;
}

VariantName VariantName::read(std::string_view given) {
  // A VCF that varfed wrote has '_' for each space.
  std::string spaced(given);
  for (size_t at = 0; at + 2 < spaced.size(); ++at) {
    if (spaced[at] == '_' && is_letter(spaced[at + 1]) && spaced[at + 2] == '.') spaced[at] = ' ';
  }
  std::string_view written = spaced;
  VariantName name;
  const size_t end = written.find_first_of(": ");
  if (end == std::string_view::npos && written.starts_with("rs"))
    return {.rsid = std::string(written)};
  const bool starts_with_change = written.size() > 1 && (written[1] == '.' || is_digit(written[0]));
  if (end != std::string_view::npos && (written[end] == ':' || !starts_with_change)) {
    std::string_view reference = written.substr(0, end);
    if (written[end] == ':') name.accession = take_until(reference, '(');
    name.gene = take_until(reference, ')');
    written.remove_prefix(end + 1);
  }
  if (!written.starts_with("p.")) name.dna = take_until(written, ' ');
  name.protein = written;
  return name;
}

}  // namespace varfed::io
