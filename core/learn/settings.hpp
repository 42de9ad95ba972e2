#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace varfed::learn {

/// A flat JSON object, read key by key with a default and a range for each. A key may be read
/// again. Whatever is wrong throws a UsageError that names the key.
class Settings {
 public:
  static constexpr size_t longest_json = 1 << 16;

  /// `owner` says whose settings they are, for messages: "the learner mlp".
  Settings(std::string_view json, std::string owner);

  bool has(std::string_view key) const { return given_.contains(key); }
  double number(std::string_view key, double fallback, double least, double most);
  int32_t integer(std::string_view key, int32_t fallback, int32_t least, int32_t most);
  bool flag(std::string_view key, bool fallback);
  std::string word(std::string_view key, std::string_view fallback);
  /// The index of the chosen name.
  size_t choice(std::string_view key, size_t fallback,
                std::initializer_list<std::string_view> names);

  void refuse_unread() const;
  /// What has been read, defaults included, as a JSON object with sorted keys.
  std::string as_read() const;

 private:
  using Value = std::variant<bool, int32_t, double, std::string>;
  using Values = std::map<std::string, Value, std::less<>>;

  template <class T>
  T given_or(std::string_view key, T fallback, std::string_view expected) const;
  [[noreturn]] void refuse(std::string_view key, std::string_view expected) const;

  std::string owner_;
  Values given_;
  Values read_;
};

/// A JSON object of settings in words, such as "depth 5, trees 300".
std::string settings_text(std::string_view json);

/// A learner's settings as a JSON object, from lists of KEY=VALUE with commas between.
std::string settings_json(const std::vector<std::string>& assignments);

}  // namespace varfed::learn
