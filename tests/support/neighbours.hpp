#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "base/error.hpp"
#include "learn/training.hpp"

namespace varfed::testing {

inline std::vector<int64_t> vector_of(learn::Summing& site) {
  std::vector<int64_t> vector(site.next_sum().length);
  site.contribute(vector);
  return vector;
}

struct Neighbours {
  std::vector<double> distances;  ///< between their vectors, as a share of each sum's sensitivity
  double budget_shares = 0;
};

/// Runs two sites that differ by one patient to their end. Both absorb `sum_of` the first's vector.
inline Neighbours run_neighbours(
    learn::Summing& one, learn::Summing& other,
    const std::function<learn::Sum(std::vector<int64_t>&, const learn::SumShape&)>& sum_of =
        [](auto& vector, auto& /*shape*/) { return learn::Sum{vector}; }) {
  Neighbours found;
  while (!one.done()) {
    const learn::SumShape shape = one.next_sum();
    std::vector<int64_t> vector = vector_of(one);
    const std::vector<int64_t> neighbour = vector_of(other);
    if (neighbour.size() != vector.size()) throw Error("one patient changed the length of a sum");
    double squares = 0;
    for (size_t at = 0; at < vector.size(); ++at)
      squares += std::pow(vector[at] - neighbour[at], 2);
    found.distances.push_back(std::sqrt(squares) / shape.sensitivity);
    found.budget_shares += shape.budget_share;
    const learn::Sum sum = sum_of(vector, shape);
    one.absorb(sum);
    other.absorb(sum);
  }
  return found;
}

}  // namespace varfed::testing
