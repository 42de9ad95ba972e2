#include "score/result_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "pack/contigs.hpp"

namespace varfed::score {
namespace {

using Order = TableQuery::Order;

constexpr int number_bits = 25;
constexpr uint64_t number_mask = (uint64_t{1} << number_bits) - 1;
static_assert(most_table_rows <= number_mask);
constexpr uint64_t no_value = ~uint64_t{0} >> number_bits;
constexpr uint64_t last_key = no_value - 1;

/// What a query makes of one label.
struct Judgement {
  bool shown = true;
  uint64_t key = no_value;
};

std::vector<std::string_view> words(std::string_view list) {
  std::vector<std::string_view> found;
  while (!list.empty()) {
    const size_t end = std::min(list.find_first_of(" \t\r\n,;&\""), list.size());
    if (end > 0) found.push_back(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return found;
}

/// Gives each judgement the rank of its name among the distinct ones. An empty name has none.
void rank(const std::vector<std::string>& names, std::vector<Judgement>& judgements) {
  std::vector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  for (size_t label = 0; label < names.size(); ++label) {
    if (names[label].empty()) continue;
    judgements[label].key = std::ranges::lower_bound(sorted, names[label]) - sorted.begin();
  }
}

/// Sorts as 1 to 22, X, Y, MT, then the rest by name.
std::string contig_order(std::string_view chrom) {
  const std::string_view name = pack::canonical_contig(chrom);
  if (parse_integer(name)) return text("0{:>20}", name);
  return text("{}{}", name == "X" || name == "Y" ? 1 : name == "MT" ? 2 : 3, name);
}

std::vector<Judgement> judge_places(const Labels& labels, const TableQuery& query,
                                    TableView& view) {
  std::map<std::string, bool> seen;
  for (const std::string_view gene : words(query.genes)) seen[to_lower(gene)] = false;
  std::vector<Judgement> judgements(labels.size(), {.shown = seen.empty()});
  std::vector<std::string> names;
  TableRow row;
  for (uint32_t label = 0; label < labels.size(); ++label) {
    unpack_place(labels[label], row);
    if (query.order == Order::place) names.push_back(contig_order(row.chrom));
    if (query.order == Order::gene) names.push_back(to_lower(row.gene));
    if (seen.empty()) continue;
    for (const std::string_view gene : words(row.gene)) {
      const auto wanted = seen.find(to_lower(gene));
      if (wanted != seen.end()) judgements[label].shown = wanted->second = true;
    }
  }
  for (const std::string_view gene : words(query.genes)) {
    if (!std::exchange(seen[to_lower(gene)], true)) view.genes_missing.emplace_back(gene);
  }
  rank(names, judgements);
  return judgements;
}

std::vector<Judgement> judge_outcomes(const Labels& labels, const TableQuery& query,
                                      TableView& view) {
  std::vector<Judgement> judgements(labels.size());
  TableRow row;
  for (uint32_t label = 0; label < labels.size(); ++label) {
    unpack_outcome(labels[label], row);
    view.terms |= row.terms;
    judgements[label].shown = (query.terms == 0 || (row.terms & query.terms) != 0) &&
                              annotate::impact_of(row.terms) >= query.least_impact &&
                              (!query.call || row.verdict.call == *query.call);
    if (row.terms != 0) judgements[label].key = std::countr_zero(row.terms);
  }
  return judgements;
}

bool has_genotype(const TableRow& row, TableQuery::Genotypes wanted) {
  using enum TableQuery::Genotypes;
  if (wanted == all) return true;
  if (wanted == carried) return row.carried != io::Carried::no;
  if (row.carried != io::Carried::yes) return false;
  std::string alleles(row.genotype);
  std::ranges::replace(alleles, '|', '/');
  std::vector<std::string_view> called = split(alleles, '/');
  std::erase(called, "");
  const bool all_same = std::ranges::adjacent_find(called, std::not_equal_to{}) == called.end();
  return all_same == (wanted == homozygous);
}

std::vector<Judgement> judge_calls(const Labels& labels, const TableQuery& query) {
  std::vector<Judgement> judgements(labels.size());
  std::vector<std::string> names;
  TableRow row;
  for (uint32_t label = 0; label < labels.size(); ++label) {
    unpack_call(labels[label], row);
    const bool passed = row.filter.empty() || row.filter == "." || row.filter == "PASS";
    judgements[label].shown =
        has_genotype(row, query.genotypes) && (passed || !query.passed_filter);
    names.emplace_back(row.genotype);
  }
  rank(names, judgements);
  return judgements;
}

bool numbers_pass(const PackedRow& row, const TableQuery& query) {
  const bool scored = !std::isnan(row.score);
  if (scored ? query.unscored_only : query.call.has_value()) return false;
  if (query.least_score && !(scored && row.score >= *query.least_score)) return false;
  return !(query.most_frequency && row.frequency > *query.most_frequency);
}

/// The bits of floats that are not negative rise as their values do.
uint64_t bits(float value) { return std::bit_cast<uint32_t>(std::abs(value)); }

/// The ratio's exponent and first 11 bits, then the score in millionths.
uint64_t suspicion_key(float ratio, float score) {
  return last_key - ((bits(ratio) >> 12 << 20) | static_cast<uint64_t>(score * 1e6F));
}

uint64_t sort_key(const PackedRow& row, Order order, uint64_t place, uint64_t outcome,
                  uint64_t call) {
  switch (order) {
    case Order::suspicion:
      if (!std::isnan(row.score)) return suspicion_key(row.likelihood_ratio, row.score);
      // A change to a protein that has no score must not sink below those that are known harmless.
      return outcome <= std::countr_zero<annotate::Terms>(annotate::term::protein_altering)
                 ? suspicion_key(1, 1)
                 : no_value;
    case Order::place:
      return std::min((place << 28) + std::min(row.pos, (1U << 28) - 1), last_key);
    case Order::gene:
      return place;
    case Order::consequence:
      return outcome;
    case Order::score:
      return std::isnan(row.score) ? no_value : last_key - bits(row.score);
    case Order::frequency:
      return std::isnan(row.frequency) ? no_value : bits(row.frequency);
    case Order::genotype:
      return call;
  }
  return no_value;
}

}  // namespace

void ResultTable::append(ByteView packed) {
  RowBatch batch = read_batch(packed, labels_);
  if (size() + batch.rows.size() > most_table_rows) {
    throw Error("the page holds at most {} million variants: score this file with the command",
                most_table_rows / 1'000'000);
  }
  starts_.push_back(size() + batch.rows.size());
  batches_.push_back(std::move(batch));
}

ResultTable::Origin ResultTable::origin(size_t number) const {
  if (number >= size()) throw Error("there is no row {} in a table of {}", number, size());
  const size_t batch = std::ranges::upper_bound(starts_, number) - starts_.begin() - 1;
  return {batch, number - starts_[batch]};
}

TableRow ResultTable::row(size_t number) const {
  const auto [batch, offset] = origin(number);
  const PackedRow& packed = batches_[batch].rows[offset];
  TableRow found{.pos = packed.pos, .score = packed.score, .frequency = packed.frequency};
  unpack_place(labels_.places[packed.place], found);
  unpack_outcome(labels_.outcomes[packed.outcome], found);
  unpack_call(labels_.calls[packed.call], found);
  unpack_text(std::string_view(batches_[batch].text).substr(packed.text), found);
  found.verdict.likelihood_ratio = packed.likelihood_ratio;
  return found;
}

TableView ResultTable::select(const TableQuery& query) {
  TableView found;
  const auto places = judge_places(labels_.places, query, found);
  const auto outcomes = judge_outcomes(labels_.outcomes, query, found);
  const auto calls = judge_calls(labels_.calls, query);

  // Freed first, so that a growing table never holds two views.
  if (view_.capacity() < size()) view_ = std::vector<uint64_t>();
  view_.clear();
  view_.reserve(size());
  sorted_ = 0;
  for (size_t batch = 0; batch < batches_.size(); ++batch) {
    for (uint64_t next = starts_[batch]; const PackedRow& row : batches_[batch].rows) {
      const uint64_t number = next++;
      found.has_frequencies |= !std::isnan(row.frequency);
      const Judgement& place = places[row.place];
      const Judgement& outcome = outcomes[row.outcome];
      const Judgement& call = calls[row.call];
      if (!place.shown || !outcome.shown || !call.shown || !numbers_pass(row, query)) continue;
      uint64_t key = sort_key(row, query.order, place.key, outcome.key, call.key);
      if (query.reversed && key != no_value) key = last_key - key;
      view_.push_back(key << number_bits | number);
    }
  }
  found.rows = view_.size();
  return found;
}

void ResultTable::sort_view_to(size_t end) {
  if (end <= sorted_) return;
  const size_t wanted = std::min(std::max({end, 8 * sorted_, size_t{2048}}), view_.size());
  const std::span rest = std::span(view_).subspan(sorted_);
  const auto middle = rest.begin() + static_cast<ptrdiff_t>(wanted - sorted_);
  std::nth_element(rest.begin(), middle, rest.end());
  std::sort(rest.begin(), middle);
  sorted_ = wanted;
}

std::vector<uint32_t> ResultTable::view(size_t first, size_t count) {
  first = std::min(first, view_.size());
  const size_t end = first + std::min(count, view_.size() - first);
  sort_view_to(end);
  std::vector<uint32_t> numbers;
  for (size_t at = first; at < end; ++at) numbers.push_back(view_[at] & number_mask);
  return numbers;
}

std::vector<Bytes> ResultTable::view_masks(size_t count) {
  if (count < view_.size()) sort_view_to(count);
  std::vector<Bytes> masks;
  masks.reserve(batches_.size());
  for (const RowBatch& batch : batches_) masks.emplace_back(batch.rows.size());
  for (const uint64_t entry : std::span(view_).first(std::min(count, view_.size()))) {
    const auto [batch, offset] = origin(entry & number_mask);
    masks[batch][offset] = 1;
  }
  return masks;
}

}  // namespace varfed::score
