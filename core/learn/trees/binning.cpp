#include "learn/trees/binning.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <numeric>

#include "base/error.hpp"

namespace varfed::learn::trees {
namespace {

constexpr uint32_t mantissa_bits = 23;
constexpr uint32_t coarse_cells = 512;
constexpr uint32_t sign_bit = 0x80000000;
constexpr size_t label_entries = 2;

/// An integer that sorts as the value does. Missing values alone fall in the first coarse cell.
uint32_t key_of(float value) {
  constexpr uint32_t infinity = 0x7f800000;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & ~sign_bit;
  const uint32_t finite = std::min(magnitude, infinity - 1);
  // Masks, not branches: signs and missing values follow no pattern. -0 gets the key of 0.
  const uint32_t negative = bits > sign_bit ? ~0U : 0;
  const uint32_t present = magnitude <= infinity ? ~0U : 0;
  return ((finite | sign_bit) ^ negative) & present;
}

float value_of(uint32_t key) {
  const auto value = std::bit_cast<float>((key & sign_bit) != 0 ? key ^ sign_bit : ~key);
  if (std::isfinite(value)) return value;
  return (key & sign_bit) != 0 ? FLT_MAX : -FLT_MAX;
}

/// How many new cells one column's are divided into, at most.
size_t cell_budget(size_t bins) { return std::max<size_t>(512, 8 * bins); }

/// A dishonest member can make a sum anything. It must not make us overflow.
int64_t sane(int64_t count) { return std::clamp<int64_t>(count, 0, int64_t{1} << 40); }

/// The first of each run of `counts`, when they are packed into runs of at most `capacity`.
std::vector<size_t> pack(const std::vector<int64_t>& counts, int64_t capacity) {
  std::vector<size_t> firsts;
  int64_t held = 0;
  for (size_t index = 0; index < counts.size(); ++index) {
    if (index == 0 || held + counts[index] > capacity) {
      firsts.push_back(index);
      held = 0;
    }
    held += counts[index];
  }
  return firsts;
}

/// The evenest packing into at most `runs`. A common value gets a run to itself.
std::vector<size_t> pack_evenly(const std::vector<int64_t>& counts, int64_t total, size_t runs) {
  int64_t least = 0;
  for (int64_t most = total; least < most;) {
    const int64_t middle = std::midpoint(least, most);
    if (pack(counts, middle).size() <= runs) {
      most = middle;
    } else {
      least = middle + 1;
    }
  }
  return pack(counts, least);
}

}  // namespace

/// One column's cells, which cover every key in order.
struct Binning::Grid {
  struct Cell {
    uint32_t first_key = 0;
    uint32_t free_bits = 0;  ///< it may be divided by this many low bits of a key
  };
  /// Where the keys of an earlier cell went.
  struct Division {
    uint16_t first_cell = 0;
    uint16_t mask = 0;
    uint32_t shift = 0;
  };

  std::vector<Cell> cells;
  std::array<std::vector<Division>, sums - 1> divisions;
  size_t offset = 0;  ///< of its counts in the sum

  template <size_t Divisions>
  uint32_t cell_of(uint32_t key) const {
    uint32_t cell = key >> mantissa_bits;
    for (size_t round = 0; round < Divisions; ++round) {
      const Division& division = divisions[round][cell];
      cell = division.first_cell + (key >> division.shift & division.mask);
    }
    return cell;
  }

  /// Half of the budget goes by count, and half equally, so that rare values are told apart too.
  /// Each run of empty cells becomes one.
  void divide(size_t round, std::span<const int64_t> counts, size_t budget) {
    int64_t total = 0;
    int64_t occupied = 0;
    for (const int64_t count : counts.subspan(1)) {
      total += sane(count);
      occupied += count > 0 ? 1 : 0;
    }
    std::vector<Cell> finer = {Cell{}};
    divisions[round].resize(cells.size());
    for (size_t index = 1; index < cells.size(); ++index) {
      const Cell& cell = cells[index];
      if (counts[index] <= 0) {
        if (index == 1 || counts[index - 1] > 0) finer.push_back({.first_key = cell.first_key});
        divisions[round][index].first_cell = static_cast<uint16_t>(finer.size() - 1);
        continue;
      }
      const auto half = static_cast<int64_t>(budget / 2);
      const auto parts =
          static_cast<uint32_t>(half * sane(counts[index]) / total + half / occupied);
      const uint32_t bits = std::min<uint32_t>(std::bit_width(parts / 2), cell.free_bits);
      const uint32_t shift = cell.free_bits - bits;
      divisions[round][index] = {static_cast<uint16_t>(finer.size()),
                                 static_cast<uint16_t>((1U << bits) - 1), shift};
      for (uint32_t part = 0; part < 1U << bits; ++part) {
        finer.push_back({cell.first_key + (part << shift), shift});
      }
    }
    cells = std::move(finer);
  }

