#include "score/result_writer.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "score/quick_text.hpp"
#include "score/result_fields.hpp"

namespace varfed {
namespace {

void append_row(const FieldValues& values, std::string& out) {
  size_t most = 0;
  for (size_t field = 0; field < fields.size(); ++field) most += values[field].size() + 2;
  append_at_most(most, out, [&values](char* next) {
    for (size_t field = 0; field < fields.size(); ++field) {
      const std::string_view cell = values[field];
      if (cell.empty()) {
        *next++ = '.';
      } else {
        if (needs_spreadsheet_guard(cell)) *next++ = '\'';
        next = write_text(cell, next);
      }
      *next++ = '\t';
    }
    next[-1] = '\n';
    return next;
  });
}

}  // namespace

OutputFormat format_of(std::string_view file_name) {
  std::string name = to_lower(file_name);
  const bool bgzip = name.ends_with(".gz") || name.ends_with(".bgz");
  if (bgzip) name.resize(name.rfind('.'));
  return {.vcf = name.ends_with(".vcf"), .bgzip = bgzip};
}

std::vector<std::pair<std::string, std::string>> provenance(const ScoreJob& job) {
  const bool build_known = job.pack != nullptr && !job.pack->build().empty();
  return {{"version", VARFED_VERSION},
          {"build", build_known ? job.pack->build() : "unknown"},
          {"pack", job.pack != nullptr ? job.pack->fingerprint() : "none"},
          {"model", job.model->hash},
          {"notice", "For research use. A call is a prediction, not a clinical classification."}};
}

ResultWriter::ResultWriter(const ScoreJob& job, OutputFormat format)
    : job_(job), format_(format), vcf_(job.header) {
  if (format.bgzip) compressor_.emplace();
}

std::string ResultWriter::start(const Declarations& undeclared) {
  std::string out;
  if (format_.vcf) {
    out = vcf_.header(provenance(job_), undeclared);
  } else {
    for (const Field& field : fields) (out += field.column) += '\t';
    out.back() = '\n';
  }
  compress(out);
  return out;
}

void ResultWriter::write(const ScoredChunk& chunk, std::string& out,
                         std::span<const uint8_t> chosen) {
  out.clear();
  if (format_.vcf) {
    vcf_.append(chunk, chosen, out);
  } else {
    for (size_t index = 0; index < chunk.results.size(); ++index) {
      if (chosen.empty() || chosen[index] != 0) append_row(FieldValues(chunk, index), out);
    }
  }
  compress(out);
}

std::string ResultWriter::end() const {
  std::string out;
  if (format_.bgzip) BgzipCompressor::append_end_marker(out);
  return out;
}

void ResultWriter::compress(std::string& out) {
  if (!compressor_) return;
  plain_.swap(out);
  out.clear();
  compressor_->append(plain_, out);
}

}  // namespace varfed
