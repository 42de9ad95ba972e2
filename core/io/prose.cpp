#include "io/prose.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "base/strings.hpp"

namespace varfed::io {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_symbol = 40;

/// What a report calls the lines that lead up to a variant.
constexpr std::string_view labels =
    "gene symbol transcript refseq reference sequence variant variants";

size_t no_coordinates(std::string_view /*words*/) { return 0; }

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_word_character(char c) { return is_digit(c) || is_capital(to_upper(c)); }

size_t length_while(std::string_view characters, bool (*test)(char)) {
  return static_cast<size_t>(std::ranges::find_if_not(characters, test) - characters.begin());
}

bool is_one_of(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (equal_ignoring_case(word, take_until(words, ' '))) return true;
  }
  return false;
}

bool looks_like_gene(std::string_view word) {
  constexpr std::string_view other_capitals =
      "ACMG AD AND BA1 BENIGN BP4 BP7 BS1 BS2 CDNA CLASS CNV DNA EXON GENE GRCH37 GRCH38 HET HG19 "
      "HG38 HGVS HOM ID "
      "IN LB LIKELY LOF LP MANE MLPA NGS OF OMIM OR PCR PM1 PM2 PM3 PM5 PP3 PS1 PS2 PS3 PS4 PVS1 "
      "RNA SNP "
      "SNV THE VAF VARIANT VUS WES WGS";
  if (word.size() < 2 || word.size() > longest_symbol || !is_capital(word[0])) return false;
  const bool in_capitals = std::ranges::all_of(word, [](char c) { return c == to_upper(c); });
  // No symbol is as long as PATHOGENIC without a digit or a hyphen.
  if (word.size() >= 9 && std::ranges::all_of(word, is_capital)) return false;
  const bool open_frame = word[0] == 'C' && word.find("orf") <= 3;
  return (in_capitals || open_frame) && !is_one_of(word, other_capitals);
}

struct Token {
  enum Kind : uint8_t { word, accession, coordinates, rsid, dna, protein };

  Kind kind = word;
  std::string_view before;  ///< the punctuation since the last token
  std::string_view text;    ///< of a change, without its prefix
  char prefix = 0;          ///< the letter of "c." or "p.", if it was written

  bool is_change() const { return kind == dna || kind == protein; }
  bool is_gene() const { return kind == word && looks_like_gene(text); }
  /// Whether it goes on from the last token, rather than starting a new item or sentence.
  bool is_joined() const { return before.find_first_of(",;.") == npos; }
};

size_t accession_length(std::string_view rest) {
  for (const std::string_view prefix :
       {"NM_", "NR_", "NP_", "XM_", "XR_", "XP_", "NC_", "NG_", "LRG_", "ENST", "ENSP"}) {
    if (rest.size() <= prefix.size() || !is_digit(rest[prefix.size()]) ||
        !equal_ignoring_case(rest.substr(0, prefix.size()), prefix)) {
      continue;
    }
    // Digits, and then such as ".4", ".9_4" or "t1".
    size_t end = prefix.size() - 1;
    do {
      end += 1 + length_while(rest.substr(end + 1), is_digit);
    } while (end + 1 < rest.size() && is_digit(rest[end + 1]) && end < longest_symbol &&
             std::string_view("._tp").find(rest[end]) != npos);
    return std::min(end, longest_symbol);
  }
  return 0;
}

/// How much of `rest` is a change of this kind; 0 if none is.
size_t change_length(Token::Kind kind, std::string_view rest) {
  const size_t size = rest.size();
  const bool found = kind == Token::dna ? take_dna_change(rest).has_value()
                                        : take_residue_change(rest).has_value();
  return found ? size - rest.size() : 0;
}

/// A change after "c." or the like. `rest` moves past it.
std::optional<Token> take_prefixed_change(std::string_view& rest) {
  if (rest.size() < 3 || rest[1] != '.') return std::nullopt;
  const char prefix = to_lower(rest[0]);
  if (std::string_view("cngmrp").find(prefix) == npos) return std::nullopt;
  Token token = {.kind = prefix == 'p' ? Token::protein : Token::dna, .prefix = prefix};
  std::string_view body = rest.substr(rest[2] == ' ' || rest[2] == '[' ? 3 : 2);
  size_t length = change_length(token.kind, body);
  if (length == 0) {
    const auto word = [&rest](size_t most) {
      const std::string_view start = rest.substr(2, most);
      return start.substr(0, start.find_first_of(" \t,\"'"));
    };
    // "p.?" and "p.(=)" say nothing, and "p. 12" is a page.
    if (std::ranges::none_of(word(longest_symbol), is_digit)) return std::nullopt;
    body = word(longest_name);
    body = body.substr(0, body.find_last_not_of(".;:") + 1);
    length = body.size();
  }
  token.text = body.substr(0, length);
  rest.remove_prefix(static_cast<size_t>(body.data() - rest.data()) + length);
  return token;
}

