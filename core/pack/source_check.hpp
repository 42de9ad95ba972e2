#pragma once

#include <string_view>

#include "base/bytes.hpp"

// A proxy or a guest network may answer any address with a page of its own.
namespace varfed::pack {

/// How much of a download's start these need.
inline constexpr size_t checked_start = 256;

bool is_web_page(ByteView start);
/// Throws unless a download starts as a file of its name should.
void check_download(std::string_view file_name, ByteView start);

}  // namespace varfed::pack
