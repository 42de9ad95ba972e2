#pragma once

#include <optional>

#include "score/result_table_batch.hpp"

namespace varfed::score {

/// Which rows to show, and in what order. As it is made, it shows all, the most suspicious first.
struct TableQuery {
  enum class Order : uint8_t { suspicion, place, gene, consequence, score, frequency, genotype };
  enum class Genotypes : uint8_t { all, carried, heterozygous, homozygous };

  /// Symbols in any case, with spaces, commas, semicolons or line ends between them.
  std::string genes;
  annotate::Terms terms = 0;  ///< a row needs one of these, unless there are none
  annotate::Impact least_impact = annotate::Impact::modifier;
  bool unscored_only = false;
  std::optional<model::Call> call;
  std::optional<float> least_score;
  std::optional<float> most_frequency;  ///< an allele of unknown frequency passes
  /// `carried` keeps alleles that have no call. `homozygous` includes haploid calls.
  Genotypes genotypes = Genotypes::all;
  bool passed_filter = false;  ///< PASS, or no filter applied

  Order order = Order::suspicion;
  /// Suspicion, severity and score fall and the others rise, unless this is set. Either way, rows
  /// without a value come last, and equal rows stay in the input's order.
  bool reversed = false;
};

/// What a query found.
struct TableView {
  size_t rows = 0;
  annotate::Terms terms = 0;               ///< those that any row has
  std::vector<std::string> genes_missing;  ///< asked for, but in no row
  bool has_frequencies = false;            ///< whether any row has one
};

inline constexpr size_t most_table_rows = 30'000'000;

/// Every result of a genome, in about 50 bytes each. Rows are numbered in the input's order.
class ResultTable {
 public:
  struct Origin {
    size_t batch = 0;
    size_t offset = 0;  ///< the row's place in that batch
  };

  /// Takes what RowPacker::take gave, in the input's order. The view stays as it is.
  void append(ByteView packed);
  size_t size() const { return starts_.back(); }
  /// Its views last as long as the table.
  TableRow row(size_t number) const;
  Origin origin(size_t number) const;

  /// Replaces the view.
  TableView select(const TableQuery& query);
  /// The numbers of the view's rows from place `first`; fewer than `count` at its end.
  std::vector<uint32_t> view(size_t first, size_t count);
  /// For each batch, a byte for each row: 1 if it is among the view's first `count`.
  std::vector<Bytes> view_masks(size_t count);

 private:
  void sort_view_to(size_t end);

  std::vector<RowBatch> batches_;
  std::vector<size_t> starts_{0};  ///< each batch's first row, then the count of all
  RowLabels labels_;
  /// A sort key above a row's number. Only the first `sorted_` are in order: few users scroll far.
  std::vector<uint64_t> view_;
  size_t sorted_ = 0;
};

}  // namespace varfed::score
