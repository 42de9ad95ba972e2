#include "protein/codebook.hpp"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

// Cells are split at the mean of their widest coordinate, the worst cell first. Lloyd's algorithm
// then moves each point among the centres near its own, since trying them all would take hours.
namespace varfed::protein {
namespace {

constexpr size_t neighbours_tried = 32;
constexpr int refinements = 6;

struct Moments {
  int64_t weight = 0;
  std::array<int64_t, Point::dimensions> sums{};

  void add(const Point& point) {
    weight += point.weight;
    for (size_t axis = 0; axis < Point::dimensions; ++axis) {
      sums[axis] += point.weight * point.coordinates[axis];
    }
  }
};

struct Cell {
  std::span<Point> points;
  size_t axis = 0;
  int64_t mean = 0;   ///< along that axis, rounded down
  double spread = 0;  ///< the weighted sum of squares along it

  bool operator<(const Cell& other) const {
    return std::tuple(spread, points.data()) < std::tuple(other.spread, other.points.data());
  }
};

Cell cell_of(std::span<Point> points) {
  Moments moments;
  std::array<int64_t, Point::dimensions> squares{};
  for (const Point& point : points) {
    moments.add(point);
    for (size_t axis = 0; axis < Point::dimensions; ++axis) {
      squares[axis] += point.weight * point.coordinates[axis] * point.coordinates[axis];
    }
  }
  Cell cell = {points};
  for (size_t axis = 0; axis < Point::dimensions; ++axis) {
    const auto sum = static_cast<double>(moments.sums[axis]);
    const double spread =
        static_cast<double>(squares[axis]) - sum * (sum / static_cast<double>(moments.weight));
    if (spread > cell.spread) cell = {points, axis, moments.sums[axis] / moments.weight, spread};
  }
  return cell;
}

/// Moves the points that pass to the front, and returns them.
template <class Test>
std::span<Point> take_front(std::span<Point>& rest, const Test& passes) {
  const std::span<Point> front =
      rest.first(rest.size() - std::ranges::partition(rest, passes).size());
  rest = rest.subspan(front.size());
  return front;
}

std::vector<Centre> split_into_cells(std::span<Point> points, size_t count) {
  std::priority_queue<Cell> cells;
  for (std::span<Point> rest = points; !rest.empty();) {
    const uint8_t kind = std::ranges::min(rest, {}, &Point::kind).kind;
    cells.push(
        cell_of(take_front(rest, [kind](const Point& point) { return point.kind == kind; })));
  }
  while (!cells.empty() && cells.size() < count && cells.top().spread > 0) {
    Cell cell = cells.top();
    cells.pop();
    cells.push(cell_of(take_front(cell.points, [&](const Point& point) {
      return point.coordinates[cell.axis] <= cell.mean;
    })));
    cells.push(cell_of(cell.points));
  }
  std::vector<std::span<Point>> in_order;
  for (; !cells.empty(); cells.pop()) in_order.push_back(cells.top().points);
  std::ranges::sort(in_order, {}, [](std::span<Point> cell) { return cell.data(); });
  std::vector<Centre> centres;
  for (const std::span<Point> cell : in_order) {
    for (Point& point : cell) point.code = static_cast<uint16_t>(centres.size());
    centres.push_back({.kind = cell.front().kind});
  }
  return centres;
}

void move_centres(std::span<const Point> points, std::vector<Centre>& centres) {
  std::vector<Moments> moments(centres.size());
  for (const Point& point : points) moments[point.code].add(point);
  for (size_t code = 0; code < centres.size(); ++code) {
    const auto& [weight, sums] = moments[code];
    for (size_t axis = 0; weight > 0 && axis < Point::dimensions; ++axis) {
      centres[code].coordinates[axis] = static_cast<uint8_t>((sums[axis] + weight / 2) / weight);
    }
  }
}

/// Orders by distance and then by code.
uint64_t closeness(const Point::Coordinates& from, const std::vector<Centre>& centres,
                   size_t code) {
  int32_t sum = 0;
  for (size_t axis = 0; axis < Point::dimensions; ++axis) {
    const auto difference = static_cast<int16_t>(from[axis] - centres[code].coordinates[axis]);
    sum += difference * difference;
  }
  return static_cast<uint64_t>(sum) << 16 | code;
}

std::vector<std::vector<uint16_t>> neighbours_of(const std::vector<Centre>& centres) {
  std::vector<std::vector<uint16_t>> neighbours;
  std::vector<uint64_t> ranked;
  for (const Centre& centre : centres) {
    ranked.clear();
    for (const Centre& other : std::ranges::equal_range(centres, centre.kind, {}, &Centre::kind)) {
      ranked.push_back(closeness(centre.coordinates, centres, &other - centres.data()));
    }
    const auto end = ranked.begin() + std::min<ptrdiff_t>(std::ssize(ranked), neighbours_tried);
    std::ranges::partial_sort(ranked, end);
    neighbours.emplace_back(ranked.begin(), end);
  }
  return neighbours;
}

}  // namespace

std::vector<Centre> fit_codebook(std::span<Point> points, size_t count) {
  std::vector<Centre> centres = split_into_cells(points, count);
  move_centres(points, centres);
  const std::vector<std::vector<uint16_t>> neighbours = neighbours_of(centres);
  for (int round = 0; round < refinements; ++round) {
    for (Point& point : points) {
      uint64_t best = UINT64_MAX;
      for (const uint16_t code : neighbours[point.code]) {
        best = std::min(best, closeness(point.coordinates, centres, code));
      }
      point.code = static_cast<uint16_t>(best);
    }
    move_centres(points, centres);
  }
  return centres;
}

}  // namespace varfed::protein
