#include "scoring.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "annotate/transcript_list.hpp"
#include "base/strings.hpp"
#include "io/variant_reader.hpp"
#include "model/bundled.hpp"
#include "score/result_fields.hpp"

namespace varfed::wasm {
namespace {

using nlohmann::json;

/// Cuts a file of variants, in any form, into chunks of VCF lines.
class ChunkReader {
 public:
  explicit ChunkReader(const js::Stream& stream)
      : source_(js::source(stream)), lines_(*source_), variants_(lines_) {}

  js::Uint8Array header() const { return js::copy_out(as_bytes(variants_.header().lines())); }
  std::string samples() const { return js::to_text(variants_.header().samples); }
  bool next() { return variants_.next_chunk(chunk_); }
  js::Uint8Array text() const { return js::copy_out(as_bytes(chunk_.text)); }
  double first_line() const { return static_cast<double>(chunk_.first_line); }

 private:
  std::unique_ptr<io::Source> source_;
  io::LineReader lines_;
  io::VariantReader variants_;
  io::Chunk chunk_;
};

io::VcfHeader read_header(const std::string& name, const js::Uint8Array& header) {
  std::string content;
  js::copy_in(header, content);
  if (content.empty()) return {};
  io::MemorySource source(name, std::move(content));
  io::LineReader lines(source);
  return io::read_vcf_header(lines);
}

std::unique_ptr<pack::Pack> open(const js::Ranges& pack) {
  return pack.isNull() ? nullptr : std::make_unique<pack::Pack>(js::range_source(pack));
}

std::vector<std::string> read_transcripts(const emscripten::val& stream, const pack::Pack* pack) {
  if (stream.isNull()) return {};
  return annotate::read_transcript_list(*js::source(js::Stream(stream)), pack);
}

std::string provenance_of(const ChunkScorer& scorer) {
  json named = json::object();
  for (const auto& [name, value] : score::provenance(scorer.job())) named[name] = value;
  return js::to_text(named);
}

std::string columns() {
  json all = json::array();
  for (const score::Field& field : score::fields)
    all.push_back({{"name", field.column}, {"numeric", field.kind == score::Field::Kind::number}});
  return js::to_text(all);
}

model::Model read_model(const js::Uint8Array& file, const std::string& name) {
  return score::with_bundled(model::load_model(js::copy_in(file), name));
}

}  // namespace

ChunkScorer::ChunkScorer(const std::string& name, const js::Uint8Array& header,
                         const js::Ranges& pack, const model::Model& model,
                         const std::string& sample, const emscripten::val& transcripts)
    : pack_(open(pack)),
      job_{{name, read_header(name, header), pack_.get(), sample,
            read_transcripts(transcripts, pack_.get())},
           &model},
      scorer_(job_) {}

void ChunkScorer::score(const js::Uint8Array& text, double first_line,
                        const js::Uint8Array& chosen) {
  js::copy_in(text, chunk_.text);
  chunk_.first_line = static_cast<uint64_t>(first_line);
  chosen_ = js::copy_in(chosen);
  scored_ = &scorer_.score(chunk_, chosen_);
  if (!chosen_.empty() && chosen_.size() != scored_->results.size()) {
    throw Error("{} has changed since it was scored", job_.input.name);
  }
}

void ChunkScorer::score_line(std::string line) {
  chunk_ = {.text = std::move(line)};
  chosen_.clear();
  scored_ = &scorer_.score(chunk_);
}

const score::ScoredChunk& ChunkScorer::scored() const {
  if (scored_ == nullptr) throw Error("no chunk has been scored");
  return *scored_;
}

js::Uint8Array ChunkScorer::tally() const {
  ByteWriter out;
  out.put(scored().tally);
  return js::copy_out(out.bytes());
}

js::Uint8Array ChunkScorer::table_rows() {
  const score::ScoredChunk& chunk = scored();
  for (size_t index = 0; index < chunk.results.size(); ++index) {
    const score::Result& result = chunk.results[index];
    const io::VcfRecord& record = chunk.records[result.record];
    packer_.add({.chrom = record.chrom,
                 .pos = chunk.alleles[index].pos,
                 .ref = record.ref,
                 .alt = chunk.alleles[index].alt,
                 .gene = result.gene,
                 .change = result.hgvs_protein.empty() ? result.hgvs_coding : result.hgvs_protein,
                 .terms = result.terms,
                 .score = result.submodel != nullptr ? result.score : NAN,
                 .verdict = result.verdict,
                 .note = result.note,
                 .genotype = result.genotype,
                 .carried = result.carried,
                 .depth = result.depth,
                 .filter = record.filter,
                 .frequency = static_cast<float>(result.known.frequency.value_or(NAN))});
  }
  return js::copy_out(packer_.take());
}

js::Uint8Array ChunkScorer::cells() const {
  QuickText all;
  for (size_t index = 0; index < scored().results.size(); ++index) {
    if (!score::is_chosen(chosen_, index)) continue;
    score::FieldValues values(scored(), index);
    for (size_t field = 0; field < score::fields.size(); ++field) (all += values[field]) += '\t';
  }
  return js::copy_out(as_bytes(all.view()));
}

void ChunkScorer::write_as(const std::string& file_name) {
  writer_.emplace(job_, score::format_of(file_name));
}

score::ResultWriter& ChunkScorer::writer() {
  return writer_ ? *writer_ : writer_.emplace(job_, score::OutputFormat{});
}

js::Uint8Array ChunkScorer::write() {
  writer().write(scored(), written_, chosen_);
  return js::copy_out(as_bytes(written_.view()));
}

std::string ChunkScorer::undeclared() {
  std::string lines;
  for (const std::string& line : writer().undeclared()) (lines += line) += '\0';
  return lines;
}

js::Uint8Array ChunkScorer::start(const std::string& undeclared) {
  score::Declarations lines;
  for (std::string_view rest = undeclared; !rest.empty();) lines.emplace(take_until(rest, '\0'));
  return js::copy_out(as_bytes(writer().start(lines)));
}

js::Uint8Array ChunkScorer::end() { return js::copy_out(as_bytes(writer().end())); }

EMSCRIPTEN_BINDINGS(scoring) {
  using emscripten::class_;
  class_<model::Model>("Model")
      .class_function("bundled", model::bundled_model)
      .class_function("load", read_model);
  class_<ChunkReader>("ChunkReader")
      .constructor<const js::Stream&>()
      .function("header", &ChunkReader::header)
      .function("samples", &ChunkReader::samples)
      .function("next", &ChunkReader::next)
      .function("text", &ChunkReader::text)
      .function("firstLine", &ChunkReader::first_line);
  class_<ChunkScorer>("ChunkScorer")
      .constructor<const std::string&, const js::Uint8Array&, const js::Ranges&,
                   const model::Model&, const std::string&, const emscripten::val&>()
      .function("provenance", provenance_of)
      .function("score", &ChunkScorer::score)
      .function("tally", &ChunkScorer::tally)
      .function("tableRows", &ChunkScorer::table_rows)
      .function("cells", &ChunkScorer::cells)
      .function("detail", &ChunkScorer::detail)
      .function("writeAs", &ChunkScorer::write_as)
      .function("write", &ChunkScorer::write)
      .function("undeclared", &ChunkScorer::undeclared)
      .function("start", &ChunkScorer::start)
      .function("end", &ChunkScorer::end);
  emscripten::function("columns", columns);
}

}  // namespace varfed::wasm
