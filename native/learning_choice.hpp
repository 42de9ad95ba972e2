#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"

namespace varfed::native {

/// The options that say what a study trains, which a real study and its rehearsal share.
struct LearningChoice {
  std::string learner;
  std::vector<std::string> settings;
  std::string preset;
  std::string start;
  std::optional<double> client_rate;
  std::optional<double> held_out;
  bool no_refit = false;

  std::vector<Option> options();
  /// A study file's "learning", checked and with every default filled in.
  std::string learning(bool noised) const;
};

}  // namespace varfed::native
