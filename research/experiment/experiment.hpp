#pragma once

#include <functional>
#include <span>

#include "base/bytes.hpp"
#include "dataset/labelled.hpp"
#include "research/experiment/findings.hpp"
#include "research/experiment/spec.hpp"

namespace varfed::research {

/// One part of an experiment, as independent tasks. A task's result depends on its number alone,
/// so tasks may run in any order, on any thread or machine. Those of a second or so are best.
struct ExperimentPart {
  size_t tasks = 0;
  std::function<Bytes(size_t task)> run;
  /// Gets every task's result, in order. The part's "title" replaces the section's.
  std::function<Section(std::span<const Bytes> results)> report;
};

struct PartContext {
  uint64_t seed = 1;
  /// The rows of an entry of the file's "data", which outlive the part. With `schemas`, they have
  /// those features.
  std::function<const dataset::Labelled&(const std::string& name,
                                         const std::vector<dataset::ClassSchema>& schemas)>
      data;
};

struct PartKind {
  std::string_view name;
  /// Reads and checks all of the part's keys, and leaves the work to its tasks.
  ExperimentPart (*plan)(Spec& spec, const PartContext& context);
};

/// For tasks whose result is a few numbers.
Bytes pack_numbers(const std::vector<double>& numbers);
std::vector<double> unpack_numbers(ByteView result);

/// The dataset of the class that the part's "class" names, which may be left out if there is one.
const dataset::Dataset& chosen_class(Spec& spec, const dataset::Labelled& labelled);

/// An experiment file, checked and planned. Its tasks are those of its parts, one after another.
class Experiment {
 public:
  /// Reads an entry of "data", all of whose keys it must read.
  using Reader = std::function<dataset::Labelled(Spec& entry,
                                                 const std::vector<dataset::ClassSchema>& schemas)>;

  Experiment(Spec file, std::span<const PartKind> kinds, const Reader& read);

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

}  // namespace varfed::research
