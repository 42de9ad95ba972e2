#include "federate/document.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/json.hpp"

namespace varfed::federate {
namespace {

using Json = nlohmann::json;

}  // namespace

Document::Document() : value_(std::make_shared<Json>(Json::object())) {}

Document::Document(std::shared_ptr<Json> value, std::string source)
    : value_(std::move(value)), source_(std::move(source)) {}

Document Document::of_format(Format format) {
  return Document().set_string("format", format.name).set_integer("version", format.version);
}

Document Document::parse(std::string_view json, const std::string& source) {
  auto value = std::make_shared<Json>(io::parse_json(json, source));
  if (!value->is_object()) throw Error("{} is not a JSON object", source);
  return {std::move(value), source};
}

Document Document::open(std::string_view json, Format format, const std::string& source) {
  Document document = parse(json, source);
  if (!document.at("format").is_string()) throw Error("{} is not a {} file", source, format.name);
  if (document.string("format") != format.name) {
    throw Error("{} is a {} file, not a {} file", source, quote(document.string("format")),
                format.name);
  }
  if (document.integer("version", 1, INT32_MAX) > format.version) {
    throw Error("{} is from a later varfed; upgrade to read it", source);
  }
  return document;
}

const Json& Document::at(const std::string& key) const {
  static const Json absent;
  const auto found = value_->find(key);
  return found == value_->end() ? absent : *found;
}

void Document::fail(const std::string& key, std::string_view expected) const {
  throw Error("{} is damaged: \"{}\" should be {}", source_, key, expected);
}

bool Document::has(const std::string& key) const { return !at(key).is_null(); }

std::string Document::string(const std::string& key) const {
  if (!at(key).is_string()) fail(key, "text");
  return at(key).get<std::string>();
}

double Document::number(const std::string& key) const {
  if (!at(key).is_number()) fail(key, "a number");
  return at(key).get<double>();
}

int64_t Document::integer(const std::string& key, int64_t least, int64_t most) const {
  if (!at(key).is_number_integer() || number(key) < static_cast<double>(least) ||
      number(key) > static_cast<double>(most)) {
    fail(key, text("a whole number from {} to {}", least, most));
  }
  return at(key).get<int64_t>();
}

bool Document::flag(const std::string& key) const {
  if (!at(key).is_boolean()) fail(key, "true or false");
  return at(key).get<bool>();
}

void Document::read_hex(const std::string& key, std::span<uint8_t> bytes) const {
  if (!privacy::from_hex(string(key), bytes)) fail(key, text("{} hex digits", 2 * bytes.size()));
}

Bytes Document::bytes(const std::string& key, size_t size) const {
  Bytes value(size);
  read_hex(key, value);
  return value;
}

Document Document::object(const std::string& key) const {
  if (!at(key).is_object()) fail(key, "an object");
  return {{value_, &value_->at(key)}, source_};
}

std::vector<Document> Document::list(const std::string& key) const {
  if (!at(key).is_array()) fail(key, "a list");
  std::vector<Document> items;
  for (Json& item : value_->at(key)) {
    if (!item.is_object()) fail(key, "a list of objects");
    items.push_back({{value_, &item}, source_});
  }
  return items;
}

Document& Document::set_string(const std::string& key, std::string_view value) {
  (*value_)[key] = value;
  return *this;
}

Document& Document::set_number(const std::string& key, double value) {
  (*value_)[key] = value;
  return *this;
}

Document& Document::set_integer(const std::string& key, int64_t value) {
  (*value_)[key] = value;
  return *this;
}

Document& Document::set_flag(const std::string& key, bool value) {
  (*value_)[key] = value;
  return *this;
}

Document& Document::set_bytes(const std::string& key, ByteView value) {
  return set_string(key, privacy::to_hex(value));
}

Document& Document::set_object(const std::string& key, const Document& value) {
  (*value_)[key] = *value.value_;
  return *this;
}

Document& Document::set_list(const std::string& key, const std::vector<Document>& values) {
  Json& list = (*value_)[key] = Json::array();
  for (const Document& value : values) list.push_back(*value.value_);
  return *this;
}

std::string Document::canonical() const {
  return value_->dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string Document::pretty() const {
  return value_->dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace varfed::federate
