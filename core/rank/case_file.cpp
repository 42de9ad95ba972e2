#include "rank/case_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "privacy/passphrase.hpp"
#include "rank/ranking_json.hpp"

// A case file is a tag, the version and a privacy::Lock, then the rest under ChaCha20-Poly1305: the
// JSON and each file, after their lengths. The key depends on all that stands before it.
namespace varfed::rank {
namespace {

using nlohmann::json;

constexpr std::string_view tag = "varfed case\n";
constexpr uint32_t version = 1;
constexpr uint32_t watched_ranks = 10;

/// The columns whose change could change a classification, with their names in a sentence.
constexpr std::pair<const char*, std::string_view> watched_columns[] = {
    {"consequence", "the consequence"},   {"hgvs_c", "the name"},
    {"call", "the prediction"},           {"evidence", "the computational evidence"},
    {"population_af", "the frequency"},   {"clinvar", "ClinVar's class"},
    {"clinvar_stars", "ClinVar's stars"}, {"lab_class", "this lab's class"}};

privacy::Secret key_for(ByteView header, const privacy::Lock& lock, std::string_view passphrase) {
  return privacy::derive(privacy::stretch(passphrase, lock), "varfed case", {header});
}

/// Each ranked allele by its key, as it stands in its best candidate.
json describe_alleles(const Ranking& ranking) {
  json alleles = json::object();
  for (const Candidate& candidate : ranking.candidates()) {
    for (const FamilyAllele* one : candidate.alleles) {
      const std::string key = key_of(*one->allele);
      if (alleles.contains(key)) continue;
      json& entry = alleles[key] = {
          {"rank", candidate.rank},
          {"gene", candidate.gene->symbol},
          {"disease", candidate.disease != nullptr ? json(candidate.disease->name) : json()},
          {"inheritance", name_of(candidate.segregation.mode)}};
      const json result = result_json(*one->allele);
      for (const auto& [column, words] : watched_columns)
        entry[column] = result.value(column, json());
    }
  }
  return alleles;
}

std::string title_of(const std::string& key, const json& entry) {
  const json& name = entry.at("hgvs_c");
  return text("{} {}", entry.at("gene").get<std::string>(),
              name.is_string() ? name.get<std::string>() : key);
}

void compare(std::string_view what, const json& old, const json& now,
             std::vector<std::string>& changes) {
  const auto show = [](const json& value) {
    if (value.is_number()) return text("{:g}", value.get<double>());
    return value.is_null() ? "none" : value.get<std::string>();
  };
  if (old != now) changes.push_back(text("{} was {}, and is now {}", what, show(old), show(now)));
}

void compare_allele(const std::string& key, const json& old, const json& now, bool is_watched,
                    std::vector<std::string>& changes) {
  const std::string title = title_of(key, old);
  const auto compare_field = [&](const char* field, std::string_view words) {
    if (old.contains(field))
      compare(text("{}: {}", title, words), old[field], now.at(field), changes);
  };
  // Any allele matters once ClinVar or the lab calls it pathogenic.
  for (const auto& [column, words] : watched_columns) {
    const bool is_class = std::string_view(words).ends_with("class");
    if (is_watched || is_class) compare_field(column, words);
  }
  if (!is_watched) return;
  compare_field("rank", "the gene's rank");
  compare_field("disease", "the disease that fits best");
  compare_field("inheritance", "the inheritance");
}

}  // namespace

Bytes seal_case(const Case& content, std::string_view passphrase, const privacy::Secret& entropy) {
  privacy::check_passphrase(passphrase);
  size_t size = content.json.size();
  for (const Bytes& file : content.files) size += file.size() + sizeof(uint32_t);
  if (size + 1024 > largest_case) throw Error("a case may hold {} MB at most", largest_case >> 20);
  ByteWriter plain;
  plain.put_string(content.json);
  plain.put(static_cast<uint32_t>(content.files.size()));
  for (const Bytes& file : content.files) plain.put_array(file);

  const privacy::Lock lock = privacy::new_lock(entropy);
  ByteWriter out;
  out.put_raw(as_bytes(tag));
  out.put(version);
  out.put(lock);
  out.put_raw(privacy::encrypt_once(key_for(out.bytes(), lock, passphrase), plain.bytes()));
  return out.take();
}

Case open_case(ByteView file, const std::string& name, std::string_view passphrase) {
  if (!as_text(file).starts_with(tag)) throw Error("{} is not a saved case", name);
  if (file.size() > largest_case)
    throw Error("{} is over the limit of {} MB", name, largest_case >> 20);
  ByteReader in(file.subspan(tag.size()), name);
  if (in.get<uint32_t>() != version) throw Error("{} was saved by a newer varfed", name);
  const auto lock = in.get<privacy::Lock>();
  if (!lock.is_affordable()) in.fail("its lock is not one that varfed makes");
  const ByteView header = file.first(file.size() - in.remaining());
  const auto plain =
      privacy::decrypt_once(key_for(header, lock, passphrase), file.subspan(header.size()));
  if (!plain) throw Error("that is not the passphrase of {}, or the file is damaged", name);

  ByteReader rest(*plain, name);
  Case content{rest.get_string()};
  for (size_t left = rest.get_count(sizeof(uint32_t)); left > 0; --left) {
    content.files.push_back(rest.get_array<uint8_t>());
  }
  rest.expect_end();
  return content;
}

json take_snapshot(const Ranking& ranking, const std::vector<std::string>& shortlist,
                   json versions) {
  versions["ontology"] = ranking.ontology().release;
  return {{"versions", versions}, {"shortlist", shortlist}, {"alleles", describe_alleles(ranking)}};
}

std::vector<std::string> list_changes(const json& snapshot, const Ranking& ranking,
                                      json versions) try {
  std::vector<std::string> changes;
  versions["ontology"] = ranking.ontology().release;
  const json& shortlist = snapshot.at("shortlist");
  const json &before = snapshot.at("alleles"), after = describe_alleles(ranking);
  const auto is_watched = [&](const std::string& key, const json& entry) {
    return entry.at("rank").get<double>() <= watched_ranks ||
           std::ranges::any_of(shortlist, [&](const json& listed) { return listed == key; });
  };
  for (const auto& [key, old] : before.items()) {
    if (after.contains(key)) {
      compare_allele(key, old, after[key], is_watched(key, old) || is_watched(key, after[key]),
                     changes);
    } else if (is_watched(key, old)) {
      changes.push_back(text("{} is no longer a candidate", title_of(key, old)));
    }
  }
  for (const auto& [key, now] : after.items()) {
    if (before.contains(key) || !is_watched(key, now)) continue;
    changes.push_back(
        text("{} is a new candidate, at rank {}", title_of(key, now), now.at("rank").get<int>()));
  }
  std::ranges::stable_sort(
      changes, {}, [](const std::string& change) { return change.substr(0, change.find(' ')); });
  for (const auto& [name, now] : versions.items()) {
    compare(text("The {}", name), snapshot.at("versions").value(name, json()), now, changes);
  }
  return changes;
} catch (const json::exception&) {
  throw Error("the case's record of its ranking is damaged");
}

}  // namespace varfed::rank
