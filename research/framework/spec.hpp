#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace varfed::research {

/// One object of an experiment file, read key by key. Whatever is wrong throws an Error that names
/// the key and the place. A list of one item may be written as that item.
class Spec {
 public:
  /// `place` is for messages: "study.json, part 2".
  Spec(nlohmann::json object, std::string place);

  const std::string& place() const { return place_; }
  bool has(const std::string& key) const;
  std::vector<std::string> keys() const;

  /// Without a fallback, the key is required.
  std::string word(const std::string& key, const std::optional<std::string>& fallback = {});
  double number(const std::string& key, double fallback, double least, double most);
  size_t count(const std::string& key, size_t fallback, size_t least, size_t most);
  bool flag(const std::string& key, bool fallback);
  /// These four are empty where the key is absent.
  std::vector<std::string> words(const std::string& key);
  std::vector<double> numbers(const std::string& key, double least, double most);
  std::vector<Spec> objects(const std::string& key);
  /// Each item as JSON text.
  std::vector<std::string> items(const std::string& key);
  Spec object(const std::string& key);

  /// All of it as JSON text, such as a learner's settings for whoever checks those.
  std::string json() const;
  /// Takes the keys of `other` that this lacks.
  void inherit(const Spec& other);
  /// Takes the entries that this lacks under `key`, from those that `other` has there.
  void inherit_under(const std::string& key, Spec& other);
  void refuse_unread() const;
  [[noreturn]] void refuse(const std::string& key, std::string_view expected) const;

 private:
  const nlohmann::json* find(const std::string& key);
  nlohmann::json list(const std::string& key);

  std::shared_ptr<const nlohmann::json> object_;
  std::string place_;
  std::set<std::string> read_;
};

inline constexpr size_t longest_experiment_file = 1 << 20;

/// Comments are allowed.
Spec parse_spec(std::string_view json, const std::string& name);

/// A value, as JSON text, for each key of a grid.
using Choices = std::map<std::string, std::string>;

/// Every way to take one value from each of the grid's lists.
std::vector<Choices> combinations(Spec& grid);

}  // namespace varfed::research
