#pragma once

#include <map>
#include <string>

#include "base/bytes.hpp"

// The results of some of an experiment's tasks: a header, then a record for each in any order.
// A run that is under way appends to one, and a finished shard is one.
namespace varfed::research {

using TaskResults = std::map<size_t, Bytes>;

Bytes journal_record(size_t task, ByteView result);
Bytes save_journal(uint64_t fingerprint, const TaskResults& results);

struct Journal {
  uint64_t fingerprint = 0;
  TaskResults results;
  bool whole = true;  ///< false if it ends in a cut or damaged record, which is left out
};

/// Throws if it is no journal. `name` is for messages.
Journal load_journal(ByteView file, const std::string& name);

}  // namespace varfed::research
