#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "federate/document.hpp"
#include "federate/study.hpp"

// A study file is JSON: the terms, and the creator's signature on their hash, which is taken with
// sorted keys and no spaces. The first 192 bits of that hash are the study's fingerprint.
namespace varfed::federate {
namespace {

constexpr size_t sealed_key_size = 80;
/// Switching noise off takes these very words, so that no missing field can do it.
constexpr std::string_view no_noise = "none: the members see exact sums";
constexpr std::string_view gaussian_noise = "discrete Gaussian";

void check_roster(const Study& study) {
  std::set<privacy::ExchangeKey> keys;
  std::set<std::string> names;
  for (const auto& member : study.members) {
    check_name(member.name);
    if (!keys.insert(privacy::sealing_key(member.key)).second) {
      throw Error("the key of {} is listed twice", member.name);
    }
    if (!names.insert(to_lower(member.name)).second) {
      throw Error("two members are called {}", member.name);
    }
  }
  const size_t sites = study.sites().size();
  if (sites > most_sites || study.members.size() > most_members) {
    throw Error("a study has at most {} sites with data, and {} members", most_sites, most_members);
  }
  if (study.colluders < 1 || study.colluders > most_sites) {
    throw Error("the number of members that may collude must be from 1 to {}", most_sites - 2);
  }
  if (privacy::sum_threshold(sites, study.colluders) > sites) {
    throw Error("a study in which {} may collude needs at least {} sites with data, and has {}",
                study.colluders, study.colluders + 2, sites);
  }
  const size_t cohort = study.sampling.cohort;
  if (cohort != 0 && (cohort < study.colluders + 2 || cohort > sites)) {
    throw Error("a sampled cohort must have from {} to {} sites", study.colluders + 2, sites);
  }
}

void check_terms(const Study& study) {
  check_name(study.name);
  check_name(study.varfed_version);
  check_roster(study);
  parse_address(study.aggregator);
  std::set<std::string> builds;
  for (const StudyPack& pack : study.packs) {
    check_name(pack.build);
    check_name(pack.fingerprint);
    if (!builds.insert(pack.build).second) throw Error("two packs are of {}", pack.build);
  }
  if (study.deadline <= 0 || study.deadline > latest_time) throw Error("a study needs a deadline");
  if (!study.budget) return;
  const auto [epsilon, delta] = *study.budget;
  if (!(epsilon >= 0.01 && epsilon <= 1000)) throw Error("ε must be from 0.01 to 1000");
  if (!(delta >= 1e-30 && delta <= 1e-3)) throw Error("δ must be from 1e-30 to 0.001");
}

Document to_document(const dataset::ClassSchema& features) {
  std::vector<Document> groups;
  for (const features::FeatureGroup& group : features.schema.groups) {
    std::vector<Document> columns(group.columns.size());
    for (size_t at = 0; at < columns.size(); ++at) {
      const features::Column& column = group.columns[at];
      columns[at].set_string("name", column.name);
      columns[at].set_number("low", column.low).set_number("high", column.high);
    }
    groups.emplace_back().set_string("name", group.name).set_string("source", group.source);
    groups.back().set_integer("version", group.version).set_list("columns", columns);
  }
  return Document().set_string("class", name_of(features.variant_class)).set_list("groups", groups);
}

features::VariantClass read_class(const Document& features) {
  for (uint8_t number = 0; number <= static_cast<uint8_t>(features::VariantClass::any); ++number) {
    const auto variant_class = static_cast<features::VariantClass>(number);
    if (name_of(variant_class) == features.string("class")) return variant_class;
  }
  features.fail("class", "a class of variant");
}

float read_bound(const Document& column, const std::string& key) {
  if (std::abs(column.number(key)) > 3e38) column.fail(key, "within a float's range");
  return static_cast<float>(column.number(key));
}

dataset::ClassSchema read_features(const Document& features) {
  dataset::ClassSchema read{.variant_class = read_class(features)};
  for (const Document& stored : features.list("groups")) {
    features::FeatureGroup& group = read.schema.groups.emplace_back();
    group.name = stored.string("name");
    group.source = stored.string("source");
    group.version = static_cast<uint32_t>(stored.integer("version", 0, UINT32_MAX));
    for (const Document& column : stored.list("columns")) {
      group.columns.push_back(
          {column.string("name"), read_bound(column, "low"), read_bound(column, "high")});
    }
  }
  return read;
}

Document to_document(const Study& study) {
  std::vector<Document> members(study.members.size());
  for (size_t at = 0; at < members.size(); ++at) {
    const StudyMember& member = study.members[at];
    members[at].set_string("name", member.name).set_bytes("public_key", member.key);
    members[at].set_flag("has_data", member.has_data).set_bytes("study_key", study.sealed_keys[at]);
  }
  std::vector<Document> packs;
  for (const auto& [build, print] : study.packs) {
    packs.emplace_back().set_string("build", build).set_string("fingerprint", print);
  }
  std::vector<Document> features;
  features.reserve(study.schemas.size());
  for (const dataset::ClassSchema& schema : study.schemas) features.push_back(to_document(schema));
  Document privacy;
  privacy.set_integer("colluders", static_cast<int64_t>(study.colluders));
  privacy.set_string("noise", study.budget ? gaussian_noise : no_noise);
  if (study.budget) {
    privacy.set_number("epsilon", study.budget->epsilon).set_number("delta", study.budget->delta);
  }
  Document sampling;
  sampling.set_integer("cohort", static_cast<int64_t>(study.sampling.cohort));
  sampling.set_integer("first_round", study.sampling.first_round);
  sampling.set_integer("end_round", study.sampling.end_round);

  Document terms;
  terms.set_string("name", study.name).set_string("aggregator", study.aggregator);
  terms.set_string("varfed", study.varfed_version).set_integer("deadline", study.deadline);
  terms.set_list("members", members).set_integer("creator", study.creator);
  terms.set_list("packs", packs).set_list("features", features);
  terms.set_object("learning", Document::parse(study.learning, "the learning settings"));
  terms.set_object("privacy", privacy).set_object("sampling", sampling);
  terms.set_bytes("seed", privacy::bytes_of(study.seed))
      .set_bytes("study_key_check", study.key_check);
  return terms;
}

void read_roster(const Document& terms, Study& study) {
  for (const Document& member : terms.list("members")) {
    study.members.push_back(
        {{member.string("name"), member.fixed<privacy::PublicKey>("public_key")},
         member.flag("has_data")});
    study.sealed_keys.push_back(member.bytes("study_key", sealed_key_size));
  }
  const auto last = static_cast<int64_t>(std::min(study.members.size(), most_members)) - 1;
  study.creator = static_cast<privacy::MemberId>(terms.integer("creator", 0, last));
}

void read_terms(const Document& terms, Study& study) {
  study.name = terms.string("name");
  study.aggregator = terms.string("aggregator");
  study.varfed_version = terms.string("varfed");
  study.deadline = terms.integer("deadline", 1, latest_time);
  for (const Document& pack : terms.list("packs")) {
    study.packs.push_back({pack.string("build"), pack.string("fingerprint")});
  }
  for (const Document& features : terms.list("features")) {
    study.schemas.push_back(read_features(features));
  }
  study.learning = terms.object("learning").canonical();
  study.seed = std::bit_cast<uint64_t>(terms.fixed<std::array<uint8_t, 8>>("seed"));
  study.key_check = terms.fixed<privacy::Hash>("study_key_check");

  const Document privacy = terms.object("privacy");
  study.colluders = static_cast<size_t>(privacy.integer("colluders", 1, most_sites));
  if (privacy.string("noise") == no_noise) {
    study.budget.reset();
  } else if (privacy.string("noise") == gaussian_noise) {
    study.budget = {privacy.number("epsilon"), privacy.number("delta")};
  } else {
    privacy.fail("noise", text("\"{}\" or \"{}\"", gaussian_noise, no_noise));
  }
  const Document sampling = terms.object("sampling");
  study.sampling = {static_cast<size_t>(sampling.integer("cohort", 0, most_sites)),
                    static_cast<uint32_t>(sampling.integer("first_round", 0, UINT32_MAX)),
                    static_cast<uint32_t>(sampling.integer("end_round", 0, UINT32_MAX))};
}

privacy::Hash hash_of(const Document& terms) {
  return privacy::hash_parts("varfed study", {as_bytes(terms.canonical())});
}

}  // namespace

std::string write_study(const StudyTerms& terms, const Identity& creator,
                        const privacy::Secret& entropy) {
  Study study{terms};
  check_terms(study);
  study.creator = study.find(creator.public_half());
  privacy::SecureRandom random(entropy);
  study.seed = random.next();
  const auto key = random.draw<privacy::Secret>();
  study.key_check = check_of_study_key(key);
  for (const StudyMember& member : study.members) {
    study.sealed_keys.push_back(privacy::seal_to(member.key, key));
  }
  // Sign what a reader will parse, whatever writing did to it.
  const Document written = Document::parse(to_document(study).canonical(), "the study");
  std::string file = Document::of_format(study_format)
                         .set_object("terms", written)
                         .set_bytes("signature", creator.signer.sign(hash_of(written)))
                         .pretty();
  if (file.size() > largest_study_file) throw Error("the study has too many features");
  return file;
}

Study read_study(std::string_view file, const std::string& source) {
  if (file.size() > largest_study_file) throw Error("{} is too large to be a study", source);
  const Document document = Document::open(file, study_format, source);
  const Document terms = document.object("terms");
  Study study;
  study.hash = hash_of(terms);
  read_roster(terms, study);
  if (!privacy::verify(study.members[study.creator].key, study.hash,
                       document.fixed<privacy::Signature>("signature"))) {
    throw Error("{} has been changed since its creator signed it", source);
  }
  read_terms(terms, study);
  try {
    check_terms(study);
  } catch (const Error& error) {
    throw Error("{}: {}", source, error.what());
  }
  return study;
}

}  // namespace varfed::federate
