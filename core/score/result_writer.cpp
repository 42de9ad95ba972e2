#include "score/result_writer.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace varfed::score {
namespace {

[[gnu::always_inline]] inline void append_cell(std::string_view cell, size_t column,
                                               QuickText& out) {
  out.append_at_most(cell.size() + 2, [&](char* next) {
    if (cell.empty()) *next++ = '.';
    if (columns[column].kind != Column::Kind::word && needs_spreadsheet_guard(cell)) *next++ = '\'';
    next = write_text(cell, next);
    *next = column + 1 < columns.size() ? '\t' : '\n';
    return next + 1;
  });
}

}  // namespace

void append_tsv_line(const Cells& cells, QuickText& out) {
  for (size_t column = 0; column < cells.size(); ++column) append_cell(cells[column], column, out);
}

OutputFormat format_of(std::string_view file_name) {
  std::string name = to_lower(file_name);
  const bool bgzip = name.ends_with(".gz") || name.ends_with(".bgz");
  if (bgzip) name.resize(name.rfind('.'));
  return {.vcf = name.ends_with(".vcf"), .bgzip = bgzip};
}

std::vector<std::pair<std::string, std::string>> provenance(const ScoreJob& job) {
  const pack::Pack* pack = job.input.pack;
  const std::vector<std::string>& samples = job.input.header.samples;
  const auto either = [](std::string_view value, std::string_view otherwise) {
    return std::string(value.empty() ? otherwise : value);
  };
  return {{"version", VARFED_VERSION},
          {"sample", either(job.input.sample, samples.empty() ? "none" : samples[0])},
          {"build", pack != nullptr ? either(pack->build(), "unknown") : "unknown"},
          {"pack", pack != nullptr ? pack->fingerprint() : "none"},
          {"clinvar", pack != nullptr ? either(pack->clinvar_date(), "none") : "none"},
          {"model", job.model->hash},
          {"notice", "For research use. A call is a prediction, not a clinical classification."}};
}

ResultWriter::ResultWriter(const ScoreJob& job, OutputFormat format)
    : job_(job), format_(format), vcf_(job.input.header) {
  if (format.bgzip) compressor_.emplace();
}

std::string ResultWriter::start(const Declarations& undeclared) {
  std::string out;
  if (format_.vcf) {
    out = vcf_.header(provenance(job_), undeclared);
  } else {
    for (const auto& [name, value] : provenance(job_)) {
      if (format_.provenance) out += text("##varfed_{}={}\n", name, value);
    }
    for (const Column& column : columns) (out += column.name) += '\t';
    out.back() = '\n';
  }
  return compressor_ ? std::string(compressed(out)) : out;
}

void ResultWriter::write(const ScoredChunk& chunk, QuickText& out,
                         std::span<const uint8_t> chosen) {
  out.clear();
  if (format_.vcf) {
    vcf_.append(chunk, chosen, out);
  } else {
    for (size_t index = 0; index < chunk.results.size(); ++index) {
      if (!is_chosen(chosen, index)) continue;
      Row row(chunk, index);
      for_each_column([&](auto column) { append_cell(columns[column].text(row), column, out); });
    }
  }
  if (!compressor_) return;
  const std::string_view blocks = compressed(out.view());
  out.clear();
  out += blocks;
}

std::string ResultWriter::end() const {
  std::string out;
  if (format_.bgzip) io::BgzipCompressor::append_end_marker(out);
  return out;
}

std::string_view ResultWriter::compressed(std::string_view plain) {
  compressed_.clear();
  compressor_->append(plain, compressed_);
  return compressed_;
}

}  // namespace varfed::score
