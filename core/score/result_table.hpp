#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/bytes.hpp"
#include "base/quick_text.hpp"
#include "score/columns.hpp"

namespace varfed::score {

/// What a cell must meet. Each part that is given must hold.
struct Condition {
  size_t column = 0;
  std::vector<std::string> any_of;  ///< one of its words is among these; "" stands for no value
  std::optional<float> least;
  std::optional<float> most;  ///< an unknown value passes
  std::string holds;          ///< in any case
};

/// Which rows to show, and in what order. As it is made, it shows all, the most suspicious first.
struct TableQuery {
  std::vector<std::string> genes;  ///< a row must overlap one of these, unless there are none
  std::vector<Condition> conditions;
  bool hide_uncarried = false;

  size_t order = column_named("likelihood_ratio");
  /// Either way, rows without a value come last, and equal rows keep the input's order.
  bool reversed = false;
};

bool is_sortable(const Column& column);
/// Severity and numbers fall, unless they are places or the low ones matter, as with a frequency.
bool falls_when_sorted(const Column& column);

/// What a query found.
struct TableView {
  size_t rows = 0;
  size_t uncarried = 0;  ///< rows that only `hide_uncarried` hides
};

inline constexpr size_t most_table_rows = 30'000'000;

/// Distinct texts, numbered in the order in which they came.
class TextPool {
 public:
  uint32_t number(const std::string& text);
  std::string_view operator[](uint32_t number) const { return *texts_[number]; }
  uint32_t size() const { return static_cast<uint32_t>(texts_.size()); }

 private:
  std::unordered_map<std::string, uint32_t> numbers_;
  std::vector<const std::string*> texts_;
  uint32_t last_ = 0;
};

/// A chunk's rows as bytes, made in a scoring worker for the table in another. Never stored, so
/// they have no version.
Bytes pack_rows(const ScoredChunk& chunk);

/// Every column of every result of a genome, in under 100 bytes a row. Rows are numbered in the
/// input's order.
class ResultTable {
 public:
  static constexpr size_t groups = static_cast<size_t>(Column::Shared::no);
  /// The cells of each group of shared columns are one text in a pool, with a tab after each. So
  /// are the row's own, in its batch's text.
  struct PackedRow {
    std::array<uint32_t, groups> shared;
    uint32_t own;
  };
  struct Origin {
    size_t batch = 0;
    size_t offset = 0;  ///< the row's place in that batch
  };

  /// Takes what `pack_rows` gave, in the input's order. The view stays as it is.
  void append(ByteView packed);
  size_t size() const { return starts_.back(); }
  /// Its views last until the next `append`.
  Cells row(size_t number) const;
  Origin origin(size_t number) const;
  /// Whether any row has a value in a column.
  bool is_filled(size_t column) const { return (filled_ >> column & 1) != 0; }
  /// The distinct words of a shared column, sorted.
  std::vector<std::string_view> words_of(size_t column) const;

  /// Replaces the view.
  TableView select(const TableQuery& query);
  /// The numbers of the view's rows from place `first`; fewer than `count` at its end.
  std::vector<uint32_t> view(size_t first, size_t count);
  /// For each batch, a byte for each row: 1 if it is in the view.
  std::vector<Bytes> view_masks() const;

 private:
  struct Batch {
    std::vector<PackedRow> rows;
    std::string text;
    /// By column: the values of one of the rows' own, read when it is first filtered or sorted by.
    std::unordered_map<size_t, std::vector<uint32_t>> ranks;
  };
  class Selection;

  void sort_view_to(size_t end);

  std::vector<Batch> batches_;
  std::vector<size_t> starts_{0};  ///< each batch's first row, then the count of all
  std::array<TextPool, groups> pools_;
  uint64_t filled_ = 0;
  /// A sort key above a row's number. Only the first `sorted_` are in order: few users scroll far.
  std::vector<uint64_t> view_;
  size_t sorted_ = 0;
};

}  // namespace varfed::score
