#pragma once

#include <memory>
#include <memory_resource>

#include "features/featurizer.hpp"
#include "score/result.hpp"

namespace varfed::score {

class LabClasses;

/// What every Scorer of one run shares. It must outlive them, as must the pack and the model.
struct ScoreJob {
  annotate::Input input;
  const model::Model* model = nullptr;
  std::shared_ptr<const LabClasses> lab;
};

/// A lab's or a study's model, followed by the bundled one for what it did not learn. The names of
/// those submodels start with "bundled:".
model::Model with_bundled(model::Model own);

/// Scores chunks of one file, in any order. Make one for each thread or worker.
class Scorer {
 public:
  /// Throws if the header shows another build than the pack's, if it lacks the sample, or if no
  /// part of the model can run on this input.
  explicit Scorer(const ScoreJob& job);

  /// `chosen` has a byte for each allele, or none for all. Records without a chosen allele are only
  /// parsed: their results are blank, and the tally means nothing.
  const ScoredChunk& score(const io::Chunk& chunk, std::span<const uint8_t> chosen = {});

  /// The same for one allele that comes without its record.
  const ScoredChunk& score(const io::Allele& allele);

  /// Why an allele of the last chunk got its score, by the groups of its submodel's schema.
  learn::Explanation explain(size_t index);
  /// For more about one allele than its Result holds: annotate it again.
  annotate::AlleleStream& stream() { return stream_; }

 private:
  /// Rows that wait for one classifier.
  struct Batch {
    const learn::Classifier* classifier = nullptr;
    std::unique_ptr<float[]> rows;  ///< not cleared, since most batches use little of it
    struct Waiting {
      uint32_t result;
      dataset::Stratum stratum;
    };
    std::vector<Waiting> waiting;
  };
  /// A submodel of the model that can run on this input.
  struct Usable {
    const model::Submodel* submodel = nullptr;
    features::Plan plan;
    /// Rows that lack most of their values wait apart: trees pass over a column that all lack.
    Batch full, sparse;
  };

  void plan_submodels();
  const ScoredChunk& score_parsed(std::span<const uint8_t> chosen);
  void add_annotation(const io::Allele& allele, Result& result);
  void add_effect(const annotate::AnnotatedAllele& annotated, Result& result);
  void add_genes(const annotate::AnnotatedAllele& annotated, Result& result);
  void enqueue(const annotate::AnnotatedAllele& annotated, Result& result);
  void predict(const Usable& usable, Batch& batch);
  void write_note(std::string_view of_input, Result& result);
  void count_results();
  std::string_view keep(std::string_view passing_text);

  const ScoreJob& job_;
  annotate::AlleleStream stream_;
  std::vector<Usable> usable_;
  std::vector<float> scores_;
  std::string_view contig_;  ///< kept, of the last allele
  std::string joined_;
  std::pmr::monotonic_buffer_resource kept_text_;
  ScoredChunk scored_;
};

}  // namespace varfed::score
