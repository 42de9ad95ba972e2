#include "rank/panel.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "io/json.hpp"
#include "io/prose.hpp"
#include "io/table.hpp"
#include "rank/ontology.hpp"
#include "score/gene_list.hpp"

namespace varfed::rank {
namespace {

constexpr size_t largest_json = size_t{32} << 20;
constexpr size_t longest_list_line = size_t{1} << 20;
/// PanelApp rates a gene 3 or more where it is fit for diagnosis, 2 for amber and below for red.
constexpr int64_t green = 3;

const io::Names gene_headings = {"Gene Symbol", "HGNC symbol", "Approved symbol", "Symbol",
                                 "Gene",        "Genes",       "Gene name",       "Entity Name"};

struct PanelReader {
  io::LineReader& lines;
  Panel panel;
  size_t not_green = 0;
  size_t not_genes = 0;
  std::string storage;

  void add(std::string_view symbol) {
    if (symbol.empty()) return;
    const auto is_allowed = [](char c) {
      return is_digit(c) || (to_upper(c) >= 'A' && to_upper(c) <= 'Z') ||
             std::string_view("-_.@").find(c) != std::string_view::npos;
    };
    // A spreadsheet turns SEPT9 into 9-Sep, and no symbol starts with a digit.
    if (is_digit(symbol[0]) || symbol.size() > 40 || !std::ranges::all_of(symbol, is_allowed)) {
      lines.fail("{} is not a gene symbol", quote(symbol));
    }
    if (panel.genes.size() == most_panel_genes)
      lines.fail("the limit is {} genes", most_panel_genes);
    panel.genes.emplace_back(symbol);
  }

  void read_list() {
    for (std::string_view line; lines.next(line);) {
      if (line.size() > longest_list_line) lines.fail("the line is over the limit of 1 MiB");
      std::string words(io::plain_line(take_until(line, '#'), storage));
      std::ranges::replace_if(
          words, [](char c) { return c == '\t' || c == ',' || c == ';' || c == '"'; }, ' ');
      for (const std::string_view word : split(words, ' ')) add(word);
    }
  }

  void read_table() {
    io::TableReader table(lines, gene_headings);
    const size_t symbol = table.require(gene_headings);
    const auto rating = table.find({"GEL_Status"});
    const auto kind = table.find({"Entity type"});
    const auto name = table.find({"Level4"});
    const auto version = table.find({"version"});
    while (table.next()) {
      if (name && version) panel.name = text("{} {}", table.cell(*name), table.cell(*version));
      if (rating && table.integer(*rating) < green) {
        ++not_green;
      } else if (kind && !equal_ignoring_case(table.cell(*kind), "gene")) {
        ++not_genes;
      } else if (!io::is_missing(table.cell(symbol))) {
        add(io::plain_line(table.cell(symbol).substr(0, longest_list_line), storage));
      }
    }
  }

  void read_json() {
    const nlohmann::json whole = io::read_json(lines, largest_json);
    try {
      const auto string = [](const auto& object, const char* key) {
        return object.at(key).template get<std::string>();
      };
      panel.name = text("{} {}", string(whole, "name"), string(whole, "version"));
      for (const auto& gene : whole.at("genes")) {
        const std::string symbol = string(gene, "entity_name");
        if (parse_integer(string(gene, "confidence_level")).value_or(0) < green) {
          ++not_green;
        } else {
          add(symbol);
        }
      }
      for (const char* key : {"strs", "regions"}) {
        not_genes += whole.contains(key) ? whole[key].size() : 0;
      }
    } catch (const nlohmann::json::exception&) {
      throw Error("{} is not a panel as PanelApp writes it", lines.name());
    }
  }
};

bool has_gene_heading(std::string_view start) {
  for (std::string_view rest = start; !rest.empty();) {
    const size_t end = std::min(rest.find_first_of("\t\n,;\"#"), rest.size());
    std::string cell(trim(rest.substr(0, end)));
    std::ranges::replace(cell, '_', ' ');
    const auto is_cell = [&](auto heading) { return equal_ignoring_case(cell, heading); };
    if (std::ranges::any_of(gene_headings, is_cell)) return true;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return false;
}

}  // namespace

Panel make_panel(std::string name, std::vector<std::string> symbols) {
  for (std::string& symbol : symbols) symbol = gene_key(symbol);
  std::ranges::sort(symbols);
  symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
  return {std::move(name), std::move(symbols)};
}

Panel read_panel(io::Source& source, std::vector<std::string>& notes) {
  io::LineReader lines(source);
  PanelReader reader{lines, {.name = source.name()}};
  if (io::is_json(lines)) {
    reader.read_json();
  } else if (has_gene_heading(lines.preview().substr(0, 4096))) {
    reader.read_table();
  } else {
    reader.read_list();
  }
  std::vector<std::string>& genes = reader.panel.genes;
  if (genes.empty()) {
    throw Error("{} names no {}gene", source.name(), reader.not_green > 0 ? "green " : "");
  }
  if (reader.not_green > 0) {
    notes.push_back(text("Amber and red entries of the panel left out: {}", reader.not_green));
  }
  if (reader.not_genes > 0) {
    notes.push_back(text("Repeats and regions of the panel not searched: {}", reader.not_genes));
  }
  return make_panel(reader.panel.name, std::move(genes));
}

std::vector<std::string> gap_warnings(const std::vector<std::string>& genes,
                                      const pack::Pack& pack) {
  const auto [unknown, not_analysed] = score::find_gene_gaps(genes, pack);
  std::vector<std::string> warnings;
  if (!unknown.empty()) warnings.push_back("The pack has no gene called " + join(unknown, ", "));
  if (!not_analysed.empty()) {
    warnings.push_back("The pack lacks coding sequence of " + join(not_analysed, ", "));
  }
  return warnings;
}

}  // namespace varfed::rank
