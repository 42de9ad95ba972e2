#include "features/groups.hpp"
#include "genome/annotator.hpp"

namespace varfed {
namespace {

void fill(const Site& site, float* values) {
  const Surroundings& around = site.annotator->surroundings();
  ValueWriter out(values);
  if (around.spliced == nullptr) return out.put_missing(2);
  int64_t donor = 1 << 20;
  int64_t acceptor = donor;
  const auto& exons = around.spliced->exons;
  const size_t at = around.spliced->exon_after(around.change.start);
  for (size_t next = std::max<size_t>(at, 1); next < std::min(at + 2, exons.size()); ++next) {
    const auto nearer = [](int64_t a, int64_t b) { return std::abs(a) < std::abs(b); };
    donor = std::min(donor, around.change.start - exons[next - 1].end, nearer);
    acceptor = std::min(acceptor, around.change.start - exons[next].start, nearer);
  }
  out.put(log_scale(donor), log_scale(acceptor));
}

}  // namespace

Group splicing_group() {
  return {{.name = "splicing",
           .columns = {{"donor_distance", -10, 10}, {"acceptor_distance", -10, 10}}},
          small_classes(),
          true,
          fill};
}

}  // namespace varfed
