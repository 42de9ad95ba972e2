#include "score/result_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "pack/contigs.hpp"

namespace varfed::score {
namespace {

static_assert(columns.size() <= 64, "a bit says whether a column is filled");

constexpr int number_bits = 25;
constexpr uint64_t number_mask = (uint64_t{1} << number_bits) - 1;
static_assert(most_table_rows <= number_mask);
constexpr uint64_t no_key = ~uint64_t{0} >> number_bits;
constexpr uint64_t last_key = no_key - 1;
constexpr uint32_t no_rank = ~uint32_t{0};

constexpr size_t chrom = column_named("chrom");
constexpr size_t consequence = column_named("consequence");
constexpr size_t ratio = column_named("likelihood_ratio");

constexpr size_t group_of(size_t column) { return static_cast<size_t>(columns[column].shared); }
constexpr bool is_shared(size_t column) { return group_of(column) < ResultTable::groups; }

/// A column's cell in the text of its group.
std::string_view cell_of(std::string_view cells, size_t column) {
  for (size_t before = 0; before < column; ++before) {
    if (group_of(before) == group_of(column)) take_until(cells, '\t');
  }
  const std::string_view cell = take_until(cells, '\t');
  return cell == "." ? "" : cell;
}

/// An integer that rises as the value does, and is the value itself for a column of integers.
uint32_t rank_of(double value, size_t column) {
  if (columns[column].kind == Column::Kind::integer) {
    return static_cast<uint32_t>(std::clamp<double>(value, 0, no_rank - 1));
  }
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  return value < 0 ? ~bits : bits | 1U << 31;
}

uint32_t rank_of(std::string_view cell, size_t column) {
  const std::optional<double> value = parse_number(cell);
  return value && std::isfinite(*value) ? rank_of(*value, column) : no_rank;
}

bool is_within(uint32_t rank, const Condition& condition) {
  if (rank == no_rank) return !condition.least;
  return (!condition.least || rank >= rank_of(*condition.least, condition.column)) &&
         (!condition.most || rank <= rank_of(*condition.most, condition.column));
}

bool meets(std::string_view cell, const Condition& condition) {
  if (!is_within(rank_of(cell, condition.column), condition)) return false;
  const auto same = [](char a, char b) { return to_lower(a) == to_lower(b); };
  if (!condition.holds.empty() && std::ranges::search(cell, condition.holds, same).empty()) {
    return false;
  }
  do {
    if (std::ranges::count(condition.any_of, take_until(cell, '&')) > 0) return true;
  } while (!cell.empty());
  return condition.any_of.empty();
}

bool overlaps(std::string_view cells, const std::set<std::string>& genes) {
  for (const size_t column : {column_named("gene"), column_named("other_genes")}) {
    for (std::string_view rest = cell_of(cells, column); !rest.empty();) {
      if (genes.contains(to_lower(take_until(rest, '&')))) return true;
    }
  }
  return false;
}

/// What a text is sorted as. Contigs go 1 to 22, X, Y, MT, then the rest by name.
std::string sorted_as(std::string_view cell, size_t column) {
  if (column != chrom) return to_lower(cell);
  const std::string_view name = pack::canonical_contig(cell);
  if (parse_integer(name)) return text("0{:>20}", name);
  return text("{}{}", name == "X" || name == "Y" ? 1 : name == "MT" ? 2 : 3, name);
}

/// Where each text of a pool comes in the order of one of its columns.
std::vector<uint32_t> ranks_in(const TextPool& pool, size_t column) {
  std::vector<uint32_t> ranks(pool.size(), no_rank);
  std::vector<std::pair<std::string, uint32_t>> texts;
  for (uint32_t number = 0; number < pool.size(); ++number) {
    const std::string_view cell = cell_of(pool[number], column);
    if (cell.empty()) continue;
    if (column == consequence) {
      ranks[number] = annotate::term::count - std::countr_zero(annotate::parse_terms(cell));
    } else if (columns[column].is_numeric()) {
      ranks[number] = rank_of(cell, column);
    } else {
      texts.emplace_back(sorted_as(cell, column), number);
    }
  }
  std::ranges::sort(texts);
  for (uint32_t at = 0, rank = 0; at < texts.size(); ++at) {
    if (at > 0 && texts[at].first != texts[at - 1].first) ++rank;
    ranks[texts[at].second] = rank;
  }
  return ranks;
}

/// The ratio's exponent and first 11 bits, then the score in ten-thousandths.
uint64_t suspicion(uint32_t ratio_rank, float score) {
  if (ratio_rank == no_rank) ratio_rank = rank_of(1, ratio);
  return uint64_t{ratio_rank} >> 12 << 14 | static_cast<uint64_t>(score * 1e4F + 0.25F);
}

}  // namespace

bool is_sortable(const Column& column) {
  return column.is_numeric() || column.shared != Column::Shared::no;
}

bool falls_when_sorted(const Column& column) {
  return column.name == "consequence" ||
         (column.is_numeric() && column.name != "pos" && column.filter != Column::Filter::at_most);
}

uint32_t TextPool::number(const std::string& text) {
  if (last_ < texts_.size() && *texts_[last_] == text) return last_;
  const auto [entry, is_new] = numbers_.try_emplace(text, size());
  if (is_new) texts_.push_back(&entry->first);
  return last_ = entry->second;
}

namespace {

class RowPacker {
 public:
  void add(Row& row) {
    using enum Column::Shared;
    rows_.push_back({{share<by_place>(row), share_verdict(row), share<by_the_rest>(row)},
                     static_cast<uint32_t>(own_.view().size())});
    write<no>(row, own_);
  }

