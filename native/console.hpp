#pragma once

#include <string_view>

namespace varfed::native {

/// Writes a line to standard error.
void say(std::string_view line);

/// Shows a line of progress in place of the last one, if standard error is a terminal.
void show_progress(std::string_view line);

/// Writes a result to standard output.
void print(std::string_view result);

}  // namespace varfed::native
