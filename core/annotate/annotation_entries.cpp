#include "annotate/annotation_entries.hpp"

#include <algorithm>

#include "annotate/normaliser.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/vcf_header.hpp"

namespace varfed::annotate {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Above any gene's count of transcripts, and it bounds the work of comparing them.
constexpr size_t most_entries = 5000;
/// The name of an entry that does not say which allele it is about.
constexpr uint64_t unnamed = 0;

bool is_sequence(std::string_view alt) {
  return !alt.empty() && alt != "*" && alt != "." && alt.front() != '<';
}

std::string_view column_of(std::string_view entry, size_t column) {
  for (; column > 0 && !entry.empty(); --column) take_until(entry, '|');
  return take_until(entry, '|');
}

uint64_t name_of(std::string_view bases, uint64_t seed = 0) {
  for (const char base : bases.empty() ? "-" : bases)
    seed = mix(seed + golden_gamma + to_upper(base));
  return seed;
}

uint64_t name_of(const Variant& variant) {
  return name_of(variant.alt, mix(variant.start, variant.end));
}

/// Of bcftools' "41244388C>A".
uint64_t name_of_change(std::string_view change) {
  const size_t digits = std::ranges::find_if_not(change, is_digit) - change.begin();
  const int64_t position =
      std::min(parse_integer(change.substr(0, digits)).value_or(0), io::longest_contig);
  std::string_view alt = change.substr(digits);
  const std::string_view ref = take_until(alt, '>');
  Variant named = {
      .start = position - 1, .end = position - 1 + std::ssize(ref), .ref = ref, .alt = alt};
  trim_shared_bases(named);
  return name_of(named);
}

bool is_same_view(std::string_view a, std::string_view b) {
  return a.data() == b.data() && a.size() == b.size();
}

}  // namespace

std::string_view EntryFinder::find(const Layout& layout, std::string_view key,
                                   const io::Allele& allele, const Variant& variant,
                                   std::vector<std::string_view>& found) {
  const bool goes_on = allele.alt_index > 0 && allele.alt_index >= last_.alt_index &&
                       allele.pos == last_.pos && is_same_view(allele.info, last_.info) &&
                       is_same_view(allele.all_alts, last_.all_alts);
  last_ = allele;
  if (!goes_on) {
    index_alts(layout, allele);
    index_entries(layout, io::info_value(allele.info, key));
  }
  found.clear();
  std::string_view doubt;
  if (layout.dialect == Dialect::bcftools) {
    doubt = find_by_change(allele, variant, found);
  } else if (several_ && layout.allele_number != npos) {
    // Splitting a record keeps its entries as they were, so a lone ALT's number proves nothing.
    add_entries(allele.alt_index + 1, found);
  } else if (layout.allele != npos) {
    find_by_name(allele, variant, found);
  } else if (!several_) {
    add_entries(unnamed, found);
  }
  if (found.size() > most_entries) doubt = "the allele has more than 5,000 annotations";
  if (!doubt.empty()) found.clear();
  return doubt;
}

void EntryFinder::index_alts(const Layout& layout, const io::Allele& allele) {
  const std::string_view ref = allele.ref;
  several_ = allele.all_alts.find(',') != npos;
  bool has_indel = false;
  bool share_first_base = !ref.empty();
  alts_.clear();
  for (std::string_view rest = allele.all_alts; !rest.empty();) {
    const std::string_view alt = take_until(rest, ',');
    if (!is_sequence(alt)) continue;
    alts_.emplace_back(unnamed, alt);
    has_indel |= alt.size() != ref.size();
    share_first_base = share_first_base && to_upper(alt[0]) == to_upper(ref[0]);
  }
  sequence_alts_ = alts_.size();
  only_snvs_ = ref.size() == 1 && !has_indel;
  dropped_ = layout.dialect == Dialect::vep && has_indel && share_first_base ? 1 : 0;
  if (!several_) return alts_.clear();
  for (size_t index = 0; index < sequence_alts_; ++index) {
    const std::string_view alt = alts_[index].second;
    Variant trimmed = {.ref = ref, .alt = alt};
    trim_shared_bases(trimmed);
    alts_[index].first = name_of(alt.substr(dropped_));
    alts_.emplace_back(name_of(trimmed.alt), alt);
  }
  std::ranges::sort(alts_);
}

