#include "research/experiment/grid_points.hpp"

#include "base/error.hpp"

namespace varfed::research {

std::vector<Choices> combinations(Spec& grid) {
  constexpr size_t most_points = 10'000;
  std::vector<Choices> all(1);
  for (const std::string& key : grid.keys()) {
    const std::vector<std::string> values = grid.items(key);
    if (values.empty()) grid.refuse(key, "a list of at least one value");
    if (all.size() * values.size() > most_points) {
      throw Error("{}: a grid has at most {} points", grid.place(), most_points);
    }
    std::vector<Choices> longer;
    for (Choices choices : all) {
      for (const std::string& value : values) {
        choices[key] = value;
        longer.push_back(choices);
      }
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace varfed::research
