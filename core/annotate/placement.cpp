#include "annotate/placement.hpp"

#include <algorithm>
#include <optional>

namespace varfed::annotate {
namespace {

/// The first base of the first GT or AG that the change breaks.
std::optional<int64_t> broken_site(const Spliced& spliced, const Range& change) {
  const auto& exons = spliced.exons;
  for (size_t next = std::max<size_t>(spliced.exon_after(change.start), 1);
       next < exons.size() && exons[next - 1].end < change.end; ++next) {
    if (exons[next].start - exons[next - 1].end <= longest_false_intron) continue;
    for (const int64_t site : {exons[next - 1].end, exons[next].start - 2}) {
      if (change.overlaps(site, site + 2)) return site;
    }
  }
  return std::nullopt;
}

/// Whether `count` inserted bases, which could lie anywhere in `repeat`, copy an inner exon with
/// both its splice sites.
bool holds_copy_of_exon(const Spliced& spliced, const Range& repeat, int64_t count) {
  if (repeat.length() < count || count <= 4) return false;
  for (size_t index = std::max<size_t>(spliced.exon_after(repeat.start), 1);
       index + 1 < spliced.exons.size() && spliced.exons[index].end + 2 <= repeat.end; ++index) {
    const Spliced::Exon& exon = spliced.exons[index];
    if (exon.start - 2 >= repeat.start && exon.length() + 4 <= count) return true;
  }
  return false;
}

}  // namespace

int64_t room_ahead(const Strand& strand, const Change& change) {
  const int64_t count = std::ssize(change.alt);
  if (change.length() > 0 && count > 0) return 0;
  for (int64_t shift = 0;; ++shift) {
    const char first = count > 0 ? change.alt[shift % count] : strand.base(change.start + shift);
    if (first == 'N' || first != strand.base(change.end + shift)) return shift;
  }
}

int64_t room_behind(const Strand& strand, const Change& change) {
  const int64_t count = std::ssize(change.alt);
  if (change.length() > 0 && count > 0) return 0;
  for (int64_t shift = 0;; ++shift) {
    const char last =
        count > 0 ? change.alt[count - 1 - shift % count] : strand.base(change.end - shift - 1);
    if (last == 'N' || last != strand.base(change.start - shift - 1)) return shift;
  }
}

Change trimmed(const Strand& strand, Change change) {
  for (; change.length() > 0 && change.alt.starts_with(strand.base(change.start)); ++change.start) {
    change.alt.remove_prefix(1);
  }
  for (; change.length() > 0 && change.alt.ends_with(strand.base(change.end - 1)); --change.end) {
    change.alt.remove_suffix(1);
  }
  return change;
}

Change shifted(Change change, int64_t shift, std::string& storage) {
  change.start += shift;
  change.end += shift;
  const int64_t count = std::ssize(change.alt);
  if (count == 0 || shift == 0) return change;
  storage = change.alt;
  std::ranges::rotate(storage, storage.begin() + (shift % count + count) % count);
  change.alt = storage;
  return change;
}

bool breaks_splice_site(const Spliced& spliced, const Range& change) {
  return broken_site(spliced, change).has_value();
}

Placement::Placement(const Spliced& spliced, const Change& given)
    : change(given), pieces(spliced.pieces) {
  pieces.clear();
  if (change.length() == std::ssize(change.alt)) {
    split_at_equal_bases(spliced.strand);
  } else if (change.length() == 0 || change.alt.empty()) {
    place_indel(spliced);
  } else {
    split_at_splice_site(spliced);
  }
  if (pieces.empty()) pieces.push_back(change);
}

void Placement::place_indel(const Spliced& spliced) {
  const int64_t least = -room_behind(spliced.strand, change);
  int64_t most = room_ahead(spliced.strand, change);
  duplicates_exon = holds_copy_of_exon(spliced, {change.start + least, change.start + most},
                                       std::ssize(change.alt));
  const int64_t to_start_codon = spliced.coding_extent.start - change.end;
  const auto breaks = [&](int64_t shift) {
    return breaks_splice_site(spliced, {change.start + shift, change.end + shift});
  };
  spares_start = least <= to_start_codon && to_start_codon < most && !breaks(to_start_codon) &&
                 spliced.has_start_codon();
  if (spares_start) most = to_start_codon;
  // One that can be spelt in the stop codon is read there, so that its terms say the stop is kept.
  const int64_t to_stop_codon = spliced.coding_extent.end - 1 - change.start;
  if (least <= to_stop_codon && to_stop_codon < most && spliced.has_stop_codon()) {
    most = to_stop_codon;
  }
  int64_t shift = most;
  while (shift >= least && breaks(shift)) --shift;
  change = shifted(change, shift >= least ? shift : most, inserted_);
}

void Placement::split_at_equal_bases(const Strand& strand) {
  for (int64_t index = 0; index < change.length(); ++index) {
    const int64_t first = index;
    while (index < change.length() && change.alt[index] != strand.base(change.start + index)) {
      ++index;
    }
    add_trimmed(strand, {{change.start + first, change.start + index},
                         change.alt.substr(first, index - first)});
  }
}

/// A replacement spares a site whose two bases it writes again, in step with either of its ends.
void Placement::split_at_splice_site(const Spliced& spliced) {
  const std::optional<int64_t> site = broken_site(spliced, change);
  if (!site || *site < change.start || *site + 2 > change.end) return;
  const Range rest = {*site + 2, change.end};
  if (rest.length() > 0 && breaks_splice_site(spliced, rest)) return;
  const Strand& strand = spliced.strand;
  const int64_t count = std::ssize(change.alt);
  for (const int64_t at : {*site - change.start, count - rest.length() - 2}) {
    if (at < 0 || at + 2 > count || change.alt[at] != strand.base(*site) ||
        change.alt[at + 1] != strand.base(*site + 1)) {
      continue;
    }
    add_trimmed(strand, {{change.start, *site}, change.alt.substr(0, at)});
    add_trimmed(strand, {rest, change.alt.substr(at + 2)});
    return;
  }
}

void Placement::add_trimmed(const Strand& strand, const Change& piece) {
  const Change rest = trimmed(strand, piece);
  if (rest.length() > 0 || !rest.alt.empty()) pieces.push_back(rest);
}

}  // namespace varfed::annotate
