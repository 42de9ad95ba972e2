#include "rank/ontology.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/gzip.hpp"

// The stored form is bgzip around: a tag, the version, the release, the terms, their former
// numbers, and the diseases. Like values lie together, which halves what they compress to.
namespace varfed::rank {
namespace {

constexpr std::string_view tag = "varfed ontology";
constexpr uint32_t version = 1;
constexpr size_t largest_ontology = size_t{64} << 20;

void put_strings(ByteWriter& out, const std::vector<std::string>& strings) {
  out.put_string(join(strings, "\t"));
}

std::vector<std::string> get_strings(ByteReader& in) {
  std::vector<std::string> strings;
  for (std::string_view rest = as_text(in.get_raw(in.get<uint32_t>())); !rest.empty();) {
    strings.emplace_back(take_until(rest, '\t'));
  }
  return strings;
}

void load_terms(ByteReader& in, Ontology& ontology) {
  ontology.terms.resize(in.get_count(20));
  if (ontology.terms.size() > most_terms) in.fail("it has too many terms");
  for (Term& term : ontology.terms) {
    term.name = in.get_string();
    term.synonyms = get_strings(in);
  }
  for (size_t index = 0; index < ontology.terms.size(); ++index) {
    Term& term = ontology.terms[index];
    term.number = in.get<uint32_t>();
    term.parents = in.get_array<TermId>();
    term.information = static_cast<float>(in.get<uint16_t>()) / 256;
    term.is_abnormality = in.get<uint8_t>() != 0;
    if (term.parents.size() > most_parents) in.fail("a term has too many parents");
    if (std::ranges::any_of(term.parents, [&](TermId parent) { return parent >= index; })) {
      in.fail("a term comes before its parent");
    }
    ontology.by_number.emplace(term.number, static_cast<TermId>(index));
  }
  for (size_t left = in.get_count(6); left > 0; --left) {
    const auto number = in.get<uint32_t>();
    const auto term = in.get<TermId>();
    if (term >= ontology.terms.size()) in.fail("a former id has no term");
    ontology.by_number.emplace(number, term);
  }
}

void load_diseases(ByteReader& in, Ontology& ontology) {
  ontology.diseases.resize(in.get_count(20));
  for (uint32_t index = 0; Disease& disease : ontology.diseases) {
    disease.id = in.get_string();
    disease.name = in.get_string();
    disease.traits = in.get<uint8_t>();
    disease.genes = get_strings(in);
    for (const std::string& gene : disease.genes) {
      std::vector<uint32_t>& own = ontology.by_gene[gene];
      if (own.size() == most_gene_diseases) {
        throw Error("the ontology's gene {} is over the limit of {} diseases", quote(gene),
                    own.size());
      }
      own.push_back(index);
    }
    ++index;
  }
  for (Disease& disease : ontology.diseases) disease.signs = in.get_array<TermId>();
  for (Disease& disease : ontology.diseases) {
    disease.percents = in.get_array<uint8_t>();
    disease.quotable = in.get_array<uint8_t>();
    if (disease.percents.size() != disease.signs.size() ||
        disease.quotable.size() != disease.signs.size() ||
        std::ranges::any_of(disease.signs, [&](TermId t) { return t >= ontology.terms.size(); }) ||
        std::ranges::any_of(disease.percents, [](uint8_t percent) { return percent > 100; })) {
      in.fail("a disease has a sign that cannot be");
    }
  }
}

}  // namespace

std::string Term::id() const { return text("HP:{:07}", number); }

std::string gene_key(std::string_view symbol) {
  std::string key(symbol);
  for (char& c : key) c = to_upper(c);
  return key;
}

std::optional<uint32_t> term_number(std::string_view id) {
  if (id.size() != 10 || !equal_ignoring_case(id.substr(0, 2), "HP") ||
      (id[2] != ':' && id[2] != '_') || !std::ranges::all_of(id.substr(3), is_digit)) {
    return std::nullopt;
  }
  return static_cast<uint32_t>(*parse_integer(id.substr(3)));
}

std::optional<TermId> Ontology::find(std::string_view id) const {
  const auto number = term_number(id);
  const auto found = number ? by_number.find(*number) : by_number.end();
  return found == by_number.end() ? std::nullopt : std::optional(found->second);
}

std::span<const uint32_t> Ontology::diseases_of(std::string_view gene) const {
  const auto found = by_gene.find(gene_key(gene));
  return found == by_gene.end() ? std::span<const uint32_t>() : found->second;
}

std::vector<TermId> Ontology::lineage(TermId term) const {
  std::vector<TermId> found{term};
  std::vector<bool> seen(terms.size());
  for (size_t next = 0; next < found.size(); ++next) {
    for (const TermId parent : terms[found[next]].parents) {
      if (!seen[parent]) found.push_back(parent);
      seen[parent] = true;
    }
  }
  return found;
}

Bytes save_ontology(const Ontology& ontology) {
  ByteWriter out;
  out.put_raw(as_bytes(tag));
  out.put(version);
  out.put_string(ontology.release);
  out.put(static_cast<uint32_t>(ontology.terms.size()));
  for (const Term& term : ontology.terms) {
    out.put_string(term.name);
    put_strings(out, term.synonyms);
  }
  for (const Term& term : ontology.terms) {
    out.put(term.number);
    out.put_array(term.parents);
    out.put(static_cast<uint16_t>(term.information * 256));
    out.put(static_cast<uint8_t>(term.is_abnormality));
  }
  out.put(static_cast<uint32_t>(ontology.by_number.size() - ontology.terms.size()));
  for (const auto& [number, term] : ontology.by_number) {
    if (ontology.terms[term].number == number) continue;
    out.put(number);
    out.put(term);
  }
  out.put(static_cast<uint32_t>(ontology.diseases.size()));
  for (const Disease& disease : ontology.diseases) {
    out.put_string(disease.id);
    out.put_string(disease.name);
    out.put(disease.traits);
    put_strings(out, disease.genes);
  }
  for (const Disease& disease : ontology.diseases) out.put_array(disease.signs);
  for (const Disease& disease : ontology.diseases) {
    out.put_array(disease.percents);
    out.put_array(disease.quotable);
  }

  std::string packed;
  io::BgzipCompressor().append(as_text(out.bytes()), packed);
  io::BgzipCompressor::append_end_marker(packed);
  return {packed.begin(), packed.end()};
}

Ontology load_ontology(io::Source& compiled) {
  const Bytes bytes = io::read_all(*io::decompressed(compiled), largest_ontology);
  if (!as_text(bytes).starts_with(tag)) throw Error("{} is not an ontology", compiled.name());
  ByteReader in(ByteView(bytes).subspan(tag.size()), compiled.name());
  if (in.get<uint32_t>() != version) throw Error("{} needs a newer varfed", compiled.name());
  Ontology ontology{.release = in.get_string()};
  load_terms(in, ontology);
  load_diseases(in, ontology);
  in.expect_end();
  return ontology;
}

void spell_plainly(std::string_view wording, std::string& plain) {
  plain.clear();
  bool in_word = false;
  for (const char written : wording) {
    const char c = to_lower(written);
    const bool is_letter = is_digit(c) || (c >= 'a' && c <= 'z') || (c & 0x80) != 0;
    if (is_letter && !in_word) plain += ' ';
    if (is_letter) plain += c;
    in_word = is_letter;
  }
}

std::vector<FoundTerm> search_terms(const Ontology& ontology, std::string_view typed, size_t most) {
  if (const auto term = ontology.find(trim(typed))) {
    return {{*term, ontology.terms[*term].name}};
  }
  std::string query, plain;
  spell_plainly(typed.substr(0, 300), query);
  std::vector<std::string> words;
  for (const std::string_view word : split(query, ' ')) {
    if (!word.empty()) words.push_back(text(" {}", word));
  }
  if (words.empty()) return {};

  // An exact wording comes first, a name before a synonym; then the terms that patients often have.
  using Order = std::tuple<int, float, TermId, std::string_view>;
  std::vector<Order> found;
  for (size_t index = 0; index < ontology.terms.size(); ++index) {
    const Term& term = ontology.terms[index];
    std::optional<Order> best;
    for (size_t at = 0; term.is_abnormality && at <= term.synonyms.size(); ++at) {
      const std::string& wording = at == 0 ? term.name : term.synonyms[at - 1];
      spell_plainly(wording, plain);
      const auto is_there = [&](const auto& word) { return plain.find(word) != std::string::npos; };
      if (!std::ranges::all_of(words, is_there)) continue;
      const float cost = term.information + static_cast<float>(wording.size()) / 8 +
                         (at == 0 ? 0 : 1) + (plain.starts_with(query) ? 0 : 2);
      const Order order{plain == query ? at > 0 : 2, cost, static_cast<TermId>(index), wording};
      if (!best || order < *best) best = order;
    }
    if (best) found.push_back(*best);
  }
  std::ranges::sort(found);
  found.resize(std::min(found.size(), most));
  std::vector<FoundTerm> terms;
  for (const auto& [tier, cost, term, wording] : found) terms.push_back({term, wording});
  return terms;
}

}  // namespace varfed::rank
