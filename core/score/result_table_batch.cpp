#include "score/result_table_batch.hpp"

#include <limits>

#include "base/strings.hpp"

namespace varfed::score {
namespace {

/// The start of an outcome's label. It has no padding, so that equal outcomes are equal bytes.
struct Outcome {
  annotate::Terms terms;
  model::Call call;
  model::Evidence evidence;
  model::Caveat caveat;
  bool high_confidence;
  bool loss_of_function;
  std::array<uint8_t, 3> unused;
};
static_assert(sizeof(Outcome) == 16);

/// No position of a real contig is as high, so such a row keeps its position in its text.
constexpr uint32_t position_in_text = std::numeric_limits<uint32_t>::max();

void write_labels(const Labels& labels, ByteWriter& out) {
  out.put(labels.size());
  for (uint32_t number = 0; number < labels.size(); ++number) out.put_string(labels[number]);
}

void renumber(ByteReader& in, Labels& labels, std::vector<PackedRow>& rows,
              uint32_t PackedRow::* field) {
  std::vector<uint32_t> numbers(in.get_count());
  for (uint32_t& number : numbers) number = labels.number(in.get_string());
  for (PackedRow& row : rows) {
    if (row.*field >= numbers.size()) in.fail("a row has an unknown label");
    row.*field = numbers[row.*field];
  }
}

}  // namespace

uint32_t Labels::number(const std::string& label) {
  if (last_ < labels_.size() && *labels_[last_] == label) return last_;
  const auto [entry, is_new] = numbers_.try_emplace(label, size());
  if (is_new) labels_.push_back(&entry->first);
  return last_ = entry->second;
}

void RowPacker::add(const TableRow& row) {
  const bool fits = row.pos >= 0 && row.pos < position_in_text;
  PackedRow packed{.pos = fits ? static_cast<uint32_t>(row.pos) : position_in_text,
                   .text = static_cast<uint32_t>(batch_.text.size()),
                   .score = row.score,
                   .likelihood_ratio = row.verdict.likelihood_ratio,
                   .frequency = row.frequency};

  label_.assign(row.chrom).append(1, '\t').append(row.gene);
  packed.place = labels_.places.number(label_);

  const model::Verdict& verdict = row.verdict;
  const Outcome outcome{row.terms,
                        verdict.call,
                        verdict.evidence,
                        verdict.caveat,
                        verdict.high_confidence,
                        verdict.loss_of_function};
  label_.assign(reinterpret_cast<const char*>(&outcome), sizeof outcome).append(row.note);
  packed.outcome = labels_.outcomes.number(label_);

  label_.assign(1, static_cast<char>(row.carried));
  label_.append(row.genotype).append(1, '\t').append(row.filter);
  packed.call = labels_.calls.number(label_);

  for (const std::string_view field : {row.ref, row.alt, row.depth, row.change}) {
    batch_.text.append(field).push_back('\t');
  }
  if (!fits) append_integer(batch_.text, row.pos);
  batch_.text.push_back('\n');
  batch_.rows.push_back(packed);
}

Bytes RowPacker::take() {
  ByteWriter out;
  out.put_array(batch_.rows);
  out.put_string(batch_.text);
  write_labels(labels_.places, out);
  write_labels(labels_.outcomes, out);
  write_labels(labels_.calls, out);
  batch_.rows.clear();
  batch_.text.clear();
  labels_ = {};
  return out.take();
}

RowBatch read_batch(ByteView packed, RowLabels& labels) {
  ByteReader in(packed, "a batch of results");
  RowBatch batch{.rows = in.get_array<PackedRow>(), .text = in.get_string()};
  renumber(in, labels.places, batch.rows, &PackedRow::place);
  renumber(in, labels.outcomes, batch.rows, &PackedRow::outcome);
  renumber(in, labels.calls, batch.rows, &PackedRow::call);
  in.expect_end();
  return batch;
}

void unpack_place(std::string_view label, TableRow& row) {
  row.chrom = take_until(label, '\t');
  row.gene = label;
}

void unpack_outcome(std::string_view label, TableRow& row) {
  const auto outcome = ByteReader(as_bytes(label), "an outcome").get<Outcome>();
  row.terms = outcome.terms;
  row.verdict = {.call = outcome.call,
                 .high_confidence = outcome.high_confidence,
                 .evidence = outcome.evidence,
                 .caveat = outcome.caveat,
                 .loss_of_function = outcome.loss_of_function};
  row.note = label.substr(sizeof outcome);
}

void unpack_call(std::string_view label, TableRow& row) {
  row.carried = static_cast<io::Carried>(label.front());
  label.remove_prefix(1);
  row.genotype = take_until(label, '\t');
  row.filter = label;
}

void unpack_text(std::string_view text, TableRow& row) {
  for (std::string_view* field : {&row.ref, &row.alt, &row.depth, &row.change}) {
    *field = take_until(text, '\t');
  }
  row.pos = parse_integer(take_until(text, '\n')).value_or(row.pos);
}

}  // namespace varfed::score
