#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "base/bytes.hpp"
#include "dataset/labelled.hpp"
#include "model/model.hpp"
#include "research/framework/findings.hpp"
#include "research/framework/spec.hpp"

// The results of some of an experiment's tasks: a header, then a record for each in any order.
// A run that is under way appends to one, and a finished shard is one.
namespace varfed::research {

/// One part of an experiment, as independent tasks. A task's result depends on its number alone,
/// so tasks may run in any order, on any thread or machine. Those of a second or so are best.
struct ExperimentPart {
  size_t tasks = 0;
  std::function<Bytes(size_t task)> run;
  /// Gets every task's result, in order. The part's "title" replaces the section's.
  std::function<Section(std::span<const Bytes> results)> report;
};

/// Opens the model file that a key names.
using ModelReader =
    std::function<std::shared_ptr<const model::Model>(Spec& part, const std::string& key)>;

struct PartContext {
  uint64_t seed = 1;
  /// The rows of an entry of the file's "data", which outlive the part. With `schemas`, they have
  /// those features.
  std::function<const dataset::Labelled&(const std::string& name,
                                         const std::vector<dataset::ClassSchema>& schemas)>
      data;
  ModelReader model;
};

struct PartKind {
  std::string_view name;
  /// Reads and checks all of the part's keys, and leaves the work to its tasks.
  ExperimentPart (*plan)(Spec& spec, const PartContext& context);
};

/// For tasks whose result is a list of plain values.
template <Plain T>
Bytes pack_items(const std::vector<T>& items) {
  ByteWriter out;
  out.put_array(items);
  return out.take();
}

template <Plain T>
std::vector<T> unpack_items(ByteView result) {
  return ByteReader(result, "a task's result").get_array<T>();
}

/// The dataset of the class that the part's "class" names, which may be left out if there is one.
const dataset::Dataset& chosen_class(Spec& spec, const dataset::Labelled& labelled);

/// An experiment file, checked and planned. Its tasks are those of its parts, one after another.
class Experiment {
 public:
  /// Reads an entry of "data", all of whose keys it must read.
  using Reader = std::function<dataset::Labelled(Spec& entry,
                                                 const std::vector<dataset::ClassSchema>& schemas)>;

  Experiment(Spec file, std::span<const PartKind> kinds, const Reader& read,
             const ModelReader& read_model = {});

  /// Of the release, the file and its rows: results with another fingerprint are not this one's.
  uint64_t fingerprint() const { return fingerprint_; }
  size_t task_count() const { return task_count_; }
  Bytes run_task(size_t index) const;
  Findings report(std::span<const Bytes> results) const;

 private:
  struct LoadedData {
    std::string name;
    std::vector<dataset::ClassSchema> schemas;
    std::unique_ptr<dataset::Labelled> labelled;
  };
  struct PlannedPart {
    std::string title;
    ExperimentPart part;
  };

  Findings heading_;
  uint64_t fingerprint_ = 0;
  size_t task_count_ = 0;
  std::vector<LoadedData> data_;
  std::vector<PlannedPart> parts_;
};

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
