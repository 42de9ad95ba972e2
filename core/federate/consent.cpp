#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/exact_math.hpp"
#include "base/strings.hpp"
#include "federate/membership.hpp"

namespace varfed::federate {
namespace {

std::string format_size(double bytes) {
  if (bytes < 1e6) return "under 1 MB";
  return bytes < 1e9 ? text("about {:.0f} MB", bytes / 1e6) : text("about {:.1f} GB", bytes / 1e9);
}

ConsentSection overview(const Study& study) {
  return {text("Study: {}", study.name),
          {text("Fingerprint: {}", fingerprint(study.hash)),
           "Compare it with the other members by phone: the same fingerprint means the same terms "
           "and the same keys.",
           text("Made by {}. It must finish by {}.", study.members[study.creator].name,
                format_time(study.deadline))}};
}

ConsentSection roster(const Study& study) {
  ConsentSection section{"Members, who all get the model"};
  for (const auto& member : study.members) {
    section.lines.push_back(text("{}{}, key {}", member.name, member.has_data ? "" : " (no data)",
                                 fingerprint(member.key)));
  }
  return section;
}

ConsentSection training(const Study& study, const StudyLearning& learning) {
  ConsentSection section{"What is trained", learning.describe()};
  for (const auto& [build, print] : study.packs) {
    section.lines.push_back(text("Sites on {} need the pack {}.", build, print));
  }
  if (study.packs.empty()) section.lines.emplace_back("Sites need no pack.");
  return section;
}

ConsentSection traffic(const Study& study, const StudyLearning& learning) {
  const auto sites = static_cast<double>(study.sites().size());
  const auto sums = static_cast<double>(learning.planned_sums());
  const double vectors = 8 * static_cast<double>(learning.planned_values());
  const size_t fewest = privacy::sum_threshold(study.smallest_cohort(), study.colluders);
  return {
      "What leaves a site",
      {"No variant, patient, label or row count leaves in the clear.",
       text("Encrypted updates go to the aggregator at {}, which adds them up. It learns who "
            "is online and the sizes and times of messages, and can read no update, sum or "
            "model.",
            study.aggregator),
       text("The members learn sums over at least {} sites. If {} with the aggregator, they can "
            "take out their own part, and so learn sums over as few as {} other sites. The "
            "study is not safe against more than {}.",
            fewest,
            study.colluders == 1 ? "one member colludes"
                                 : text("{} members collude", study.colluders),
            fewest - study.colluders, study.colluders),
       text("Over at most {} sums a site sends {} and receives {}.", learning.planned_sums(),
            format_size(vectors + sums * (400 + 138 * sites)),
            format_size(vectors + sums * (400 + 560 * sites)))}};
}

ConsentSection privacy(const Study& study) {
  if (!study.budget) {
    return {"This study adds NO NOISE",
            {"The members see exact sums, and nothing bounds what those reveal about a patient.",
             "A histogram can show that one patient's variant is in the data.",
             "Two sums over different sites, as after a dropout, can show one site's own part.",
             "Agree only if you could show your rows to every member."},
            true};
  }
  const auto [epsilon, delta] = *study.budget;
  ConsentSection section{
      "What the members can learn about a patient",
      {text("Every sum is noised. For the whole study, ε = {} and δ = {}.", epsilon, delta),
       "That bounds what they can learn about one patient's records at one site, or about one row "
       "where the data names no patients."}};
  const double detected = std::min(1.0, 0.01 * exact::exp(std::min(epsilon, 10.0)) + delta);
  section.warning = detected > 0.5;
  section.lines.push_back(
      text("A test for a patient's presence that raises 1% of false alarms can be right about at "
           "most {:.0f}% of the patients who are present.",
           std::ceil(100 * detected)));
  if (study.sites().size() > privacy::sum_threshold(study.smallest_cohort(), study.colluders)) {
    section.lines.emplace_back(
        "A member that colludes with the aggregator can compare two sums, and learn one site's own "
        "noised totals. The bound above still holds.");
  }
  return section;
}

}  // namespace

std::vector<ConsentSection> consent_terms(const Study& study) {
  const StudyLearning learning(learning_plan(study), {});
  return {overview(study), roster(study), training(study, learning), traffic(study, learning),
          privacy(study)};
}

std::string consent_text(const Study& study) {
  std::vector<std::string> sections;
  for (const ConsentSection& section : consent_terms(study)) {
    sections.push_back(text("{}\n  {}\n", section.title, join(section.lines, "\n  ")));
  }
  return join(sections, "\n");
}

}  // namespace varfed::federate
