#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "dataset/row_reader.hpp"
#include "features/schema.hpp"

// Features from a table's own columns. A feature's name says how to make it, so a model's schema
// is all that is needed to read another table in the same way:
//   GerpS                     the number in that column
//   Segway::is R5             1 where the cell holds that text, which is public or the user's
//   choice consequence::has intron_variant aa_ref::volume            a property of the amino acid
//   with that letter Exon::part, ::whole, ::share   of a cell such as 3/12
// Features made from several of a table's columns, which trees cannot work out for themselves.
// Each is called FIRST::HOW::SECOND::THIRD…:
//   aa_alt::blosum62::aa_ref, aa_alt::volume change::aa_ref
//   CDSpos::over::relCDSpos          the whole length, from a position and its share of it
//   verPhyloP::plus::mamPhyloP       conservation scores, whose noise a sum averages out
namespace varfed::dataset {

/// The `source` of groups that only a table can supply.
inline constexpr std::string_view table_source = "table column";

/// Coordinates, labels, sites, patients, splits and other tools' scores.
bool is_never_a_feature(std::string_view column);

/// The cells of one column, by input row.
class TableColumn {
 public:
  /// `categories` are texts, in lower case, that the user has named as features.
  TableColumn(std::string name, std::vector<std::string> categories)
      : name_(std::move(name)), categories_(std::move(categories)) {}

  const std::string& name() const { return name_; }
  /// Makes room for the row, which has no value until it is added.
  void reach(size_t row);
  void add(size_t row, const Records& records, size_t column);
  bool is_missing_at(size_t row) const;
  /// Whether its texts are mostly amino acids' letters.
  bool holds_residues() const;

  /// The features that these rows give; none if they are all alike or hold free text, which
  /// `notes` is then told. Throws if a few cells hold text among numbers.
  std::vector<features::Column> features(std::span<const uint32_t> rows,
                                         std::vector<std::string>& notes) const;
  /// One feature's value for each of `rows`.
  std::vector<float> values(std::string_view feature, std::span<const uint32_t> rows) const;

 private:
  void require_numbers() const;
  std::vector<features::Column> text_features(std::span<const uint32_t> rows,
                                              std::vector<std::string>& notes) const;

  std::string name_;
  std::vector<std::string> categories_;
  std::vector<float> numbers_;   ///< NaN for text and for no value
  std::vector<uint32_t> words_;  ///< a place in `spellings_`; 0 for no value
  std::vector<std::string> spellings_ = {""};
  std::map<std::string, uint32_t, std::less<>> word_of_;
  size_t number_cells_ = 0;
  size_t text_cells_ = 0;
  std::string first_text_;  ///< where it stands and what it is, for a message
};

struct Combination {
  std::string name;  ///< of its group
  std::vector<features::Column> features;
};

/// Those that columns of these names give.
std::vector<Combination> combinations_among(const std::vector<std::string>& columns);

/// The table's columns from which a feature, combined or not, is made.
std::vector<std::string_view> columns_behind(std::string_view feature);

/// `columns` are those behind the feature.
std::vector<float> combined_values(std::string_view feature,
                                   std::span<const TableColumn* const> columns,
                                   std::span<const uint32_t> rows);

}  // namespace varfed::dataset
