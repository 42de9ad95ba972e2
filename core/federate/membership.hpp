#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "federate/site.hpp"

namespace varfed::pack {
class Pack;
}

// What the command and the page both do between a study file and its site.
namespace varfed::federate {

/// Writes what `plan_learning` gave into the terms. Sites may use any of `packs`, one for each
/// build.
void set_learning(StudyTerms& terms, const LearningPlan& plan, std::span<const pack::Pack> packs);

/// Checks `terms.learning`, sets the sampling that it asks for, and returns the signed file.
/// The creator joins the roster, with data, unless it is already there. A study that could make no
/// calls is refused. `start` is as in a LearningPlan, here and below.
std::string create_study(StudyTerms terms, const Identity& creator, const privacy::Secret& entropy,
                         std::shared_ptr<const model::Model> start = nullptr);

LearningPlan learning_plan(const Study& study, std::shared_ptr<const model::Model> start = nullptr);
SiteLearning site_learning(StudyLearning& learning);

struct ConsentSection {
  std::string title;
  std::vector<std::string> lines;  ///< users' names are in them: show them as text
  bool warning = false;
};

/// The terms in plain words, for a site to read before anything is sent.
std::vector<ConsentSection> consent_terms(const Study& study);
std::string consent_text(const Study& study);

/// Throws, naming the difference, unless `pack` is one that the study lists. A site whose data is
/// a feature table has none.
void check_pack(const Study& study, const std::optional<StudyPack>& pack);

/// `options` as a site must read its rows with for this study.
dataset::LabelledOptions reading_for(const Study& study, dataset::LabelledOptions options);

/// How the noise would see a site's rows.
struct RowsInUse {
  size_t lone_rows = 0;  ///< that name no patient, in a study with noise
  /// The patient column, the count of patients and each column that was read, in sentences.
  std::vector<std::string> lines;
};
RowsInUse describe_rows(const Study& study, const dataset::Labelled& rows);

/// Throws if what a site finds in its own rows says that it should not take part.
void check_findings(const std::vector<Finding>& findings);

/// What a member brings to a study.
struct Joining {
  Study study;
  Identity identity;
  Ledger ledger;
  Bytes record;                          ///< the last that it stored for this study, or empty
  const io::RangeSource* log = nullptr;  ///< its copy, if it has one
  bool allow_no_noise = false;
  bool protect_rows = false;  ///< see ProtectedUnit::lone_rows
  /// Called only for a member with data, and only once the ledger has room for the study.
  std::function<dataset::Labelled()> read_rows;
  std::shared_ptr<const model::Model> start;  ///< as in a LearningPlan
  Time now = 0;
  privacy::Secret entropy{};
  ParallelFor parallel = run_in_order;
};

/// A member's way through a study. Its shell constructs this, asks for consent, stores what `agree`
/// gives, runs `site()`, and lets `release_unspent` change the ledger once more.
class Membership {
 public:
  /// Tries everything that could fail, and reserves nothing.
  explicit Membership(Joining joining);

  bool has_data() const { return study_.members[self_].has_data; }
  /// False for a site that resumes.
  bool needs_consent() const { return !resumes_; }
  /// Whether the ledger holds the study but the record is lost, so that consent costs a second
  /// budget.
  bool pays_again() const { return pays_again_; }

  /// Reserves the budget in `ledger`, which is the stored one, read afresh under a lock. Returns
  /// the site's record, to be stored first.
  Bytes agree(Ledger& ledger);
  /// Throws before `agree`.
  StudySite& site();
  /// Does nothing while the study may still go on.
  void release_unspent(Ledger& ledger) const;

  /// Whether the study has left a model to use: it finished, or it ran out of time or budget after
  /// the model could make calls.
  bool has_result() const;

  const StudyLearning& learning() const { return *learning_; }

 private:
  Study study_;
  privacy::MemberId self_;
  bool resumes_ = false;
  bool pays_again_ = false;
  bool agreed_ = false;
  ProtectedUnit unit_;
  std::optional<StudyLearning> learning_;
  std::optional<StudySite> site_;
};

}  // namespace varfed::federate