/// A hyphen joins "NKX2-1", and parts "BRAF-V600E".
size_t word_length(std::string_view rest) {
  size_t end = length_while(rest, is_word_character);
  while (end + 1 < rest.size() && rest[end] == '-' && is_word_character(rest[end + 1]) &&
         change_length(Token::protein, rest.substr(end + 1)) == 0) {
    end += 1 + length_while(rest.substr(end + 1), is_word_character);
  }
  // "BRCA1c.181T>G" and "BRCA1-c.181T>G"
  const bool ends_in_prefix = end > 2 && rest.substr(end).starts_with('.') &&
                              (rest[end - 1] == 'c' || rest[end - 1] == 'p') &&
                              rest[end - 2] == to_upper(rest[end - 2]);
  return ends_in_prefix ? end - 1 - (rest[end - 2] == '-') : end;
}

Token take_token(std::string_view& rest, const Token* last, std::string_view before,
                 CoordinatesLength coordinates_length) {
  const auto take = [&rest](Token::Kind kind, size_t length, char prefix = 0) {
    const Token token = {.kind = kind, .text = rest.substr(0, length), .prefix = prefix};
    rest.remove_prefix(length);
    return token;
  };
  if (const size_t length = coordinates_length(rest)) return take(Token::coordinates, length);
  if (const size_t length = accession_length(rest)) return take(Token::accession, length);
  if (const std::optional<Token> change = take_prefixed_change(rest)) return *change;
  if (const size_t length = change_length(Token::protein, rest))
    return take(Token::protein, length);
  if (const size_t length = is_digit(rest[0]) ? change_length(Token::dna, rest) : 0) {
    // The second of "c.[76A>C];[83G>C]" shares the first's prefix. "185delAG" has none.
    const bool is_allele = last != nullptr && last->kind == Token::dna &&
                           before.find(';') != npos && before.find_first_of(" -*") == npos;
    return take(Token::dna, length, is_allele ? last->prefix : '\0');
  }
  if (rest.starts_with("IVS") && rest.size() > 3 && is_digit(rest[3])) {
    const std::string_view old_name = rest.substr(0, longest_symbol);
    return take(Token::dna, std::min(old_name.find_first_of(" \t,;.)"), old_name.size()));
  }
  const size_t length = word_length(rest);
  const bool is_rsid = length > 2 && length <= longest_symbol && rest.starts_with("rs") &&
                       length_while(rest.substr(2), is_digit) == length - 2;
  return take(is_rsid ? Token::rsid : Token::word, length);
}

std::vector<Token> tokens_of(std::string_view rest, CoordinatesLength coordinates_length) {
  std::vector<Token> tokens;
  while (true) {
    const std::string_view before =
        rest.substr(0, length_while(rest, [](char c) { return !is_word_character(c); }));
    rest.remove_prefix(before.size());
    if (rest.empty()) break;
    const Token* last = tokens.empty() ? nullptr : &tokens.back();
    tokens.push_back(take_token(rest, last, before, coordinates_length));
    tokens.back().before = before;
  }
  // The genes C1S and F2R are spelt like protein changes, but stand where a gene does.
  bool has_gene = false;
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    Token& token = tokens[at];
    const bool skips = tokens[at + 1].kind == Token::accession && at + 2 < tokens.size();
    const Token& next = tokens[at + 1 + skips];
    const bool follows_gene = at > 0 && tokens[at - 1].is_gene();
    if (token.kind == Token::protein && token.prefix == 0 && next.is_change() &&
        next.before.find('(') == npos && !follows_gene &&
        (!has_gene || (next.prefix != 0 && next.is_joined())) && looks_like_gene(token.text)) {
      token.kind = Token::word;
    }
    has_gene |= token.is_gene();
  }
  return tokens;
}

void add_change(const Token& token, VariantName& name) {
  std::string& change = token.kind == Token::dna ? name.dna : name.protein;
  if (token.kind == Token::protein) change = "p.";
  if (token.kind == Token::dna && token.prefix != 0) change = {token.prefix, '.'};
  change += token.text;
  std::erase(change, ' ');
}

