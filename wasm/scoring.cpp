#include "scoring.hpp"

#include <nlohmann/json.hpp>

#include "annotate/transcript_choice.hpp"
#include "base/strings.hpp"
#include "io/variant_reader.hpp"
#include "model/bundled.hpp"
#include "score/lab_classes.hpp"
#include "score/result_table.hpp"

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
  const io::Chunk& chunk() const { return chunk_; }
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
  // A table's has one line, which names its build.
  if (content.find("#CHROM") == std::string::npos)
    return {.meta_lines = {std::string(trim(content))}};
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

std::string review_lab(const js::Stream& sheet, const js::Ranges& ranges) {
  const auto pack = open(ranges);
  const score::LabClasses lab(*js::source(sheet), {.pack = pack.get()});
  return js::to_text(
      {{"classes", lab.size()}, {"notes", lab.notes()}, {"contradicted", lab.contradictions()}});
}

std::string provenance_of(const ChunkScorer& scorer) {
  json named = json::object();
  for (const auto& [name, value] : score::provenance(scorer.job())) named[name] = value;
  return js::to_text(named);
}

EMSCRIPTEN_DECLARE_VAL_TYPE(ResultObject);

std::string columns() {
  constexpr std::array filters{"none", "choice", "least", "most", "search"};
  json all = json::array();
  for (const score::Column& column : score::columns) {
    all.push_back({{"name", column.name},
                   {"title", column.title},
                   {"description", column.description},
                   {"numeric", column.is_numeric()},
                   {"integer", column.kind == score::Column::Kind::integer},
                   {"filter", filters[static_cast<size_t>(column.filter)]},
                   {"sortable", is_sortable(column)},
                   {"falls", falls_when_sorted(column)},
                   {"inTable", column.in_table},
                   {"link", column.link}});
  }
  return js::to_text(all);
}

/// An object with a key for each column. Its type in core.d.ts is the type of a result.
ResultObject blank_result() {
  emscripten::val blank = emscripten::val::object();
  for (const score::Column& column : score::columns) {
    blank.set(std::string(column.name), emscripten::val::null());
  }
  return ResultObject(blank);
}

std::string result_type() {
  std::string type = "{\n";
  for (const score::Column& column : score::columns) {
    std::string values = column.is_numeric() ? "number" : "string";
    if (!column.words.empty()) {
      const auto words = split(column.words, '|');
      values = '"' + join({words.begin(), words.end()}, R"(" | ")") + '"';
    }
    type += text("  /** {} */\n  {}: {}{};\n", column.description, column.name, values,
                 column.required ? "" : " | null");
  }
  return type + "}";
}

model::Model read_model(const js::Uint8Array& file, const std::string& name) {
  return score::with_bundled(model::load_model(js::copy_in(file), name));
}

}  // namespace

ChunkScorer::ChunkScorer(const std::string& name, const js::Uint8Array& header,
                         const js::Ranges& pack, const model::Model& model,
                         const std::string& sample, const emscripten::val& transcripts,
                         const emscripten::val& lab)
    : pack_(open(pack)),
      job_{{name, read_header(name, header), pack_.get(), sample,
            read_transcripts(transcripts, pack_.get())},
           &model},
      scorer_(job_) {
  if (!lab.isNull())
    job_.lab = std::make_shared<score::LabClasses>(*js::source(js::Stream(lab)), job_.input);
}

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

void ChunkScorer::score_in_place(const io::Chunk& chunk) {
  chosen_.clear();
  scored_ = &scorer_.score(chunk);
}

bool ChunkScorer::score_row(const score::Cells& cells) {
  using score::column_named;
  const auto number = [&cells](size_t column) { return parse_integer(cells[column]).value_or(0); };
  io::Allele allele{cells[column_named("chrom")], number(column_named("pos")),
                    cells[column_named("ref")], cells[column_named("alt")]};
  const std::string_view consequence = cells[column_named("consequence")];
  if (consequence.empty()) {
    allele.form = io::Allele::Form::unsupported;
  } else if (allele.alt.starts_with('<')) {
    allele.form = io::Allele::Form::span;
  }
  allele.span_end = number(column_named("end"));
  allele.span_start = allele.span_end - number(column_named("size"));
  scored_ = &scorer_.score(allele);
  return annotate::terms_text(scored_->results[0].terms) == consequence;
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

js::Uint8Array ChunkScorer::table_rows() const { return js::copy_out(score::pack_rows(scored())); }

js::Uint8Array ChunkScorer::cells() const {
  QuickText all;
  for (size_t index = 0; index < scored().results.size(); ++index) {
    score::Row row(scored(), index);
    for (const score::Column& column : score::columns) (all += column.text(row)) += '\t';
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
                   const model::Model&, const std::string&, const emscripten::val&,
                   const emscripten::val&>()
      .function("provenance", provenance_of)
      .function("score", &ChunkScorer::score)
      .function(
          "scoreFrom", +[](ChunkScorer& scorer,
                           const ChunkReader& reader) { scorer.score_in_place(reader.chunk()); })
      .function("tally", &ChunkScorer::tally)
      .function("tableRows", &ChunkScorer::table_rows)
      .function("cells", &ChunkScorer::cells)
      .function("detail", &ChunkScorer::detail)
      .function("missenseScores", &ChunkScorer::missense_scores)
      .function("writeAs", &ChunkScorer::write_as)
      .function("write", &ChunkScorer::write)
      .function("undeclared", &ChunkScorer::undeclared)
      .function("start", &ChunkScorer::start)
      .function("end", &ChunkScorer::end);
  emscripten::function("reviewLab", review_lab);
  emscripten::function("columns", columns);
  emscripten::register_type<ResultObject>(result_type().c_str());
  emscripten::function("blankResult", blank_result);
}

}  // namespace varfed::wasm
