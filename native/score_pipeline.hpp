#pragma once

#include "io/variant_reader.hpp"
#include "output_file.hpp"
#include "score/result_writer.hpp"

namespace varfed::native {

/// Scores the rest of `reader` on `threads` threads and writes the results in input order.
/// Of several errors, the one thrown is the first in the input.
score::Tally score_stream(io::VariantReader& reader, const score::ScoreJob& job,
                          score::OutputFormat format, int64_t threads, OutputFile& output);

}  // namespace varfed::native
