#include "io/json.hpp"

#include <nlohmann/json.hpp>

#include "base/strings.hpp"

namespace varfed::io {
namespace {

/// The library copies and compares by recursion, and would build the whole value before a check.
bool nests_too_deep(std::string_view written) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < written.size() && depth >= 0 && depth <= deepest_json; ++at) {
    const char c = written[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string) depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
  }
  return depth > deepest_json;
}

}  // namespace

nlohmann::json parse_json(std::string_view written, const std::string& source) {
  if (written.starts_with("\xff\xfe") || written.starts_with("\xfe\xff")) {
    throw Error("{} is in UTF-16; save it as UTF-8", source);
  }
  if (nests_too_deep(written)) throw Error("{} nests more than {} deep", source, deepest_json);
  try {
    return nlohmann::json::parse(written);
  } catch (const nlohmann::json::parse_error& error) {
    const bool is_encoding = std::string_view(error.what()).find("UTF-8") != std::string_view::npos;
    throw Error("{} {}, at line {}", source,
                is_encoding ? "is not UTF-8 text" : "is cut short or is not JSON",
                1 + count_of('\n', written.substr(0, error.byte)));
  } catch (const nlohmann::json::exception&) {
    throw Error("{} holds a number that is too large", source);
  }
}

bool is_json(LineReader& lines) { return trim(lines.preview()).starts_with('{'); }

nlohmann::json read_json(LineReader& lines, size_t largest) {
  std::string written;
  for (Chunk chunk; lines.next_chunk(chunk); written += chunk.text) {
    if (written.size() + chunk.text.size() > largest) {
      throw Error("{} is over the limit of {} MiB", lines.name(), largest >> 20);
    }
  }
  if (!written.empty()) written.pop_back();  // so that a cut is reported at the last line
  return parse_json(written, lines.name());
}

}  // namespace varfed::io
