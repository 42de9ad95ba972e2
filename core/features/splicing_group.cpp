#include "annotate/annotator.hpp"
#include "base/letter_search.hpp"
#include "features/groups.hpp"
#include "features/splice_sites.hpp"

namespace varfed::features {
namespace {

constexpr int64_t flank = annotate::Surroundings::flank;
/// The score where there is no GT or AG.
constexpr int no_site = -150;
/// Beyond this, a new site does not compete with the annotated one.
constexpr int64_t competing_distance = 200;

float bits(int tenths) { return static_cast<float>(tenths) * 0.1F; }

/// The strongest site whose GT or AG lies within a few bases of the `length` after the flank.
template <class Motif>
int best_site(const Motif& motif, std::string_view bases, int64_t length) {
  int best = no_site;
  const char* const end = &bases[flank + length + 3];
  for (const char* from = &bases[flank - motif.after + motif.core + 1]; from < end; from += 16) {
    // Marking the places first spares a mispredicted branch at each.
    uint32_t found =
        places_of(motif.core_bases[0], from) & places_of(motif.core_bases[1], from + 1);
    if (end - from < 16) found &= (1U << (end - from)) - 1;
    for (; found != 0; found &= found - 1) {
      best = std::max(best, motif.score(from + std::countr_zero(found) - motif.core));
    }
  }
  return best;
}

/// The strongest site that the change touches, and how much stronger that is than before.
template <class Motif>
std::pair<int, int> new_site(const Motif& motif, const annotate::Surroundings& around) {
  const int after = best_site(motif, around.after, std::ssize(around.change.alt));
  return {after, after - best_site(motif, around.before, around.change.length())};
}

int count_ag(std::string_view bases, int64_t length) {
  int count = 0;
  for (int64_t place = flank - 1; place < flank + length; ++place) {
    count += bases.substr(place, 2) == "AG";
  }
  return count;
}

/// An annotated site's score before the change and after it.
template <class Motif>
std::pair<int, int> site_scores(const Motif& motif, int64_t junction,
                                const annotate::Surroundings& around) {
  const annotate::Change& change = around.change;
  const int64_t place = junction - change.start + flank;
  const auto fits = [](int64_t at, std::string_view bases) {
    return at >= Motif::before && at + Motif::after <= std::ssize(bases);
  };
  if (!fits(place, around.before)) {
    std::array<char, Motif::before + Motif::after> bases{};
    around.strand.read(junction - motif.before, bases);
    const int score = motif.score(&bases[motif.before]);
    return {score, score};
  }
  const int before = motif.score(&around.before[place]);
  if (!change.overlaps(junction - motif.before, junction + motif.after)) return {before, before};
  // In a repeat, an indel may as well lie on the site's other side and leave it whole.
  int after = no_site;
  for (const int64_t moved : {place, place + std::ssize(change.alt) - change.length()}) {
    if (fits(moved, around.after)) after = std::max(after, motif.score(&around.after[moved]));
  }
  return {before, after};
}

void fill(const Locus& locus, float* values) {
  ValueWriter out(values);
  const annotate::Surroundings& around = locus.annotator->surroundings();
  if (around.spliced == nullptr) return out.put_missing(14);
  const SpliceNeighbours sites(*around.spliced, around.change);
  if (!sites.nearest()) return out.put_missing(14);

  const SpliceNeighbours::Junction& nearest = *sites.nearest();
  const bool is_donor = sites.donor_is_nearer();
  out.put(sites.donor ? log_scale(sites.donor->distance) : missing,
          sites.acceptor ? log_scale(sites.acceptor->distance) : missing,
          log_scale(nearest.distance), std::clamp<int64_t>(nearest.distance, -4, 20), is_donor);

  const int64_t ref_length = around.change.length();
  const int64_t alt_length = std::ssize(around.change.alt);
  const auto donor = new_site(donor_motif, around);
  const auto acceptor = new_site(acceptor_motif, around);
  out.put(bits(donor.first), bits(donor.second), bits(acceptor.first), bits(acceptor.second));
  const auto [rival, rival_gain] = is_donor ? donor : acceptor;

  // The spliceosome takes the first AG after the branch point, whatever its strength.
  const bool after_branch_point = !is_donor && nearest.distance > 2 && nearest.distance < 40;
  out.put(after_branch_point
              ? count_ag(around.after, alt_length) - count_ag(around.before, ref_length)
              : 0);

  if (std::abs(nearest.distance) > competing_distance) return out.put(missing, missing, 0, -30);
  const auto [before, after] = is_donor ? site_scores(donor_motif, nearest.position, around)
                                        : site_scores(acceptor_motif, nearest.position, around);
  out.put(bits(before), bits(after), bits(after - before),
          rival_gain > 0 ? bits(rival - before) : -30);
}

}  // namespace

bool weakens_splice_site(const Locus& locus) {
  constexpr int least_loss = 20;
  const annotate::Surroundings& around = locus.annotator->surroundings();
  const SpliceNeighbours sites(*around.spliced, around.change);
  if (!sites.nearest()) return false;
  const int64_t junction = sites.nearest()->position;
  const auto [before, after] = sites.donor_is_nearer()
                                   ? site_scores(donor_motif, junction, around)
                                   : site_scores(acceptor_motif, junction, around);
  return before - after >= least_loss;
}

Group splicing_group() {
  return {{.name = "splicing",
           .columns = {{"donor_distance", -10, 12},
                       {"acceptor_distance", -10, 12},
                       {"splice_distance", -8, 10},
                       {"splice_offset", -4, 20},
                       {"nearest_is_donor", 0, 1},
                       {"new_donor", -15, 13},
                       {"new_donor_gain", -25, 25},
                       {"new_acceptor", -15, 20},
                       {"new_acceptor_gain", -30, 30},
                       {"tract_ag_gain", -1, 1},
                       {"site_strength", 0, 20},
                       {"site_strength_after", -5, 20},
                       {"site_strength_change", -10, 3},
                       {"new_site_advantage", -30, 10}}},
          small_classes(),
          true,
          fill};
}

}  // namespace varfed::features