  Bytes bytes() const {
    ByteWriter out;
    out.put(filled_);
    out.put_array(rows_);
    out.put_string(own_.view());
    for (const TextPool& pool : pools_) {
      out.put(pool.size());
      for (uint32_t number = 0; number < pool.size(); ++number) out.put_string(pool[number]);
    }
    return out.take();
  }

 private:
  static constexpr int kind_bits = 8;

  template <Column::Shared Group>
  void write(Row& row, QuickText& out) {
    for_each_column([&](auto column) {
      if constexpr (columns[decltype(column)::value].shared == Group) {
        const std::string_view cell = columns[column].text(row);
        if (!cell.empty()) {
          filled_ |= uint64_t{cell.size() > 1 || cell[0] != '.'} << column;
          out += cell;
        }
        out += '\t';
      }
    });
  }

  template <Column::Shared Group>
  uint32_t share(Row& row) {
    shared_.clear();
    write<Group>(row, shared_);
    return pools_[static_cast<size_t>(Group)].number(key_.assign(shared_.view()));
  }

  uint32_t share_verdict(Row& row) {
    const std::optional<ResultKind> kind = ResultKind::of(row.result);
    if (!kind) return share<Column::Shared::by_verdict>(row);
    auto& known = kinds_[kind->hash(kind_bits)];
    if (known.first != *kind) known = {*kind, share<Column::Shared::by_verdict>(row)};
    return known.second;
  }

