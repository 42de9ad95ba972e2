// What a member is told about a study's learning, before it and after.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "evaluate/correction.hpp"
#include "federate/learning/from_scratch.hpp"
#include "model/bundled.hpp"

namespace varfed::federate {
namespace {

/// With fewer of either label, an AUC says too little to choose by.
constexpr size_t least_rows_to_judge = 10;
/// Where the creator states no size. It is generous, so that only a hopeless study is stopped.
constexpr size_t assumed_rows_of_a_site = 3000;
/// A correction is fitted to a site's own rows among others, so it should never lose this much.
constexpr double tolerated_loss = 0.01;

std::string percent(double share) { return text("{:.3g}%", 100 * share); }

/// Rounded up to two figures.
int64_t roughly(double rows) {
  int64_t step = 1;
  while (rows >= 100.0 * static_cast<double>(step)) step *= 10;
  return step * static_cast<int64_t>(std::ceil(rows / static_cast<double>(step)));
}

bool makes_calls(const model::Calibration& calibration) {
  return std::ranges::any_of(calibration.tables, [](const model::Calibration::Table& table) {
    return table.front().call != model::Call::uncertain ||
           table.back().call != model::Call::uncertain;
  });
}

std::string name_of_start(const LearningTerms& terms) {
  return terms.start == Start::bundled ? "the bundled model"
                                       : text("model {}", terms.start_hash.substr(0, 16));
}

std::vector<std::string> describe_training(const LearningPlan& plan) {
  const LearningTerms& terms = plan.terms;
  std::vector<std::string> parts;
  for (const auto& [variant_class, schema] : plan.classes) {
    parts.push_back(
        text("{} ({} features)",
             variant_class == features::VariantClass::any ? "all" : name_of(variant_class),
             schema.width()));
  }
  std::vector<std::string> lines = {
      text("The study trains {}, {}, for these variants: {}.",
           learn::find_learner(terms.recipe.learner).summary,
           terms.start == Start::scratch ? "from scratch" : "starting from " + name_of_start(terms),
           join(parts, ", "))};
  lines.push_back(text("Its settings are {}.", learn::settings_text(terms.recipe.settings)));
  if (terms.sampled.rate < 1)
    lines.push_back(text("Each round asks about {} of the sites.", percent(terms.sampled.rate)));
  lines.push_back(terms.held_out == 0
                      ? "No rows are held out, so the model is not calibrated, and makes no calls."
                      : text("About {} of the rows are held out, and counts of their scores "
                             "calibrate the model.",
                             percent(terms.held_out)));
  if (terms.refit && terms.held_out > 0)
    lines.emplace_back("The model that you keep is trained on those rows too.");
  return lines;
}

/// Such as "TTN (-2.0), MYH7 (+1.8) and 3 more".
std::string largest_of(std::vector<model::GeneOffset> offsets) {
  constexpr size_t named = 5;
  std::ranges::stable_sort(offsets, std::greater(),
                           [](const model::GeneOffset& each) { return std::abs(each.offset); });
  std::vector<std::string> names;
  for (const auto& [gene, offset] : std::span(offsets).first(std::min(named, offsets.size()))) {
    names.push_back(text("{} ({:+.1f})", gene, offset));
  }
  return join(names, ", ") +
         (offsets.size() > named ? text(" and {} more", offsets.size() - named) : "");
}

std::string shown(const std::optional<double>& auc) { return auc ? text("{:.3f}", *auc) : "-"; }

nlohmann::json or_null(const std::optional<double>& auc) {
  return auc ? nlohmann::json(*auc) : nlohmann::json();
}

}  // namespace

std::vector<std::string> StudyLearning::describe() const {
  const LearningTerms& terms = plan_.terms;
  std::vector<std::string> lines;
  if (scratch_) {
    lines = describe_training(plan_);
    if (terms.held_out > 0) {
      lines.push_back(text(
          "To make calls on a class of variant, the sites together need about {} rows of it.",
          roughly(rows_to_calibrate(terms, count_deviation() / std::sqrt(1 - gene_budget())))));
    }
  } else {
    lines = {text("The study corrects {}. It learns how much higher or lower each gene's missense "
                  "scores should be, by at most {} log odds.",
                  name_of_start(terms), model::largest_offset),
             "Every other score stays as it is, and so do the thresholds for calls. Where the "
             "sites know nothing, nothing changes."};
  }
  if (terms.noised && gene_budget() > 0) {
    lines.push_back(text(
        "To stand above the noise, a gene needs missense rows from about {} patients over all "
        "sites.",
        roughly(learn::GeneOffsets::least_rows(count_deviation() / std::sqrt(gene_budget())))));
  }
  if (terms.rows > 0)
    lines.push_back(text("The creator expects about {} rows in all.", terms.rows));
  return lines;
}

void StudyLearning::check_makes_calls() const {
  const LearningTerms& terms = plan_.terms;
  if (terms.scores_only) return;
  const size_t rows = terms.rows > 0 ? terms.rows : assumed_rows_of_a_site * plan_.sites;
  std::string cause;
  if (!scratch_) {
    const auto calls = [](const model::Submodel& submodel) {
      return makes_calls(submodel.calibration);
    };
    if (std::ranges::none_of(starting_model(plan_)->submodels, calls))
      cause = "the model that it starts from makes none";
  } else if (terms.held_out == 0) {
    cause = "it holds out no rows to calibrate on";
  } else if (const double needed =
                 rows_to_calibrate(terms, count_deviation() / std::sqrt(1 - gene_budget()));
             needed > static_cast<double>(rows)) {
    cause = text(
        "calibrating takes about {} rows, and its sites are {} to have {}. Correct the bundled "
        "model instead, raise ε, or state more rows",
        roughly(needed), terms.rows > 0 ? "said" : "assumed", rows);
  }
  if (cause.empty()) return;
  throw UsageError(
      "this study's model would call every variant uncertain: {}. If scores without calls are "
      "enough, ask for scores only (--scores-only)",
      cause);
}

std::vector<Finding> StudyLearning::findings() const {
  using Level = Finding::Level;
  std::vector<learn::ScoredRow> rows = missense_;
  if (scratch_) {
    const model::Model reference = plan_.start ? *plan_.start : model::bundled_model();
    rows.clear();
    for (const dataset::Dataset& data : scratch_->rows()) {
      const auto [submodel, columns] = fitted_to(reference, data);
      if (submodel != nullptr)
        evaluate::add_missense(columns, evaluate::score_rows(*submodel, columns), rows);
    }
  }
  std::vector<Finding> found;
  if (const auto agreement = evaluate::agreement_of(rows)) {
    constexpr Level levels[] = {Level::note, Level::warning, Level::stop};
    found.push_back({agreement->text, levels[static_cast<size_t>(agreement->level)]});
  }
  if (scratch_ || !has_rows_) return found;
  std::map<std::string_view, double> rows_of_gene;
  for (const learn::ScoredRow& row : rows) ++rows_of_gene[row.gene];
  const double least = learn::GeneOffsets::least_rows(count_deviation());
  const auto is_enough = [&](const auto& gene) {
    return gene.second * static_cast<double>(plan_.sites) > least;
  };
  const auto enough = std::ranges::count_if(rows_of_gene, is_enough);
  found.push_back({text("The study uses your {} missense rows, in {} genes. If every site had the "
                        "same, it could correct about {} of those genes.",
                        rows.size(), rows_of_gene.size(), enough),
                   enough == 0 ? Level::warning : Level::note});
  return found;
}

SiteComparison StudyLearning::compare_correction() const {
  const model::Correction learnt = correction();
  SiteComparison comparison{
      .variant_class = features::VariantClass::coding, .rows = missense_.size(), .held_out = false};
  const size_t pathogenic = std::ranges::count(missense_, 1, &learn::ScoredRow::label);
  if (std::min(pathogenic, missense_.size() - pathogenic) >= least_rows_to_judge) {
    comparison.shared = evaluate::auc_of(missense_, learnt);
    comparison.bundled = evaluate::auc_of(missense_);
  }
  if (offsets_->trust() == 0) {
    comparison.advice =
        "The study added nothing, because the sites' labels together hardly follow the starting "
        "model. One site's may be the wrong way round.";
  } else if (learnt.offsets.empty()) {
    comparison.advice =
        "The study added nothing, because no gene had enough rows that differ from the starting "
        "model.";
  } else if (comparison.shared && *comparison.shared < *comparison.bundled - tolerated_loss) {
    comparison.advice =
        "Keep the starting model: the study's ranks your own rows worse, so another site's labels "
        "or sums may be wrong.";
  } else {
    comparison.recommended = true;
    comparison.advice = text(
        "Use the study's model. It shifts the log odds of missense variants in {}, and scores all "
        "else as before.",
        largest_of(learnt.offsets));
  }
  return comparison;
}

std::vector<SiteComparison> StudyLearning::compare(bool own_model) const {
  std::vector<SiteComparison> comparisons =
      scratch_ ? scratch_->compare(own_model) : std::vector{compare_correction()};
  if (!rejected_) return comparisons;
  for (SiteComparison& comparison : comparisons) {
    comparison.recommended = false;
    comparison.advice = text(
        "Do not use this model. No honest sites could have made sum {}, so the study ended there. "
        "A member's program is faulty or has been altered.",
        sums_);
  }
  return comparisons;
}

void advise(SiteComparison& comparison, const Assessment& assessment, size_t rows_of_rarer_label) {
  const double own = comparison.own.value_or(0.5);
  const double bundled = comparison.bundled.value_or(0.5);
  if (!assessment.trained) {
    comparison.advice = "The sites had too few labelled variants of this class to train on.";
  } else if (!makes_calls(assessment.calibration)) {
    comparison.advice =
        "Keep the bundled model: the study's could not be calibrated, so it makes no calls.";
  } else if (rows_of_rarer_label < least_rows_to_judge) {
    comparison.advice = text("No recommendation: it needs {} held-out rows of each label here.",
                             least_rows_to_judge);
  } else if (comparison.shared > std::max({own, bundled, 0.5})) {
    comparison.recommended = true;
    comparison.advice = "Use the study's model: it ranks your held-out rows best.";
  } else if (comparison.bundled && bundled >= own) {
    comparison.advice =
        "Keep the bundled model: it ranks your held-out rows at least as well, though it may have "
        "been trained on any of them that are in ClinVar.";
  } else if (comparison.own && own > 0.5) {
    comparison.advice =
        "A model trained on your rows alone ranks your held-out rows at least as well.";
  } else {
    comparison.advice = "The study's model ranks your held-out rows no better than chance.";
  }
}

std::string comparison_text(const std::vector<SiteComparison>& comparisons) {
  const auto line = [](const auto&... cells) {
    return text("{:<11}{:>10}{:>11}{:>8}{:>8}{:>9}\n", cells...);
  };
  if (!comparisons.front().held_out) {
    const SiteComparison& only = comparisons.front();
    if (!only.shared) return only.advice;
    return text(
        "AUC on your {} missense rows, which the study learnt from: {} before and {} after.\n{}",
        only.rows, shown(only.bundled), shown(only.shared), only.advice);
  }
  std::string table = "AUC on held-out rows, of all sites and then of this one:\n" +
                      line("class", "all sites", "rows here", "shared", "own", "bundled");
  std::string advice;
  for (const SiteComparison& each : comparisons) {
    table += line(name_of(each.variant_class), shown(each.all_sites), each.rows, shown(each.shared),
                  shown(each.own), shown(each.bundled));
    advice += text("\n{}: {}", name_of(each.variant_class), each.advice);
  }
  return table + advice;
}

std::string comparison_json(const std::vector<SiteComparison>& comparisons) {
  nlohmann::json all = nlohmann::json::array();
  for (const SiteComparison& each : comparisons) {
    all.push_back({{"class", name_of(each.variant_class)},
                   {"all_sites", or_null(each.all_sites)},
                   {"held_out_rows", each.rows},
                   {"held_out", each.held_out},
                   {"shared", or_null(each.shared)},
                   {"own", or_null(each.own)},
                   {"bundled", or_null(each.bundled)},
                   {"recommended", each.recommended},
                   {"advice", each.advice}});
  }
  return all.dump();
}

}  // namespace varfed::federate
