#pragma once

#include <optional>

#include "features/group.hpp"

namespace varfed::features {

/// The feature groups that a pack supplies or, without one, annotations do.
class Catalogue {
 public:
  explicit Catalogue(const pack::Pack* pack);

  /// With the usual parameters.
  const std::vector<Group>& groups() const { return groups_; }
  /// By its name in any case, which may hold other parameters.
  std::optional<Group> find(std::string_view name) const;
  /// The groups of a class that a user's word stands for: see Featurizer::schema.
  std::vector<Group> choose(std::string_view word, VariantClass variant_class) const;

 private:
  std::vector<std::string> members_of(const std::string& word) const;

  const pack::Pack* pack_;
  std::vector<Group> groups_;
};

}  // namespace varfed::features