  ColumnBins choose_bins(std::span<const int64_t> counts, size_t bins) const {
    std::vector<size_t> occupied;
    std::vector<int64_t> held;
    std::vector<int64_t> below = {0};
    for (size_t index = 1; index < cells.size(); ++index) {
      if (counts[index] <= 0) continue;
      occupied.push_back(index);
      held.push_back(sane(counts[index]));
      below.push_back(below.back() + held.back());
    }
    const int64_t total = below.back();
    const int64_t missing = sane(counts[0]);
    ColumnBins column{.share_missing = to_share(missing, missing + total)};
    if (occupied.size() + (missing > 0 ? 1 : 0) < 2) return column;
    for (const size_t first : pack_evenly(held, total, bins)) {
      float edge = any_value;
      if (first > 0) {  // halfway across the gap
        edge = static_cast<float>((double{value_of(cells[occupied[first - 1] + 1].first_key)} +
                                   value_of(cells[occupied[first]].first_key)) /
                                  2);
      }
      column.edges.push_back(edge);
      column.share_below.push_back(to_share(below[first], total));
    }
    return column;
  }
};

void check_row_count(const dataset::Dataset& data) {
  if (data.size() <= most_rows) return;
  throw Error("trees are grown on at most {} rows at one site, not {}", most_rows, data.size());
}

void add_steps(Ensemble& ensemble, const ColumnBins& bins, uint32_t column,
               std::span<const int32_t> values) {
  const auto add = [&](const auto& self, size_t first, size_t end) -> void {
    if (end - first == 1) return ensemble.add_leaf(values[first]);
    const size_t middle = std::midpoint(first, end);
    ensemble.add_split(
        bins.question(column, middle, false), [&] { self(self, first, middle); },
        [&] { self(self, middle, end); });
  };
  ensemble.begin_tree();
  add(add, 0, values.size());
}

std::vector<uint8_t> BinnedData::shares_missing() const {
  std::vector<uint8_t> shares(columns.size());
  std::ranges::transform(columns, shares.begin(), &ColumnBins::share_missing);
  return shares;
}

Binning::Binning(const dataset::Dataset& data, int32_t bins, ParallelFor parallel)
    : data_(data),
      bins_(static_cast<size_t>(bins)),
      parallel_(std::move(parallel)),
      grids_(data.schema.width()),
      length_(label_entries) {
  check_row_count(data);
  for (Grid& grid : grids_) {
    for (uint32_t cell = 0; cell < coarse_cells; ++cell) {
      grid.cells.push_back({cell << mantissa_bits, mantissa_bits});
    }
    grid.offset = length_;
    length_ += coarse_cells;
  }
}

Binning::~Binning() = default;

SumShape Binning::next_sum() const { return {.length = length_, .largest = largest_entry}; }

uint64_t Binning::planned_values() const {
  const uint64_t for_column = coarse_cells + (sums - 1) * (coarse_cells + 2 * cell_budget(bins_));
  return sums * label_entries + data_.schema.width() * for_column;
}

/// Calls visit(column, first_row, values, cells) for a few rows of one column at a time. One
/// column's calls are never on two threads.
template <size_t Divisions, class Visit>
void Binning::visit_cells(const Visit& visit) const {
  constexpr size_t strip = 32;
  constexpr size_t tile = 128;
  const dataset::MatrixView matrix = data_.matrix();
  parallel_((matrix.width + strip - 1) / strip, [&](size_t task) {
    std::array<float, tile> values{};
    std::array<uint32_t, tile> cells{};
    const size_t last_column = std::min(matrix.width, (task + 1) * strip);
    for (size_t first = 0; first < matrix.rows; first += tile) {
      const size_t count = std::min(tile, matrix.rows - first);
      for (size_t column = task * strip; column < last_column; ++column) {
        const Grid& grid = grids_[column];
        for (size_t row = 0; row < count; ++row) values[row] = matrix.row(first + row)[column];
        std::ranges::transform(values, cells.begin(), key_of);
        for (size_t row = 0; row < count; ++row) cells[row] = grid.cell_of<Divisions>(cells[row]);
        visit(column, first, values.data(), std::span(cells).first(count));
      }
    }
  });
}

void Binning::contribute(std::span<int64_t> vector) {
  for (const uint8_t label : data_.labels) ++vector[label];
  const auto count = [&](size_t column, size_t, const float*, std::span<const uint32_t> cells) {
    int64_t* counts = &vector[grids_[column].offset];
    for (const uint32_t cell : cells) ++counts[cell];
  };
  if (round_ == 0) visit_cells<0>(count);
  if (round_ == 1) visit_cells<1>(count);
  if (round_ == 2) visit_cells<2>(count);
}

void Binning::absorb(const Sum& sum) {
  if (round_ + 1 == sums) {
    finish(sum.values);
  } else {
    length_ = label_entries;
    for (Grid& grid : grids_) {
      grid.divide(round_, sum.values.subspan(grid.offset, grid.cells.size()), cell_budget(bins_));
      grid.offset = length_;
      length_ += grid.cells.size();
    }
  }
  ++round_;
}

void Binning::finish(std::span<const int64_t> counts) {
  result_.label_counts = {sane(counts[0]), sane(counts[1])};
  result_.rows = data_.size();
  result_.bins.resize(data_.values.size());

  // A site that missed the counting may have values in an empty cell, which one edge can cross.
  struct Landing {
    uint8_t bin = 0;
    float next_edge = std::numeric_limits<float>::quiet_NaN();
  };
  std::vector<Landing> landings(counts.size());
  for (const Grid& grid : grids_) {
    const std::vector<float>& edges =
        result_.columns
            .emplace_back(grid.choose_bins(counts.subspan(grid.offset, grid.cells.size()), bins_))
            .edges;
    for (size_t cell = 1; cell < grid.cells.size(); ++cell) {
      const auto next = std::ranges::upper_bound(edges, value_of(grid.cells[cell].first_key));
      landings[grid.offset + cell].bin = static_cast<uint8_t>(next - edges.begin());
      if (next != edges.end()) landings[grid.offset + cell].next_edge = *next;
    }
  }
  visit_cells<sums - 1>(
      [&](size_t column, size_t first_row, const float* values, std::span<const uint32_t> cells) {
        const Landing* landing_of = &landings[grids_[column].offset];
        uint8_t* bins = &result_.bins[column * result_.rows + first_row];
        for (const uint32_t cell : cells) {
          *bins++ = landing_of[cell].bin + (*values++ >= landing_of[cell].next_edge ? 1 : 0);
        }
      });
  grids_.clear();
}

}  // namespace varfed::learn::trees
