#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "io/table.hpp"
#include "pack/gene_tables.hpp"

namespace varfed::pack {
namespace {

using Neighbours = std::vector<std::vector<uint32_t>>;

/// With the usual damping of 0.85, scaled so that the mean is 1 in a network of any size.
std::vector<double> page_rank(const Neighbours& neighbours) {
  constexpr double damping = 0.85;
  constexpr int steps = 100;  // the error shrinks by `damping` in each
  std::vector<double> ranks(neighbours.size(), 1);
  for (int step = 0; step < steps; ++step) {
    std::vector<double> next(neighbours.size(), 1 - damping);
    for (size_t node = 0; node < neighbours.size(); ++node) {
      const double share = damping * ranks[node] / static_cast<double>(neighbours[node].size());
      for (const uint32_t other : neighbours[node]) next[other] += share;
    }
    ranks = std::move(next);
  }
  return ranks;
}

/// Edges on the shortest path to any of `targets`; NaN where there is none.
std::vector<float> distances_to(const Neighbours& neighbours, std::vector<uint32_t> targets) {
  std::vector<float> distances(neighbours.size(), NAN);
  for (const uint32_t target : targets) distances[target] = 0;
  std::vector<uint32_t> queue = std::move(targets);
  for (size_t head = 0; head < queue.size(); ++head) {
    const uint32_t node = queue[head];
    for (const uint32_t other : neighbours[node]) {
      if (!std::isnan(distances[other])) continue;
      distances[other] = distances[node] + 1;
      queue.push_back(other);
    }
  }
  return distances;
}

Neighbours read_edges(io::LineReader& lines, std::unordered_map<std::string, size_t>& nodes) {
  const io::Names firsts = {"symbol1", "gene1", "gene_a", "node1", "from", "source"};
  io::TableReader reader(lines, firsts);
  const size_t first = reader.require(firsts);
  const size_t second = reader.require({"symbol2", "gene2", "gene_b", "node2", "to", "target"});
  Neighbours neighbours;
  const auto node_of = [&](size_t column) {
    const size_t node =
        nodes.try_emplace(to_lower(reader.cell(column)), nodes.size()).first->second;
    neighbours.resize(nodes.size());
    return static_cast<uint32_t>(node);
  };
  while (reader.next()) {
    if (io::is_missing(reader.cell(first)) || io::is_missing(reader.cell(second))) continue;
    if (equal_ignoring_case(reader.cell(first), reader.cell(second))) continue;
    const uint32_t one = node_of(first);
    const uint32_t other = node_of(second);
    neighbours[one].push_back(other);
    neighbours[other].push_back(one);
  }
  for (std::vector<uint32_t>& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
  return neighbours;
}

}  // namespace

GeneTable read_gene_network(io::LineReader& lines, const GeneTables& tables) {
  GeneTable table{.name = lines.name(), .columns = {"degree", "page_rank"}};
  auto& nodes = table.row_of[GeneTable::by_symbol];
  const Neighbours neighbours = read_edges(lines, nodes);
  const std::vector<double> ranks = page_rank(neighbours);
  for (size_t node = 0; node < neighbours.size(); ++node) {
    table.rows.push_back(
        {static_cast<float>(neighbours[node].size()), static_cast<float>(ranks[node])});
  }
  for (const auto& [kind, least] :
       {std::pair("haplo", haploinsufficient_from), std::pair("triplo", triplosensitive_from)}) {
    const std::string column = text("p{}", kind);
    std::vector<uint32_t> targets;
    for (const auto& [symbol, node] : nodes) {
      if (tables.value(symbol, column) >= least) targets.push_back(static_cast<uint32_t>(node));
    }
    if (targets.empty()) continue;
    const std::vector<float> distances = distances_to(neighbours, std::move(targets));
    table.columns.insert(table.columns.end(), {text("{}_short", kind), text("degree_to_{}", kind)});
    for (size_t node = 0; node < neighbours.size(); ++node) {
      const auto edges = std::ranges::count_if(
          neighbours[node], [&](uint32_t other) { return distances[other] == 0; });
      table.rows[node].insert(table.rows[node].end(), {distances[node], static_cast<float>(edges)});
    }
  }
  return table;
}

}  // namespace varfed::pack
