#pragma once

#include <memory_resource>

#include "features/featurizer.hpp"
#include "pack/pack.hpp"
#include "score/info_frequency.hpp"
#include "score/result.hpp"

namespace varfed::score {

/// What every Scorer of one run shares. It must outlive them, as must the pack and the model.
struct ScoreJob {
  std::string input_name;
  io::VcfHeader header;
  const pack::Pack* pack = nullptr;  ///< null to score from the file's own annotations
  const model::Model* model = nullptr;
  std::string sample;                    ///< whose genotypes to show; empty for the first
  std::vector<std::string> transcripts;  ///< the lab's own choice for their genes
};

/// Scores chunks of one file, in any order. Make one for each thread or worker.
class Scorer {
 public:
  /// Throws if the header shows another build than the pack's, if it lacks the sample, or if no
  /// part of the model can run on this input.
  explicit Scorer(const ScoreJob& job);

  /// `chosen` has a byte for each allele, or none for all. Records without a chosen allele are only
  /// parsed: their results are blank, and the tally means nothing.
  const ScoredChunk& score(const io::Chunk& chunk, std::span<const uint8_t> chosen = {});

  /// Why an allele of the last chunk got its score, by the groups of its submodel's schema.
  learn::Explanation explain(size_t index);
  /// For more about one allele than its Result holds: describe it again.
  features::Featurizer& featurizer() { return featurizer_; }

 private:
  /// Rows that wait for one classifier.
  struct Batch {
    const learn::Classifier* classifier = nullptr;
    std::vector<float> rows;
    struct Waiting {
      uint32_t result;
      dataset::Stratum stratum;
      std::string_view contig;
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
  void enter_contig(std::string_view name);
  void describe(const io::Allele& allele, Result& result);
  void add_context(const io::Allele& allele, Result& result);
  void add_effect(const annotate::Description& description, Result& result);
  void enqueue(const annotate::Description& description, Result& result);
  void predict(const Usable& usable, Batch& batch);
  void count_results();
  std::string_view keep(std::string_view passing_text);

  const ScoreJob& job_;
  io::VcfParser parser_;
  features::Featurizer featurizer_;
  std::optional<pack::PackCursor> cursor_;
  InfoFrequency info_frequency_;
  bool other_mitochondrion_ = false;
  std::vector<Usable> usable_;
  std::vector<float> scores_;

  std::string_view contig_as_written_;
  std::string_view contig_;
  std::optional<pack::ContigId> contig_id_;
  std::pmr::monotonic_buffer_resource kept_text_;
  ScoredChunk scored_;
};

}  // namespace varfed::score
