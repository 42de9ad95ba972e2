#include "score/vcf_output.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "score/result_fields.hpp"

namespace varfed {
namespace {

constexpr std::string_view own_prefix = "VARFED_";
constexpr size_t columns_to_info = 8;

bool is_own_meta_line(std::string_view line) {
  return line.starts_with("##varfed_") || line.starts_with("##INFO=<ID=VARFED_");
}

/// Percent-encodes what has a meaning in INFO (VCF 4.3, section 1.2). Spaces become underscores.
void append_escaped(std::string_view value, std::string& out) {
  const auto is_special = [](char c) {
    return static_cast<uint8_t>((c == ';') | (c == '=') | (c == ',') | (c == '%'));
  };
  // Without an early exit, these two loops are vectorised.
  uint8_t special = 0;
  for (const char c : value) special |= is_special(c);
  const size_t start = out.size();
  if (special == 0) {
    out += value;
  } else {
    for (const char c : value)
      out += is_special(c) != 0 ? text("%{:02X}", int{c}) : std::string(1, c);
  }
  for (char& c : std::span(out).subspan(start)) c = c == ' ' ? '_' : c;
}

void begin_entry(std::string_view key, std::string& out) {
  if (out.back() != '\t') out += ';';
  out += key;
}

/// CHROM to ALT for an allele written as "-": a VCF needs the base before it.
void append_anchored(const VcfRecord& record, const Allele& allele, char base, std::string& out) {
  const auto bases = [](std::string_view written) { return written == "-" ? "" : written; };
  out += text("{}\t{}\t{}\t{}{}\t{}{}", record.chrom, allele.pos - (allele.ref == "-" ? 0 : 1),
              record.id, base, bases(allele.ref), base, bases(allele.alt));
}

}  // namespace

VcfOutput::VcfOutput(const VcfHeader& input)
    : input_(input),
      scored_before_(input.info_keys.empty() ||
                     std::ranges::any_of(input.meta_lines, is_own_meta_line)),
      undeclared_(input),
      lists_(fields.size()) {}

std::string VcfOutput::header(const std::vector<std::pair<std::string, std::string>>& provenance,
                              const Declarations& undeclared) const {
  VcfHeader output = input_;
  std::vector<std::string>& lines = output.meta_lines;
  std::erase_if(lines, is_own_meta_line);
  if (lines.empty() || !lines[0].starts_with("##fileformat=VCF")) {
    lines.insert(lines.begin(), "##fileformat=VCFv4.2");
  }
  lines.insert(lines.end(), undeclared.begin(), undeclared.end());
  for (const Field& field : fields) {
    if (field.info_key.empty()) continue;
    lines.push_back(text("##INFO=<ID={},Number=A,Type={},Description=\"{}\">", field.info_key,
                         field.is_number ? "Float" : "String", field.description));
  }
  for (const auto& [name, value] : provenance) lines.push_back(text("##varfed_{}={}", name, value));
  output.columns = std::max(output.columns, columns_to_info);
  return output.lines();
}

void VcfOutput::append(const ScoredChunk& chunk, std::span<const uint8_t> chosen,
                       std::string& out) {
  size_t end = 0;
  for (size_t record = 0; record < chunk.records.size(); ++record) {
    const size_t first = end;
    bool wanted = chosen.empty();
    for (; end < chunk.results.size() && chunk.results[end].record == record; ++end) {
      wanted = wanted || chosen[end] != 0;
    }
    if (wanted) append_record(chunk, chunk.records[record], first, end, out);
  }
}

void VcfOutput::append_record(const ScoredChunk& chunk, const VcfRecord& record, size_t first,
                              size_t end, std::string& out) {
  undeclared_.examine(record);
  const auto append_column = [&out](std::string_view column) {
    (out += column.empty() ? "." : column) += '\t';
  };
  if (end == first + 1 && (record.ref == "-" || record.alts == "-")) {
    append_anchored(record, chunk.alleles[first], chunk.results[first].base_before, out);
    out += '\t';
  } else {
    for (const auto column : {record.chrom, record.pos, record.id, record.ref, record.alts}) {
      append_column(column);
    }
  }
  append_column(record.quality);
  append_column(record.filter);
  if (scored_before_ && record.info.find(own_prefix) != std::string_view::npos) {
    for (std::string_view rest = record.info; !rest.empty();) {
      const std::string_view entry = take_until(rest, ';');
      if (!entry.starts_with(own_prefix)) begin_entry(entry, out);
    }
  } else if (record.info != ".") {
    out += record.info;
  }
  if (first < end) append_results(chunk, first, end, out);
  if (out.back() == '\t') out += '.';
  if (input_.columns > columns_to_info) {
    (out += '\t') +=
        record.line.substr(static_cast<size_t>(record.format.data() - record.line.data()));
  }
  out += '\n';
}

void VcfOutput::append_results(const ScoredChunk& chunk, size_t first, size_t end,
                               std::string& out) {
  const size_t alt_count = count_of(',', chunk.alleles[first].all_alts) + 1;
  if (alt_count == 1) {
    const FieldValues values(chunk, first);
    for (size_t field = 0; field < fields.size(); ++field) {
      if (fields[field].info_key.empty() || values[field].empty()) continue;
      begin_entry(fields[field].info_key, out);
      append_escaped(values[field], out += '=');
    }
    return;
  }
  // Placeholders such as "*" have no result, but keep their place in each list.
  for (std::string& list : lists_) list.clear();
  for (size_t alt = 0, index = first; alt < alt_count; ++alt) {
    std::optional<FieldValues> values;
    if (index < end && chunk.alleles[index].alt_index == alt) values.emplace(chunk, index++);
    for (size_t field = 0; field < fields.size(); ++field) {
      if (fields[field].info_key.empty()) continue;
      const std::string_view value = values ? (*values)[field] : "";
      append_escaped(value.empty() ? "." : value, lists_[field] += alt == 0 ? '=' : ',');
    }
  }
  for (size_t field = 0; field < fields.size(); ++field) {
    if (lists_[field].find_first_not_of("=.,") == std::string::npos) continue;
    begin_entry(fields[field].info_key, out);
    out += lists_[field];
  }
}

}  // namespace varfed
