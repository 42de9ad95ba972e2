#include "pack/source_check.hpp"

#include "base/error.hpp"

namespace varfed::pack {

bool is_web_page(ByteView start) {
  const size_t first = as_text(start).find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string_view::npos && start[first] == '<';
}

void check_download(std::string_view file_name, ByteView start) {
  constexpr std::string_view advice = "If this network asks you to sign in, do so and try again";
  if (is_web_page(start)) throw Error("what came for {} is a web page. {}", file_name, advice);
  const bool zipped = file_name.ends_with(".gz") || file_name.ends_with(".bgz");
  if (zipped && !as_text(start).starts_with("\x1F\x8B")) {
    throw Error("what came for {} is not a gzip file. {}", file_name, advice);
  }
}

}  // namespace varfed::pack
