#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "federate/learning/terms.hpp"

namespace varfed::native {

/// The options that say what a study trains, which a real study and its rehearsal share.
class LearningOptions {
 public:
  std::vector<Option> options();
  federate::LearningChoice choice() const;

 private:
  federate::LearningChoice given_;
  std::vector<std::string> settings_;
  bool no_refit_ = false;
};

}  // namespace varfed::native
