#pragma once

#include "io/bed.hpp"

namespace varfed::io {

/// Whether the lines to come give a value for each base: wiggle, or bedGraph that says so in its
/// track line or its file's name.
bool is_wiggle(LineReader& lines);

/// fixedStep, variableStep and bedGraph lines.
void read_wiggle(LineReader& lines, const BedVisitor& visit);

}  // namespace varfed::io
