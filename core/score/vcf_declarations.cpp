#include "score/vcf_declarations.hpp"

#include "base/short_text.hpp"
#include "base/strings.hpp"

namespace varfed::score {
namespace {

constexpr size_t most_declarations = 100'000;
constexpr std::string_view description = "Description=\"Not declared in the input\"";

/// The Number and Type that the VCF specification reserves for a key, or else any text.
std::string_view type_of(std::string_view key, bool in_format) {
  if (key == "END" || key == "DP" || key == "AN" || key == "GQ") return "Number=1,Type=Integer";
  if (key == "AC") return "Number=A,Type=Integer";
  if (key == "AF") return "Number=A,Type=Float";
  if (key == "SVLEN") return "Number=.,Type=Integer";
  if (in_format && key == "GT") return "Number=1,Type=String";
  if (in_format && key == "AD") return "Number=R,Type=Integer";
  if (in_format && key == "PL") return "Number=G,Type=Integer";
  if (in_format && key == "GL") return "Number=G,Type=Float";
  return "Number=.,Type=String";
}

}  // namespace

UndeclaredNames::UndeclaredNames(const io::VcfHeader& header) {
  for (const io::VcfHeader::InfoKey& key : header.info_keys) info_keys_.known.insert(key.id);
  filters_.known = {"PASS"};
  for (const std::string& line : header.meta_lines) {
    if (line.starts_with("##contig=")) contigs_.known.emplace(io::meta_value(line, "ID"));
    if (line.starts_with("##FILTER=")) filters_.known.emplace(io::meta_value(line, "ID"));
    if (line.starts_with("##FORMAT=")) formats_.known.emplace(io::meta_value(line, "ID"));
  }
}

bool UndeclaredNames::is_new(Kind& kind, std::string_view name) const {
  if (name.empty() || name == "." || kind.known.contains(name)) return false;
  // Such a name would break out of its header line.
  if (name.find_first_of(",<>\" ") != std::string_view::npos) return false;
  return declarations_.size() < most_declarations && kind.known.emplace(name).second;
}

void UndeclaredNames::examine(const io::VcfRecord& record) {
  const auto for_each_new = [this](Kind& kind, std::string_view names, char separator,
                                   auto declare) {
    if (same_text(names, kind.last)) return;
    kind.last = names;
    while (!names.empty()) {
      const std::string_view name = take_until(names, separator);
      if (is_new(kind, name)) declarations_.insert(declare(name));
    }
  };
  for_each_new(contigs_, record.chrom, '\t',
               [](auto name) { return text("##contig=<ID={}>", name); });
  for_each_new(filters_, record.filter, ';',
               [](auto name) { return text("##FILTER=<ID={},{}>", name, description); });
  for_each_new(formats_, record.format, ':', [](auto name) {
    return text("##FORMAT=<ID={},{},{}>", name, type_of(name, true), description);
  });
  if (record.info != ".") examine_info(record.info);
}

void UndeclaredNames::examine_info(std::string_view info) {
  size_t last = 0;
  for_each_part(info, ';', [&](std::string_view entry) {
    size_t& next = recent_info_keys_[last].next;
    const std::string& expected = recent_info_keys_[last = next].name;
    if (entry.size() > expected.size() && entry[expected.size()] == '=' &&
        same_text(entry.substr(0, expected.size()), expected)) {
      return;
    }
    last = next = examine_entry(entry);
  });
}

size_t UndeclaredNames::examine_entry(std::string_view entry) {
  const std::string_view key = entry.substr(0, entry.find('='));
  if (key.empty()) return 0;
  const auto letter = [key](size_t place) { return size_t{static_cast<uint8_t>(key[place])}; };
  const size_t hash =
      key.size() + 11 * letter(0) + 131 * letter(key.size() / 2) + 1031 * letter(key.size() - 1);
  const size_t place = hash % recent_info_keys_.size();
  std::string& recent = recent_info_keys_[place].name;
  if (same_text(recent, key)) return place;
  recent = key;
  if (key.starts_with("VARFED_") || !is_new(info_keys_, key)) return place;
  declarations_.insert(text("##INFO=<ID={},{},{}>", key,
                            key == entry ? "Number=0,Type=Flag" : type_of(key, false),
                            description));
  return place;
}

}  // namespace varfed::score
