#include "learn/model.hpp"

#include <sodium.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "learn/learners.hpp"

// docs/training.md has the layout. Each member and classifier follows its own length, so a later
// release can add fields at the end of one without a new version.
namespace varfed {
namespace {

constexpr std::string_view magic = "VFMODEL\n";
constexpr uint32_t format_version = 1;
constexpr size_t most_members = 256;
constexpr size_t most_columns = 1 << 16;

using Checksum = std::array<uint8_t, crypto_generichash_BYTES>;

Checksum checksum_of(ByteView bytes) {
  // Picks the fastest BLAKE2b that the processor has.
  if (sodium_init() < 0) throw Error("the cryptographic library cannot start");
  Checksum sum{};
  crypto_generichash(sum.data(), sum.size(), bytes.data(), bytes.size(), nullptr, 0);
  return sum;
}

std::string in_hex(ByteView bytes) {
  std::string hex(bytes.size() * 2, '0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

void save_schema(const Schema& schema, ByteWriter& out) {
  out.put(static_cast<uint32_t>(schema.groups.size()));
  for (const FeatureGroup& group : schema.groups) {
    out.put_string(group.name);
    out.put_string(group.source);
    out.put(group.version);
    out.put(static_cast<uint32_t>(group.columns.size()));
    for (const Column& column : group.columns) {
      out.put_string(column.name);
      out.put(column.low);
      out.put(column.high);
    }
  }
}

/// Names go into result tables and terminals, so they must stay on their line and in their cell.
std::string get_name(ByteReader& in) {
  std::string name = in.get_string();
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    in.fail("a name holds a control character");
  }
  return name;
}

Schema load_schema(ByteReader& in) {
  Schema schema;
  schema.groups.resize(in.get_count(16));
  for (FeatureGroup& group : schema.groups) {
    group.name = get_name(in);
    group.source = get_name(in);
    group.version = in.get<uint32_t>();
    group.columns.resize(in.get_count(12));
    for (Column& column : group.columns) {
      column = {get_name(in), in.get<float>(), in.get<float>()};
      if (!std::isfinite(column.high - column.low)) in.fail("a column's range is not finite");
    }
  }
  if (schema.width() == 0 || schema.width() > most_columns) {
    in.fail(text("a member has {} columns", schema.width()));
  }
  return schema;
}

Bytes save_member(const Member& member) {
  ByteWriter out;
  out.put_string(member.name);
  out.put(member.variant_class);
  save_schema(member.schema, out);
  save_tagged(*member.classifier, out);
  out.put(static_cast<uint32_t>(member.held_out.size()));
  for (const Member::HeldOut& held_out : member.held_out) {
    out.put_string(held_out.contig);
    save_tagged(*held_out.classifier, out);
  }
  save_calibration(member.calibration, out);
  return out.take();
}

Member load_member(ByteReader in) {
  Member member;
  member.name = get_name(in);
  member.variant_class = in.get<VariantClass>();
  if (member.variant_class > VariantClass::any) in.fail("a member's class of variant is unknown");
  member.schema = load_schema(in);
  member.classifier = load_tagged(in, member.schema.width());
  member.held_out.resize(in.get_count(12));
  for (Member::HeldOut& held_out : member.held_out) {
    held_out.contig = get_name(in);
    held_out.classifier = load_tagged(in, member.schema.width());
  }
  member.calibration = load_calibration(in);
  return member;
}

}  // namespace

const Classifier& Member::classifier_for(std::string_view contig) const {
  const auto found = std::ranges::find(held_out, contig, &HeldOut::contig);
  return found == held_out.end() ? *classifier : *found->classifier;
}

void save_tagged(const Classifier& classifier, ByteWriter& out) {
  ByteWriter body;
  classifier.save(body);
  out.put_string(classifier.kind());
  out.put_array(body.bytes());
}

std::shared_ptr<const Classifier> load_tagged(ByteReader& in, size_t width) {
  const std::string kind = in.get_string();
  ByteReader body = in.get_section();
  return load_classifier(kind, body, width);
}

Bytes save_model(const Model& model) {
  ByteWriter out;
  out.put_raw(as_bytes(magic));
  out.put(format_version);
  out.put_string(model.description);
  out.put(static_cast<uint32_t>(model.members.size()));
  for (const Member& member : model.members) out.put_array(save_member(member));
  out.put(checksum_of(out.bytes()));
  return out.take();
}

Model load_model(ByteView file, const std::string& name) {
  if (!as_text(file).starts_with(magic)) throw Error("{} is not a varfed model", name);
  ByteReader head(file.subspan(magic.size()), name);
  const auto version = head.get<uint32_t>();
  if (version > format_version) {
    throw Error("{} is a model of format {}, and this release reads up to {}: update varfed", name,
                version, format_version);
  }
  if (head.remaining() < sizeof(Checksum) ||
      !std::ranges::equal(checksum_of(file.first(file.size() - sizeof(Checksum))),
                          file.last(sizeof(Checksum)))) {
    head.fail("its checksum is wrong, so it was cut short or altered");
  }
  ByteReader in(head.get_raw(head.remaining() - sizeof(Checksum)), name);
  Model model{.description = get_name(in), .hash = model_hash(file)};
  const size_t members = in.get_count(4);
  if (members == 0 || members > most_members) in.fail(text("it has {} members", members));
  for (size_t index = 0; index < members; ++index) {
    model.members.push_back(load_member(in.get_section()));
  }
  return model;
}

std::string model_hash(ByteView file) {
  return in_hex(file.last(std::min(file.size(), sizeof(Checksum))));
}

Model merge_models(const std::vector<Model>& models) {
  Model merged;
  std::string hashes;
  std::vector<std::string> descriptions;
  for (const Model& model : models) {
    merged.members.insert(merged.members.end(), model.members.begin(), model.members.end());
    hashes += model.hash;
    descriptions.push_back(model.description);
  }
  merged.description = join(descriptions, " ");
  merged.hash = in_hex(checksum_of(as_bytes(hashes)));
  return merged;
}

}  // namespace varfed
