#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "privacy/crypto.hpp"

namespace varfed::federate {

/// A kind of JSON file, and the newest version of it: the one that this release writes.
struct Format {
  std::string_view name;
  int64_t version = 1;
};
inline constexpr Format key_format{"varfed key", 1};
inline constexpr Format study_format{"varfed study", 2};
inline constexpr Format ledger_format{"varfed ledger", 2};

/// A JSON object in a key file, a study file or a ledger. What is missing or of the wrong type
/// throws an Error that names the file and the field. Unknown fields are left for later releases.
class Document {
 public:
  Document();
  /// Starts a file: {"format": NAME, "version": VERSION}.
  static Document of_format(Format format);
  static Document parse(std::string_view json, const std::string& source);
  /// Parses a file that `of_format` started.
  static Document open(std::string_view json, Format format, const std::string& source);

  bool has(const std::string& key) const;
  std::string string(const std::string& key) const;
  double number(const std::string& key) const;
  int64_t integer(const std::string& key, int64_t least, int64_t most) const;
  bool flag(const std::string& key) const;
  Bytes bytes(const std::string& key, size_t size) const;
  template <class T>
  T fixed(const std::string& key) const {
    T value;
    read_hex(key, value);
    return value;
  }
  Document object(const std::string& key) const;
  std::vector<Document> list(const std::string& key) const;

  Document& set_string(const std::string& key, std::string_view value);
  Document& set_number(const std::string& key, double value);
  Document& set_integer(const std::string& key, int64_t value);
  Document& set_flag(const std::string& key, bool value);
  Document& set_bytes(const std::string& key, ByteView value);
  Document& set_object(const std::string& key, const Document& value);
  Document& set_list(const std::string& key, const std::vector<Document>& values);

  /// With sorted keys and no spaces: the same however the file was laid out.
  std::string canonical() const;
  std::string pretty() const;

  [[noreturn]] void fail(const std::string& key, std::string_view expected) const;

 private:
  Document(std::shared_ptr<nlohmann::json> value, std::string source);
  /// Null if it is absent.
  const nlohmann::json& at(const std::string& key) const;
  void read_hex(const std::string& key, std::span<uint8_t> bytes) const;

  std::shared_ptr<nlohmann::json> value_;
  std::string source_;
};

}  // namespace varfed::federate
