#include "dataset/records.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "io/table_layout.hpp"
#include "io/variant_text.hpp"
#include "io/vcf_record.hpp"

namespace varfed::dataset {

bool fits(std::string_view name, std::string_view pattern) {
  const std::string lower_name = to_lower(name);
  const std::string lower_pattern = to_lower(pattern);
  const std::vector<std::string_view> pieces = split(lower_pattern, '*');
  if (pieces.size() < 2) return lower_name == lower_pattern;
  std::string_view rest = lower_name;
  if (!rest.starts_with(pieces.front())) return false;
  rest.remove_prefix(pieces.front().size());
  for (size_t piece = 1; piece + 1 < pieces.size(); ++piece) {
    const size_t found = rest.find(pieces[piece]);
    if (found == std::string_view::npos) return false;
    rest.remove_prefix(found + pieces[piece].size());
  }
  return rest.ends_with(pieces.back());
}

bool fits_any(std::string_view name, std::span<const std::string> patterns) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return fits(name, pattern); });
}

Records::Records(io::Source& source, bool as_variants, const io::Names& label_names, bool noised)
    : lines_(source) {
  if (as_variants || io::is_vcf(lines_)) {
    table_ = variants_.emplace(lines_).table();
    for (const io::VcfHeader::InfoKey& key : variants_->header().info_keys) keys_.push_back(key.id);
  } else {
    io::Names expected = io::VariantColumns::expected_names();
    expected.insert(expected.end(), label_names.begin(), label_names.end());
    table_ = &plain_table_.emplace(lines_, expected);
    table_->keep_misfits();
  }
  if (table_ != nullptr && noised) table_->refuse_grouped_digits();
}

std::vector<std::string> Records::locating_columns() const {
  if (table_ == nullptr) return {"CHROM", "POS", "REF", "ALT"};
  std::vector<std::string> locating;
  if (!variants_) return locating;
  for (const size_t column : variants_->locating_columns()) locating.push_back(names()[column]);
  return locating;
}

std::optional<size_t> Records::find(const io::Names& aliases) {
  if (table_ != nullptr) return table_->find(aliases);
  for (const std::string_view alias : aliases) {
    for (size_t key = 0; key < keys_.size(); ++key) {
      if (io::same_name(keys_[key], alias)) return key;
    }
  }
  // A VCF need not declare its keys.
  std::string_view first_lines = lines_.preview();
  while (!first_lines.empty()) {
    const std::vector<std::string_view> columns = split(take_until(first_lines, '\n'), '\t');
    for (std::string_view info = columns.size() > 7 ? columns[7] : ""; !info.empty();) {
      std::string_view entry = take_until(info, ';');
      const std::string_view key = take_until(entry, '=');
      if (std::ranges::none_of(aliases, [&](auto alias) { return io::same_name(key, alias); }))
        continue;
      keys_.emplace_back(key);
      return keys_.size() - 1;
    }
  }
  return std::nullopt;
}

size_t Records::require(const io::Names& aliases) {
  if (table_ != nullptr) return table_->require(aliases);
  if (const auto key = find(aliases)) return *key;
  throw Error("{} has no column or INFO key called {}", file_name(), quote(aliases.front()));
}

bool Records::next() {
  if (plain_table_) return plain_table_->next();
  if (++allele_ < variants_->alleles().size()) return true;
  allele_ = 0;
  while (variants_->next()) {
    if (table_ != nullptr || !variants_->alleles().empty()) return true;
  }
  return false;
}

bool Records::is_stray() const {
  if (plain_table_) return !plain_table_->misfit().empty();
  return allele() != nullptr && allele()->alt == io::unread_alt;
}

const io::Allele* Records::allele() const {
  return variants_ && !variants_->alleles().empty() ? &variants_->alleles()[allele_] : nullptr;
}

std::string_view Records::cell(size_t column) const {
  if (table_ != nullptr) return table_->cell(column);
  const std::string_view value = io::info_value(variants_->info(), keys_[column]);
  const auto commas = std::ranges::count(allele()->all_alts, ',');
  const bool one_for_each_alt = commas > 0 && std::ranges::count(value, ',') == commas;
  return one_for_each_alt ? io::list_item(value, allele()->alt_index) : value;
}

std::optional<double> Records::number(size_t column) const {
  if (io::is_missing(cell(column))) return std::nullopt;
  return table_ != nullptr ? table_->try_number(column) : parse_number(cell(column));
}

void Records::fail_cell(size_t column, std::string_view cause) const {
  if (table_ != nullptr) table_->fail_cell(column, cause);
  lines_.fail("INFO key {} holds {}, {}", quote(keys_[column]), quote(cell(column)), cause);
}

}  // namespace varfed::dataset
