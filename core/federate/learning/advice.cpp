#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "federate/learning/study_learning.hpp"

namespace varfed::federate {
namespace {

/// With fewer of either label, an AUC says too little to choose by.
constexpr size_t least_rows_to_judge = 10;

std::string shown(const std::optional<double>& auc) { return auc ? text("{:.3f}", *auc) : "-"; }

nlohmann::json or_null(const std::optional<double>& auc) {
  return auc ? nlohmann::json(*auc) : nlohmann::json();
}

}  // namespace

void advise(SiteComparison& comparison, bool trained, size_t rows_of_rarer_label) {
  const double own = comparison.own.value_or(0.5);
  const double bundled = comparison.bundled.value_or(0.5);
  if (!trained) {
    comparison.advice = "The sites had too few labelled variants of this class to train on.";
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
  std::string table = "AUC on held-out rows, of all sites and then of this one:\n" +
                      line("class", "all sites", "rows here", "shared", "own", "bundled");
  std::string advice;
  for (const SiteComparison& each : comparisons) {
    table += line(name_of(each.variant_class), shown(each.all_sites), each.held_out_rows,
                  shown(each.shared), shown(each.own), shown(each.bundled));
    advice += text("\n{}: {}", name_of(each.variant_class), each.advice);
  }
  return table + advice;
}

std::string comparison_json(const std::vector<SiteComparison>& comparisons) {
  nlohmann::json all = nlohmann::json::array();
  for (const SiteComparison& each : comparisons) {
    all.push_back({{"class", name_of(each.variant_class)},
                   {"all_sites", or_null(each.all_sites)},
                   {"held_out_rows", each.held_out_rows},
                   {"shared", or_null(each.shared)},
                   {"own", or_null(each.own)},
                   {"bundled", or_null(each.bundled)},
                   {"recommended", each.recommended},
                   {"advice", each.advice}});
  }
  return all.dump();
}

}  // namespace varfed::federate
