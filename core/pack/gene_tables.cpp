#include "pack/gene_tables.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "io/bed.hpp"
#include "io/table.hpp"

namespace varfed::pack {
namespace {

constexpr size_t most_columns = 1000;
constexpr size_t most_cells = 100'000'000;

std::string column_name(std::string_view written) {
  std::string name = to_lower(written);
  std::ranges::replace_if(name, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); }, '_');
  constexpr std::pair<std::string_view, std::string_view> gnomad_names[] = {
      {"lof_pli", "pli"},     {"oe_lof_upper", "loeuf"}, {"lof_oe_ci_upper", "loeuf"},
      {"lof_pnull", "pnull"}, {"mis_z_score", "mis_z"},  {"mis_oe", "oe_mis"}};
  for (const auto& [theirs, ours] : gnomad_names) {
    if (name == theirs) return std::string(ours);
  }
  return name;
}

/// Whether a column tells where or which a gene is, and not what it is like.
bool is_label(std::string_view name) {
  const std::string_view word = name.substr(0, name.find('_'));
  return name.empty() || name.ends_with("_id") || word == "start" || word == "end" ||
         word == "chr" || word == "chrom" || word == "chromosome";
}

struct KeyColumn {
  size_t column;
  GeneTable::Key key;
};

std::vector<KeyColumn> find_keys(const io::TableReader& table, const io::Names& symbols,
                                 const io::Names& ids) {
  std::vector<KeyColumn> keys;
  for (const std::string_view name : ids) {
    if (const auto column = table.find({name})) keys.push_back({*column, GeneTable::by_id});
  }
  if (keys.empty() || table.find(symbols)) {
    keys.push_back({table.require(symbols), GeneTable::by_symbol});
  }
  if (const auto column = table.find({"symbol_v19", "prev_symbol", "previous_symbol"})) {
    keys.push_back({*column, GeneTable::by_former_symbol});
  }
  return keys;
}

/// gnomAD gives a row to each transcript. A gene takes that of its MANE or its canonical one.
class RowRanker {
 public:
  explicit RowRanker(const io::TableReader& table)
      : table_(table), mane_(table.find({"mane_select"})), canonical_(table.find({"canonical"})) {}
  int rank() const { return (is_true(mane_) ? 2 : 0) + (is_true(canonical_) ? 1 : 0); }

 private:
  bool is_true(std::optional<size_t> column) const {
    return column && equal_ignoring_case(table_.cell(*column), "true");
  }
  const io::TableReader& table_;
  std::optional<size_t> mane_;
  std::optional<size_t> canonical_;
};

/// Reads where a table puts its genes in one build.
struct ExtentReader {
  ExtentReader(const io::TableReader& table, std::string_view build_name)
      : build(build_name),
        contig(table.find({"chrom", "chr", "chromosome"})),
        start(table.find({text("start_{}", build)})),
        end(table.find({text("end_{}", build)})) {}

  void read(const io::TableReader& reader, const std::vector<KeyColumn>& keys,
            GeneTable& table) const {
    if (!contig || !start || !end || io::is_missing(reader.cell(*start))) return;
    io::GeneModel gene{.contig = std::string(reader.cell(*contig)),
                       .gene_biotype = "protein_coding"};
    gene.exons = {io::checked_span(reader.lines(), reader.integer(*start), reader.integer(*end))};
    gene.gene_id = reader.cell(keys.front().column);
    for (const auto [column, key] : keys) {
      if (key == GeneTable::by_symbol) gene.symbol = reader.cell(column);
    }
    if (io::is_missing(gene.gene_id)) gene.gene_id = gene.symbol;
    table.extents[build].push_back(std::move(gene));
  }

  std::string build;
  std::optional<size_t> contig, start, end;
};

/// Tells columns of text, which are dropped, from columns of numbers with a slip in them.
struct ColumnCount {
  size_t column = 0;
  size_t numbers = 0;
  size_t words = 0;
  uint64_t first_word_line = 0;
  std::string first_word;

  float read(const io::TableReader& table) {
    const std::string_view cell = table.cell(column);
    if (io::is_missing(cell)) return NAN;
    if (const auto number = table.try_number(column)) {
      ++numbers;
      return static_cast<float>(std::clamp(*number, -1e38, 1e38));
    }
    if (words++ == 0) {
      first_word = cell;
      first_word_line = table.lines().line_number();
    }
    return NAN;
  }
};

