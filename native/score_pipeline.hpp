#pragma once

#include <functional>

#include "io/variant_reader.hpp"
#include "output_file.hpp"
#include "score/result_writer.hpp"

namespace varfed::native {

/// Replaces `out` with what is to be kept of a scored chunk.
using ChunkStep = std::function<void(const score::ScoredChunk& scored, QuickText& out)>;

/// Takes what the steps made, in input order.
using Release = std::function<void(std::string_view part)>;

/// Scores the rest of `reader` on `threads` threads, each with a step of its own. Nothing is
/// released before `least_held` bytes have come, or the input has ended. Of several errors, it
/// throws the first in the input.
score::Tally score_chunks(io::VariantReader& reader, const score::ScoreJob& job, int64_t threads,
                          const std::function<ChunkStep()>& make_step, const Release& release,
                          size_t least_held = 0);

/// The same, writing a TSV or a VCF.
score::Tally score_stream(io::VariantReader& reader, const score::ScoreJob& job,
                          score::OutputFormat format, int64_t threads, OutputFile& output);

}  // namespace varfed::native
