#include "federate/simulation.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "federate/study.hpp"
#include "privacy/cohort.hpp"
#include "privacy/noise.hpp"

namespace varfed::federate {
namespace {

void check_site_count(size_t sites, bool noised, size_t colluders) {
  if (sites == 0) throw Error("no row names a site");
  if (sites > most_sites) {
    throw Error("there are {} sites, and a study has at most {}", sites, most_sites);
  }
  if (noised && sites < colluders + 2) {
    throw Error("a study in which {} may collude needs at least {} sites, and the data has {}",
                colluders, colluders + 2, sites);
  }
}

void add_seeded_noise(std::span<int64_t> vector, int64_t deviation, uint64_t seed) {
  privacy::SecureRandom random(
      privacy::derive(privacy::Secret{}, "simulated noise", {privacy::bytes_of(seed)}));
  privacy::add_noise(vector, deviation, random);
}

}  // namespace

size_t SimulatedSite::rows() const {
  size_t count = 0;
  for (const dataset::Dataset& each : data) count += each.size();
  return count;
}

std::vector<SimulatedSite> sites_of(const std::vector<dataset::Dataset>& data) {
  std::map<std::string, std::vector<dataset::Dataset>> by_name;
  for (const dataset::Dataset& rows : data) {
    std::map<std::string, std::vector<uint32_t>> indices;
    for (uint32_t row = 0; row < rows.size(); ++row) indices[rows.info[row].site].push_back(row);
    indices.erase("");
    for (const auto& [name, chosen] : indices)
      by_name[name].push_back(dataset::take_rows(rows, chosen));
  }
  std::vector<SimulatedSite> sites;
  sites.reserve(by_name.size());
  for (auto& [name, datasets] : by_name) sites.push_back({name, std::move(datasets)});
  return sites;
}

std::vector<std::unique_ptr<StudyLearning>> simulate(LearningPlan plan,
                                                     std::vector<SimulatedSite> sites,
                                                     const SimulationOptions& options) {
  const size_t count = plan.sites = sites.size();
  if (plan.terms.start != Start::scratch) plan.start = starting_model(plan);
  check_site_count(count, plan.terms.noised, plan.colluders);
  std::vector<std::unique_ptr<StudyLearning>> members(count);
  options.parallel(count, [&](size_t site) {
    members[site] = std::make_unique<StudyLearning>(plan, std::move(sites[site].data));
  });
  const StudyLearning& first = *members.front();
  const SampledSums sampled = first.sampled_sums();
  const size_t sample_size =
      std::min(count, privacy::cohort_size(sampled.rate, count, plan.colluders));
  const privacy::NoisePlan noise =
      plan.terms.noised
          ? privacy::plan_noise(plan.budget, first.planned_sums(), sample_size, plan.colluders)
          : privacy::NoisePlan{};

  std::vector<std::vector<int64_t>> vectors(count);
  for (size_t round = 0; !first.done(); ++round) {
    const bool is_sampled = round >= sampled.first && round < sampled.end;
    const std::vector<size_t> cohort =
        privacy::sample_cohort(plan.seed, round, count, is_sampled ? sample_size : count);
    const learn::SumShape shape = first.next_sum();
    const int64_t deviation =
        plan.terms.noised ? privacy::site_deviation(noise, shape.sensitivity, shape.budget_share)
                          : 0;
    options.parallel(cohort.size(), [&](size_t place) {
      vectors[place].assign(shape.length, 0);
      members[cohort[place]]->contribute(vectors[place]);
      if (plan.terms.noised)
        add_seeded_noise(vectors[place], deviation, mix(mix(plan.seed, round), place));
    });
    std::vector<int64_t>& total = vectors.front();
    if (options.forge) options.forge(total, shape, round);
    for (size_t place = 1; place < cohort.size(); ++place) {
      std::ranges::transform(total, vectors[place], total.begin(), std::plus());
    }
    const learn::Sum sum{
        total, static_cast<uint32_t>(cohort.size()),
        std::accumulate(cohort.begin(), cohort.end(), uint64_t{0},
                        [](uint64_t hash, size_t site) { return mix(hash, site); }),
        privacy::sum_deviation(deviation, cohort.size())};
    options.parallel(count, [&](size_t site) { members[site]->absorb(sum); });
    if (options.watch) options.watch(sum, round + 1, first.planned_sums());
  }
  return members;
}

}  // namespace varfed::federate
