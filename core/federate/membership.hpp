#pragma once

#include <memory>
#include <string>
#include <vector>

#include "federate/site.hpp"

namespace varfed::pack {
class Pack;
}

// What the command and the page both do between a study file and its site.
namespace varfed::federate {

/// The features of a study that is made without an example of the data. With no `classes` it
/// trains on coding and non-coding SNVs, and with no `groups` on the usual ones.
std::vector<dataset::ClassSchema> pack_schemas(const pack::Pack& pack,
                                               std::vector<features::VariantClass> classes,
                                               const std::vector<std::string>& groups);
/// Lets sites use `pack`, the one for its build, to make the features of `terms.schemas`.
void add_pack(StudyTerms& terms, const pack::Pack& pack);

/// Checks `terms.learning`, sets the sampling that it asks for, and returns the signed file.
/// The creator joins the roster, with data, unless it is already there.
std::string create_study(StudyTerms terms, const Identity& creator, const privacy::Secret& entropy);

LearningPlan learning_plan(const Study& study);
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

/// A member's learning and the site that drives it.
struct Membership {
  /// A coordinator has no `data`. For any other, `ledger` must hold the study. See StudySite for
  /// the rest.
  Membership(const Study& study, const Identity& identity, const Ledger& ledger,
             std::vector<dataset::Dataset> data, ByteView stored, const privacy::Secret& entropy,
             ParallelFor parallel = run_in_order);

  StudyLearning learning;
  StudySite site;
};

}  // namespace varfed::federate