/// Takes a gene or an accession. Of two accessions, a transcript's counts.
bool add_reference(const Token& token, VariantName& name) {
  if (token.is_gene() && name.gene.empty()) name.gene = token.text;
  if (token.kind != Token::accession) return token.is_gene();
  const bool is_genomic = name.accession.starts_with("NC_") || name.accession.starts_with("NG_");
  if (name.accession.empty() || is_genomic) name.accession = token.text;
  return true;
}

/// Gives each change the gene and accession that belong to it.
class NameBuilder {
 public:
  NameBuilder(std::span<const Token> tokens, const VariantName& heading)
      : tokens_(tokens), heading_(heading) {}

  /// The name whose first change is at `at`, which moves past it.
  VariantName take(size_t& at) {
    VariantName name;
    const std::span<const Token> before = tokens_.subspan(unused_, at - unused_);
    add_change(tokens_[at++], name);
    take_second_change(at, name);
    if (name.dna.starts_with("g.")) add_chromosome(before, name);
    // Those of "BRCA1 (NM_007294.4): c.181T>G" stand just before it.
    for (auto token = before.rbegin(); token != before.rend() && add_reference(*token, name);) {
      ++token;
    }
    take_later_references(at, name);
    const std::string_view word = before.empty() ? "" : before.back().text;
    const bool could_be_gene = !word.empty() && word.size() <= longest_symbol &&
                               !is_digit(word[0]) && !is_one_of(word.substr(0, 4), "exon intr");
    // "brca1" is a fair guess, and "cftr" the last. The pack will tell.
    if (is_bare(name) && could_be_gene && std::ranges::any_of(word, is_digit)) name.gene = word;
    for (auto token = before.rbegin(); token != before.rend() && is_bare(name); ++token) {
      add_reference(*token, name);
    }
    if (is_bare(name) && !name.dna.starts_with("m.")) {
      name.accession = last_.accession;
      name.gene = last_.gene;
      ahead_ = std::max(ahead_, at);
      while (is_bare(name) && ahead_ < tokens_.size() && !add_reference(tokens_[ahead_], name)) {
        ++ahead_;
      }
      if (is_bare(name)) name = {heading_.accession, heading_.gene, name.dna, name.protein};
      if (is_bare(name) && could_be_gene && !is_one_of(word, labels)) name.gene = word;
    }
    unused_ = at;
    return last_ = name;
  }

 private:
  static bool is_bare(const VariantName& name) {
    return name.gene.empty() && name.accession.empty();
  }

  /// "chr17:g.", or "chr17(GRCh37):g." with the build in the gene's place.
  static void add_chromosome(std::span<const Token> before, VariantName& name) {
    const bool has_build =
        before.size() > 1 && is_one_of(before.back().text, "GRCh37 GRCh38 hg19 hg38");
    if (before.empty() || !is_chromosome_name(before[before.size() - 1 - has_build].text)) return;
    name.accession = before[before.size() - 1 - has_build].text;
    if (has_build) name.gene = before.back().text;
  }

  /// "c.181T>G (p.Cys61Gly)" is one name, in either order, and so it is with "(rs28897672)".
  void take_second_change(size_t& at, VariantName& name) const {
    const bool skips = at < tokens_.size() && tokens_[at].kind == Token::accession &&
                       tokens_[at].text.find('P') <= 3;
    const size_t next = at + skips;
    const Token::Kind other = name.dna.empty() ? Token::dna : Token::protein;
    if (next < tokens_.size() && tokens_[next].kind == other &&
        (other == Token::protein || tokens_[next].before.find_first_of(",;") == npos)) {
      add_change(tokens_[next], name);
      at = next + 1;
    }
    at +=
        at < tokens_.size() && tokens_[at].kind == Token::rsid && tokens_[at].before.ends_with('(');
  }

  /// Whether the genes and accessions from `at` on lead up to a change of their own.
  bool leads_to_change(size_t at, bool across_commas) const {
    const size_t end = std::min(at + most_words, tokens_.size());
    while (at < end && (tokens_[at].is_gene() || tokens_[at].kind == Token::accession)) ++at;
    return at < end && tokens_[at].is_change() && (across_commas || tokens_[at].is_joined());
  }

  /// "... (NM_007294.4)", "... BRCA1" or "... variant in the BRCA1 gene".
  void take_later_references(size_t& at, VariantName& name) const {
    bool is_announced = true;
    const size_t end = std::min(at + most_words, tokens_.size());
    for (size_t next = at; next < end && tokens_[next].kind <= Token::accession; ++next) {
      const Token& token = tokens_[next];
      const bool is_accession = token.kind == Token::accession;
      if (is_one_of(token.text, "and but or") || (!token.is_joined() && !is_accession)) return;
      if (is_accession || token.is_gene()) {
        const bool is_wanted = is_accession ? name.accession.empty() : is_bare(name);
        if (!is_wanted || !(is_announced || token.before.ends_with('(')) ||
            leads_to_change(next, !token.is_joined())) {
          return;
        }
        add_reference(token, name);
        at = next + 1;
      }
      is_announced = at == next + 1 || is_one_of(token.text, "in of on transcript") ||
                     (is_announced && is_one_of(token.text, "the gene"));
    }
  }