  std::vector<ResultTable::PackedRow> rows_;
  std::array<TextPool, ResultTable::groups> pools_;
  std::array<std::pair<ResultKind, uint32_t>, size_t{1} << kind_bits> kinds_{};
  QuickText own_, shared_;
  std::string key_;
  uint64_t filled_ = 0;
};

}  // namespace

Bytes pack_rows(const ScoredChunk& chunk) {
  RowPacker packer;
  for (size_t index = 0; index < chunk.results.size(); ++index) {
    Row row(chunk, index);
    packer.add(row);
  }
  return packer.bytes();
}

void ResultTable::append(ByteView packed) {
  ByteReader in(packed, "a batch of results");
  filled_ |= in.get<uint64_t>();
  Batch batch{.rows = in.get_array<PackedRow>(), .text = in.get_string()};
  for (size_t group = 0; group < groups; ++group) {
    std::vector<uint32_t> numbers(in.get_count());
    for (uint32_t& number : numbers) number = pools_[group].number(in.get_string());
    for (PackedRow& row : batch.rows) row.shared[group] = numbers.at(row.shared[group]);
  }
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

Cells ResultTable::row(size_t number) const {
  const auto [batch, offset] = origin(number);
  const PackedRow& packed = batches_[batch].rows[offset];
  std::array<std::string_view, groups + 1> rest;
  for (size_t group = 0; group < groups; ++group) rest[group] = pools_[group][packed.shared[group]];
  rest.back() = std::string_view(batches_[batch].text).substr(packed.own);
  Cells cells;
  for (size_t column = 0; column < cells.size(); ++column) {
    cells[column] = take_until(rest[group_of(column)], '\t');
  }
  return cells;
}

std::vector<std::string_view> ResultTable::words_of(size_t column) const {
  std::set<std::string_view> words;
  const TextPool& pool = pools_.at(group_of(column));
  for (uint32_t number = 0; number < pool.size(); ++number) {
    for (std::string_view rest = cell_of(pool[number], column); !rest.empty();) {
      words.insert(take_until(rest, '&'));
    }
  }
  return {words.begin(), words.end()};
}

/// A query, worked out once for each shared text and then applied to batch after batch.
class ResultTable::Selection {
 public:
  Selection(const ResultTable& table, const TableQuery& query) : query_(query) {
    std::set<std::string> genes;
    for (const std::string& gene : query.genes) genes.insert(to_lower(gene));
    for (size_t group = 0; group < groups; ++group) {
      for (uint32_t number = 0; number < table.pools_[group].size(); ++number) {
        hidden_by_[group].push_back(judge(table.pools_[group][number], group, genes));
      }
    }
    if (is_shared(query.order)) ranks_ = ranks_in(table.pools_[group_of(query.order)], query.order);
    if (query.order == ratio) severities_ = ranks_in(table.pools_[group_of(ratio)], consequence);
  }

  /// `first` is the number of the batch's first row.
  void add(Batch& batch, uint64_t first, std::vector<uint64_t>& view, TableView& found) const {
    Bytes hidden_by(batch.rows.size());
    for (const Condition& condition : query_.conditions) {
      if (!is_shared(condition.column)) judge_own(batch, condition, hidden_by);
    }
    const size_t order = query_.order;
    const size_t own = order == ratio ? score : order == chrom ? pos : order;
    const uint32_t* own_ranks = is_shared(own) ? nullptr : ranks_of(batch, own).data();
    const bool falls = falls_when_sorted(columns[order]) != query_.reversed;
    for (size_t at = 0; at < batch.rows.size(); ++at) {
      const PackedRow& row = batch.rows[at];
      uint8_t hidden = hidden_by[at];
      for (size_t group = 0; group < groups; ++group)
        hidden |= hidden_by_[group][row.shared[group]];
      found.uncarried += hidden == uncarried ? 1 : 0;
      if (hidden != 0) continue;
      const uint64_t key = key_of(row, own_ranks != nullptr ? own_ranks[at] : no_rank);
      view.push_back((falls && key != no_key ? last_key - key : key) << number_bits | (first + at));
    }
  }

 private:
  static constexpr uint8_t filtered = 1;
  static constexpr uint8_t uncarried = 2;
  static constexpr size_t score = column_named("score");
  static constexpr size_t pos = column_named("pos");
  static_assert(!is_shared(score) && !is_shared(pos) && group_of(ratio) == group_of(consequence));

  uint8_t judge(std::string_view cells, size_t group, const std::set<std::string>& genes) const {
    for (const Condition& condition : query_.conditions) {
      if (group_of(condition.column) != group) continue;
      if (!meets(cell_of(cells, condition.column), condition)) return filtered;
    }
    if (group == group_of(chrom) && !genes.empty() && !overlaps(cells, genes)) return filtered;
    constexpr size_t carried = column_named("carried");
    const bool asked = query_.hide_uncarried && group == group_of(carried);
    return asked && cell_of(cells, carried) == "no" ? uncarried : 0;
  }

  static std::string_view own_cell(const Batch& batch, size_t at, size_t column) {
    return cell_of(std::string_view(batch.text).substr(batch.rows[at].own), column);
  }

  static const std::vector<uint32_t>& ranks_of(Batch& batch, size_t column) {
    std::vector<uint32_t>& ranks = batch.ranks[column];
    ranks.reserve(batch.rows.size());
    while (ranks.size() < batch.rows.size()) {
      ranks.push_back(rank_of(own_cell(batch, ranks.size(), column), column));
    }
    return ranks;
  }

  static void judge_own(Batch& batch, const Condition& condition, Bytes& hidden_by) {
    const size_t column = condition.column;
    const uint32_t* ranks = columns[column].is_numeric() ? ranks_of(batch, column).data() : nullptr;
    for (size_t at = 0; at < batch.rows.size(); ++at) {
      const bool passes = ranks != nullptr ? is_within(ranks[at], condition)
                                           : meets(own_cell(batch, at, column), condition);
      if (!passes) hidden_by[at] = filtered;
    }
  }

  uint64_t key_of(const PackedRow& row, uint32_t own_rank) const {
    const size_t order = query_.order;
    const uint32_t rank = is_shared(order) ? ranks_[row.shared[group_of(order)]] : own_rank;
    if (order == ratio) {
      if (own_rank != no_rank) return suspicion(rank, std::bit_cast<float>(own_rank ^ 1U << 31));
      // A change to a protein that has no score must not sink below those that are known harmless.
      constexpr uint32_t alters_protein =
          annotate::term::count -
          std::countr_zero<annotate::Terms>(annotate::term::protein_altering);
      const uint32_t severity = severities_[row.shared[group_of(consequence)]];
      return severity != no_rank && severity >= alters_protein ? suspicion(no_rank, 1) : no_key;
    }
    if (rank == no_rank) return no_key;
    if (order != chrom) return rank;
    return std::min((uint64_t{rank} << 28) + std::min(own_rank, (1U << 28) - 1), last_key);
  }

  const TableQuery& query_;
  std::array<Bytes, groups> hidden_by_;  ///< by group and shared text
  std::vector<uint32_t> ranks_;          ///< of the shared texts, if the order is a shared column's
  std::vector<uint32_t> severities_;
};

TableView ResultTable::select(const TableQuery& query) {
  const Selection selection(*this, query);
  // Freed first, so that a growing table never holds two views.
  if (view_.capacity() < size()) view_ = std::vector<uint64_t>();
  view_.clear();
  view_.reserve(size());
  sorted_ = 0;
  TableView found;
  for (size_t batch = 0; batch < batches_.size(); ++batch) {
    selection.add(batches_[batch], starts_[batch], view_, found);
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

std::vector<Bytes> ResultTable::view_masks() const {
  std::vector<Bytes> masks;
  masks.reserve(batches_.size());
  for (const Batch& batch : batches_) masks.emplace_back(batch.rows.size());
  for (const uint64_t entry : view_) {
    const auto [batch, offset] = origin(entry & number_mask);
    masks[batch][offset] = 1;
  }
  return masks;
}

}  // namespace varfed::score
