#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace varfed::native {

/// --experiment, for `simulate` and `evaluate`.
struct ExperimentRunner {
  std::string path;
  std::string shard;
  std::vector<std::string> merged;

  /// --experiment, --shard and --merge.
  std::vector<Option> options();
  /// Whether an experiment was asked for. If so, it refuses any of `unwanted` that was given, since
  /// the file says all that. Their targets must still hold what `untouched`'s do.
  bool chosen(const std::vector<Option>& unwanted, const std::vector<Option>& untouched) const;
  /// Writes OUTPUT.json and OUTPUT.html or, for a shard, its results as OUTPUT.
  void run(const std::string& output, int64_t threads) const;
};

}  // namespace varfed::native