void EntryFinder::index_entries(const Layout& layout, std::string_view entries) {
  constexpr Terms same_for_any_alt = term::intron | term::five_prime_utr | term::three_prime_utr |
                                     term::non_coding_transcript | term::nmd_transcript;
  entries_.clear();
  with_change_ = 0;
  has_joint_ = has_doubtful_ = false;
  while (!entries.empty() && entries != ".") {
    const std::string_view entry = take_until(entries, ',');
    uint64_t name = unnamed;
    if (layout.dialect == Dialect::bcftools) {
      const std::string_view change = column_of(entry, layout.dna_change);
      const bool is_joint = entry.starts_with('@') || change.find('+') != npos;
      has_joint_ |= is_joint;
      if (is_joint) continue;
      if (!change.empty()) name = name_of_change(change);
      with_change_ += change.empty() ? 0 : 1;
      has_doubtful_ |=
          several_ && change.empty() && (parse_terms(column_of(entry, 0)) & ~same_for_any_alt) != 0;
    } else if (several_ && layout.allele_number != npos) {
      name = parse_integer(column_of(entry, layout.allele_number)).value_or(0);
    } else if (layout.allele != npos && !column_of(entry, layout.allele).empty()) {
      name = name_of(column_of(entry, layout.allele));
    }
    entries_.emplace_back(name, entry);
  }
  if (several_) std::ranges::stable_sort(entries_, {}, &Named::first);
}

void EntryFinder::add_entries(uint64_t name, std::vector<std::string_view>& found) const {
  std::span<const Named> near = entries_;
  if (several_) near = std::ranges::equal_range(entries_, name, {}, &Named::first);
  for (const auto& [its_name, entry] : near) {
    if (its_name == name && found.size() <= most_entries) found.push_back(entry);
  }
}

void EntryFinder::find_by_name(const io::Allele& allele, const Variant& variant,
                               std::vector<std::string_view>& found) const {
  const bool is_span = allele.form == io::Allele::Form::span;
  add_entries(name_of(allele.alt.substr(is_span ? 0 : std::min(dropped_, allele.alt.size()))),
              found);
  // Other versions and options trim more, or less. Such a name must fit no other ALT.
  for (const std::string_view other :
       {is_span ? "deletion" : variant.alt, is_span ? "DEL" : allele.alt}) {
    if (!found.empty()) return;
    const auto alike = std::ranges::equal_range(alts_, name_of(other), {}, &Named::first);
    if (alike.empty() ||
        (alike.front().second == allele.alt && alike.back().second == allele.alt)) {
      add_entries(name_of(other), found);
    }
  }
}

std::string_view EntryFinder::find_by_change(const io::Allele& allele, const Variant& variant,
                                             std::vector<std::string_view>& found) const {
  const bool is_spelt = is_sequence(allele.alt);
  const bool same_place = sequence_alts_ == (is_spelt ? 1 : 0) || (only_snvs_ && is_spelt);
  add_entries(name_of(variant), found);
  const bool has_own = !found.empty();
  if (has_joint_ && !has_own) {
    return "BCSQ describes it only with its neighbours: run bcftools csq with -l";
  }
  if (has_doubtful_ && !same_place) {
    return "BCSQ does not say which ALT it describes: split the record, then annotate";
  }
  if (has_own || with_change_ == 0 || !same_place) add_entries(unnamed, found);
  std::ranges::sort(found, {}, [](std::string_view entry) { return entry.data(); });
  return {};
}

}  // namespace varfed::annotate
