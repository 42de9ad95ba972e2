#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace varfed::protein {

/// A residue as the fitter sees it. Distances between points are Euclidean.
struct Point {
  static constexpr size_t dimensions = 32;
  using Coordinates = std::array<uint8_t, dimensions>;

  Coordinates coordinates{};
  uint8_t kind = 0;    ///< points of different kinds never share a code
  uint8_t weight = 1;  ///< how much an error in it matters
  uint16_t code = 0;   ///< its place among the centres, once it has one
  uint32_t number = 0;
};

struct Centre {
  Point::Coordinates coordinates{};
  uint8_t kind = 0;
};

/// Vector quantisation: gives each point the code of one of at most `count` centres, and reorders
/// the points. It is integer arithmetic, so the same points give the same codes anywhere.
std::vector<Centre> fit_codebook(std::span<Point> points, size_t count);

}  // namespace varfed::protein
