#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "annotate/consequence.hpp"
#include "base/bytes.hpp"
#include "io/vcf_record.hpp"
#include "model/verdict.hpp"

// How the result table stores rows. What many rows share is a label, kept once and known by its
// number, so that a row takes 32 bytes and a few of text, and a filter tests each label once.
namespace varfed::score {

/// One allele's result as the page shows it.
struct TableRow {
  std::string_view chrom;
  int64_t pos = 0;
  std::string_view ref;
  std::string_view alt;
  std::string_view gene;    ///< for a large deletion, all of them, joined by "&"
  std::string_view change;  ///< in HGVS
  annotate::Terms terms = 0;
  float score = 0;  ///< NaN where there is none
  model::Verdict verdict;
  std::string_view note;
  std::string_view genotype;
  io::Carried carried = io::Carried::unknown;
  std::string_view depth;
  std::string_view filter;
  float frequency = 0;  ///< NaN where it is not known
};

/// Distinct strings, numbered in the order in which they came.
class Labels {
 public:
  uint32_t number(const std::string& label);
  std::string_view operator[](uint32_t number) const { return *labels_[number]; }
  uint32_t size() const { return static_cast<uint32_t>(labels_.size()); }

 private:
  std::unordered_map<std::string, uint32_t> numbers_;
  std::vector<const std::string*> labels_;
  uint32_t last_ = 0;
};

struct PackedRow {
  uint32_t pos;
  uint32_t text;     ///< where its line starts in its batch's text: REF, ALT, depth and change
  uint32_t place;    ///< a label: contig and gene
  uint32_t outcome;  ///< a label: terms, verdict and note
  uint32_t call;     ///< a label: whether it is carried, genotype and filter
  float score;
  float likelihood_ratio;
  float frequency;
};

struct RowLabels {
  Labels places, outcomes, calls;
};

/// These fill the fields of `row` that a label or a line of text holds.
void unpack_place(std::string_view label, TableRow& row);
void unpack_outcome(std::string_view label, TableRow& row);
void unpack_call(std::string_view label, TableRow& row);
void unpack_text(std::string_view text, TableRow& row);

/// The rows of one chunk of the input.
struct RowBatch {
  std::vector<PackedRow> rows;
  std::string text;
};

/// Packs rows in a scoring worker, for the table in another.
class RowPacker {
 public:
  void add(const TableRow& row);
  /// The rows added since the last call. Never stored, so it has no version.
  Bytes take();

 private:
  RowBatch batch_;
  RowLabels labels_;
  std::string label_;
};

/// Reads what RowPacker::take gave, and renumbers its labels as those of `labels`.
RowBatch read_batch(ByteView packed, RowLabels& labels);

}  // namespace varfed::score