  static constexpr size_t most_words = 8;  ///< between a change and what belongs to it

  std::span<const Token> tokens_;
  const VariantName& heading_;
  size_t unused_ = 0;  ///< the first token that is not part of an earlier name
  size_t ahead_ = 0;   ///< no reference lies between the last name and this
  VariantName last_;
};

}  // namespace

std::string_view plain_line(std::string_view line, std::string& storage) {
  if (std::ranges::any_of(line, [](char c) { return (c & 0x80) != 0 || c == '&'; })) {
    constexpr std::pair<std::string_view, std::string_view> plain[] = {
        {"\u2010", "-"},  {"\u2011", "-"},  {"\u2012", "-"},     {"\u2013", "-"},
        {"\u2014", "-"},  {"\u2212", "-"},  {"\u00a0", " "},     {"\u2009", " "},
        {"\u200a", " "},  {"\u202f", " "},  {"\u200b", ""},      {"\u00ad", ""},
        {"\u2018", "'"},  {"\u2019", "'"},  {"\u201c", "\""},    {"\u201d", "\""},
        {"\u2192", ">"},  {"\uff1e", ">"},  {"&gt;", ">"},       {"\u2217", "*"},
        {"\u2022", "* "}, {"\u00b7", "* "}, {"\u0394", "delta"}, {"\u2206", "delta"}};
    storage.clear();
    while (!line.empty()) {
      const auto* found =
          std::ranges::find_if(plain, [line](auto pair) { return line.starts_with(pair.first); });
      storage += found != std::end(plain) ? found->second : line.substr(0, 1);
      line.remove_prefix(found != std::end(plain) ? found->first.size() : 1);
    }
    line = storage;
  }
  line = trim(line);
  const size_t digits = length_while(line, is_digit);
  const size_t mark = line.substr(digits).find_first_of(digits > 0 ? ".)" : "-*>");
  const bool has_bullet = mark == 0 && line.substr(digits + 1).find_first_of(" \t") == 0;
  return has_bullet ? trim(line.substr(digits + 1)) : line;
}

std::vector<Mention> find_mentions(std::string_view line, CoordinatesLength coordinates_length,
                                   const VariantName& heading) {
  const std::vector<Token> tokens = tokens_of(line, coordinates_length);
  std::vector<Mention> mentions;
  NameBuilder names(tokens, heading);
  for (size_t at = 0; at < tokens.size();) {
    const Token& token = tokens[at];
    if (token.is_change()) {
      mentions.push_back({names.take(at).written(), true});
      continue;
    }
    if (token.kind > Token::accession) {
      mentions.push_back({std::string(token.text), token.kind == Token::rsid});
    }
    ++at;
  }
  return mentions;
}

bool add_heading(std::string_view line, VariantName& heading) {
  VariantName found;
  for (const Token& token : tokens_of(line, no_coordinates)) {
    if (is_one_of(token.text, labels)) continue;
    if ((token.is_gene() && !found.gene.empty()) || !add_reference(token, found)) {
      heading = {};
      return false;
    }
  }
  if (!found.gene.empty())
    heading = {.accession = heading.gene.empty() ? heading.accession : "", .gene = found.gene};
  if (!found.accession.empty()) heading.accession = found.accession;
  return true;
}

bool is_chromosome_name(std::string_view word) {
  if (word.starts_with("NC_")) return true;
  if (equal_ignoring_case(word.substr(0, 3), "chr")) word.remove_prefix(3);
  return (word.size() <= 2 && parse_integer(word) > 0) || is_one_of(word, "X Y M MT");
}

bool may_tell_of_variant(std::string_view line) {
  const std::vector<Token> tokens = tokens_of(line, no_coordinates);
  return std::ranges::any_of(line, is_digit) || std::ranges::any_of(tokens, &Token::is_gene);
}

bool is_courtesy(std::string_view line) {
  return line.ends_with(':') || line.ends_with(',') ||
         is_one_of(line.substr(0, length_while(line, is_word_character)),
                   "dear hi hello hey good please could can thanks thank many kind best regards "
                   "cheers yours");
}

}  // namespace varfed::io