void keep_number_columns(const io::TableReader& reader, const std::vector<ColumnCount>& counts,
                         GeneTable& table) {
  for (size_t index = 0; index < counts.size(); ++index) {
    const ColumnCount& count = counts[index];
    if (count.numbers == 0 || count.numbers < count.words) continue;
    const std::string& written = reader.names()[count.column];
    if (count.words > 0) {
      io::fail_at(table.name, count.first_word_line,
                  text("column {} holds {}, which is not a number", quote(written),
                       quote(count.first_word)));
    }
    if (std::ranges::count(table.columns, column_name(written)) > 0) {
      throw Error("{} has two columns called {}", table.name, quote(column_name(written)));
    }
    for (std::vector<float>& row : table.rows) row[table.columns.size()] = row[index];
    table.columns.push_back(column_name(written));
  }
  if (table.columns.empty()) throw Error("{} has no column of numbers", table.name);
}

const std::vector<float>* find_row(const GeneTable& table, std::string_view id,
                                   std::string_view symbol) {
  for (size_t key = 0; key < GeneTable::key_count; ++key) {
    // A column called "gene" may hold ids, and one called "gene_id" symbols.
    for (const std::string_view name : {without_version(id), symbol}) {
      const auto found = table.row_of[key].find(to_lower(name));
      if (found != table.row_of[key].end()) return &table.rows[found->second];
    }
  }
  return nullptr;
}

}  // namespace

GeneTable read_gene_table(io::LineReader& lines) {
  const io::Names symbols = {"symbol", "gene_symbol", "hgnc_symbol", "gene_name", "gene"};
  const io::Names ids = {"gene_id", "ensembl_id", "ensembl_gene_id", "entrez_id", "ncbi_gene_id"};
  io::Names any_key = symbols;
  any_key.insert(any_key.end(), ids.begin(), ids.end());
  io::TableReader reader(lines, any_key);
  if (reader.names().size() > most_columns) lines.fail("the limit is {} columns", most_columns);
  const std::vector<KeyColumn> keys = find_keys(reader, symbols, ids);
  std::vector<ColumnCount> counts;
  for (size_t column = 0; column < reader.names().size(); ++column) {
    if (std::ranges::count(keys, column, &KeyColumn::column) > 0) continue;
    if (!is_label(column_name(reader.names()[column]))) counts.push_back({column});
  }

  GeneTable table{.name = lines.name()};
  const RowRanker ranker(reader);
  const ExtentReader extents[] = {{reader, "GRCh37"}, {reader, "GRCh38"}};
  std::vector<int> ranks;
  while (reader.next()) {
    if (ranks.size() * (counts.size() + 50) > most_cells) lines.fail("the table is too large");
    std::vector<float>& row = table.rows.emplace_back();
    row.reserve(counts.size());
    for (ColumnCount& count : counts) row.push_back(count.read(reader));
    ranks.push_back(ranker.rank());
    for (const ExtentReader& extent : extents) extent.read(reader, keys, table);
    for (const auto [column, key] : keys) {
      std::string_view name = reader.cell(column);
      if (io::is_missing(name)) continue;
      if (name.starts_with("ENS")) name = without_version(name);
      size_t& chosen =
          table.row_of[key].try_emplace(to_lower(name), ranks.size() - 1).first->second;
      if (ranks.back() > ranks[chosen]) chosen = ranks.size() - 1;
    }
  }
  keep_number_columns(reader, counts, table);
  return table;
}

void GeneTables::add(GeneTable table) {
  std::vector<size_t>& places = places_.emplace_back();
  for (const std::string& column : table.columns) {
    places.push_back(std::ranges::find(columns_, column) - columns_.begin());
    if (places.back() == columns_.size()) columns_.push_back(column);
  }
  tables_.push_back(std::move(table));
}

std::vector<float> GeneTables::values_for(std::string_view id, std::string_view symbol) {
  std::vector<float> values;
  for (size_t index = 0; index < tables_.size(); ++index) {
    const std::vector<float>* row = find_row(tables_[index], id, symbol);
    if (row == nullptr) continue;
    ++tables_[index].genes_matched;
    values.resize(columns_.size(), NAN);
    for (size_t column = 0; column < places_[index].size(); ++column) {
      float& value = values[places_[index][column]];
      if (std::isnan(value)) value = (*row)[column];
    }
  }
  return values;
}

float GeneTables::value(std::string_view symbol, std::string_view column) const {
  for (const GeneTable& table : tables_) {
    const auto place = std::ranges::find(table.columns, column);
    const auto* row = place == table.columns.end() ? nullptr : find_row(table, symbol, symbol);
    if (row == nullptr) continue;
    const float value = (*row)[place - table.columns.begin()];
    if (!std::isnan(value)) return value;
  }
  return NAN;
}

}  // namespace varfed::pack
