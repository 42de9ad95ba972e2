#pragma once

#include <functional>

#include "io/variant_reader.hpp"
#include "output_file.hpp"
#include "score/result_writer.hpp"

namespace varfed::native {

/// Replaces `out` with what is to be kept of a scored chunk.
using ChunkStep = std::function<void(const score::ScoredChunk& scored, QuickText& out)>;

/// Scores the rest of `reader` on `threads` threads, each with a step of its own, and hands what
/// the steps make to `results` in input order. Of several errors, it throws the first in the input.
void score_chunks(io::VariantReader& reader, const score::ScoreJob& job, int64_t threads,
                  const std::function<ChunkStep()>& make_step, score::Holdback& results);

/// The same, writing a TSV or a VCF.
score::Tally score_stream(io::VariantReader& reader, const score::ScoreJob& job,
                          score::OutputFormat format, int64_t threads, OutputFile& output);

}  // namespace varfed::native
