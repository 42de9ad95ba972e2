#include "federate/membership.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "features/featurizer.hpp"
#include "federate/contributor.hpp"
#include "io/vcf_header.hpp"
#include "pack/pack.hpp"
#include "privacy/cohort.hpp"

namespace varfed::federate {
namespace {

void check_rows(const Study& study, const dataset::Labelled& rows, const ProtectedUnit& unit) {
  if (std::ranges::all_of(rows.datasets, [](const auto& data) { return data.size() == 0; })) {
    throw Error("none of this site's rows is of a kind that the study trains on");
  }
  if (!study.budget) return;
  // Each sum would protect one kind of unit, and the study as a whole neither.
  if (!equal_ignoring_case(rows.patient_column, unit.patient_column)) {
    const auto named = [](const std::string& column) {
      return column.empty() ? "no patient column" : text("the patient column {}", quote(column));
    };
    throw Error(
        "this site began the study with {}, and now has {}. Read the data as it was read then",
        named(unit.patient_column), named(rows.patient_column));
  }
  const size_t lone_rows = describe_rows(study, rows).lone_rows;
  if (lone_rows == 0 || unit.lone_rows) return;
  throw Error(
      "{} rows name no patient, so the noise would protect each by itself, and a patient with "
      "several rows less than the study promises. Name the column with --patient-column or, if "
      "each "
      "such row is a patient or a variant of its own, give --protect-rows",
      lone_rows);
}

}  // namespace

LearningPlan learning_plan(const Study& study, std::shared_ptr<const model::Model> start) {
  return {.terms = read_learning(study.learning, study.budget.has_value()),
          .classes = study.schemas,
          .seed = study.seed,
          .start = std::move(start),
          .budget = study.budget.value_or(privacy::Budget{}),
          .sites = study.sites().size(),
          .colluders = study.colluders,
          .name = study.name,
          .fingerprint = fingerprint(study.hash)};
}

SiteLearning site_learning(StudyLearning& learning) {
  return {&learning, learning.planned_sums(), [&learning] { return learning.state_hash(); }};
}

std::string create_study(StudyTerms terms, const Identity& creator, const privacy::Secret& entropy,
                         std::shared_ptr<const model::Model> start) {
  const auto is_creator = [&](const StudyMember& member) {
    return member.key == creator.signer.public_key();
  };
  if (std::ranges::none_of(terms.members, is_creator)) {
    terms.members.insert(terms.members.begin(), {creator.public_half()});
  }
  terms.learning = write_learning(read_learning(terms.learning, terms.budget.has_value()));
  const Study draft{terms};
  const size_t sites = draft.sites().size();
  StudyLearning learning(learning_plan(draft, std::move(start)), {});
  const SampledSums sampled = learning.sampled_sums();
  const size_t cohort = privacy::cohort_size(sampled.rate, sites, terms.colluders);
  terms.sampling = {};
  if (cohort < sites) {
    terms.sampling = {cohort, static_cast<uint32_t>(sampled.first),
                      static_cast<uint32_t>(sampled.end)};
  }
  std::string file = write_study(terms, creator, entropy);
  // Whatever would stop the first sum should stop the creator, not the sites.
  const Replay trial(read_study(file, "the new study"), creator, site_learning(learning));
  learning.check_makes_calls();
  check_headroom(learning.next_sum(), sites, trial.deviation(learning.next_sum()));
  return file;
}

void set_learning(StudyTerms& terms, const LearningPlan& plan, std::span<const pack::Pack> packs) {
  terms.learning = write_learning(plan.terms);
  terms.schemas = plan.classes;
  for (const pack::Pack& pack : packs) {
    const features::Featurizer featurizer(&pack);
    for (const dataset::ClassSchema& features : terms.schemas) {
      const features::Plan made = featurizer.plan(features.schema);
      if (!made.usable()) throw Error("the {} pack lacks {}", pack.build(), made.lacking);
    }
    terms.packs.push_back(
        {pack.build().empty() ? "custom" : pack.build(), pack.reference_fingerprint()});
  }
}

void check_pack(const Study& study, const std::optional<StudyPack>& pack) {
  std::vector<std::string> wanted;
  for (const auto& [build, print] : study.packs) {
    if (pack && pack->fingerprint == print) return;
    wanted.push_back(text("the {} pack {}", build, print));
  }
  if (!pack && wanted.empty()) return;
  throw Error("the study needs {}, and this site has {}",
              wanted.empty() ? "no pack" : join(wanted, " or "),
              pack ? text("the {} pack {}", pack->build, pack->fingerprint) : "none");
}

dataset::LabelledOptions reading_for(const Study& study, dataset::LabelledOptions options) {
  options.schemas = study.schemas;
  options.noised = study.budget.has_value();
  if (options.classes.empty() && read_learning(study.learning, options.noised).is_correction()) {
    options.classes = {features::VariantClass::coding};
  }
  return options;
}

RowsInUse describe_rows(const Study& study, const dataset::Labelled& rows) {
  RowsInUse used{.lines = {text("Columns read: {}.", join(rows.columns_read, ", "))}};
  if (!study.budget) return used;
  std::set<uint64_t> patients;
  for (const dataset::Dataset& data : rows.datasets) {
    for (const dataset::RowInfo& row : data.info) {
      if (row.patient == 0) ++used.lone_rows;
      if (row.patient != 0) patients.insert(row.patient);
    }
  }
  used.lines.push_back(rows.patient_column.empty()
                           ? "No column is read as the patient."
                           : text("The patient column is {}, with {} patients. The noise protects "
                                  "each patient's rows together.",
                                  quote(rows.patient_column), patients.size()));
  if (used.lone_rows != 0) {
    used.lines.push_back(text("{} rows name no patient. The noise protects each of them by itself.",
                              used.lone_rows));
  }
  return used;
}

void check_findings(const std::vector<Finding>& findings) {
  const auto stop = std::ranges::find(findings, Finding::Level::stop, &Finding::level);
  if (stop != findings.end()) throw Error("{}", stop->text);
}

Membership::Membership(Joining joining)
    : study_(std::move(joining.study)), self_(study_.find(joining.identity.public_half())) {
  check_version(study_);
  SiteRecord record = read_site_record(joining.record, study_, self_);
  SiteLimits limits = joining.ledger.limits;
  dataset::Labelled rows;
  if (has_data()) {
    const Reservation* held = joining.ledger.find(study_, record);
    resumes_ = held != nullptr;
    pays_again_ = !resumes_ && joining.ledger.holds(study_);
    record.agreed = resumes_ ? held->agreed : joining.now;
    record.closed = resumes_ && held->closed;
    limits.allow_no_noise = limits.allow_no_noise || joining.allow_no_noise || resumes_;
    check_limits(study_, limits);
    if (!resumes_) joining.ledger.reserve(study_, joining.now);
    rows = joining.read_rows();
    unit_ = resumes_ ? held->unit : ProtectedUnit{rows.patient_column};
    unit_.lone_rows = unit_.lone_rows || joining.protect_rows;
    check_rows(study_, rows, unit_);
  }
  LearningPlan plan = learning_plan(study_, std::move(joining.start));
  // A coordinator needs it only at the end, which would be too late to find it missing.
  if (plan.terms.start != Start::scratch) plan.start = starting_model(plan);
  learning_.emplace(std::move(plan), std::move(rows.datasets), std::move(joining.parallel));
  // Never once it has begun: a stop that depends on private rows would tell the others of them.
  if (has_data() && !resumes_) check_findings(learning_->findings());
  site_.emplace(study_, joining.identity, limits, site_learning(*learning_),
                write_site_record(record, study_, self_), joining.entropy);
  if (joining.log != nullptr) site_->recall(*joining.log);
}

Bytes Membership::agree(Ledger& ledger) {
  const SiteRecord& record = site_->record();
  const Reservation* held = ledger.find(study_, record);
  if (held != nullptr && held->closed != record.closed) {
    throw Error("the ledger has just been changed; join again");
  }
  if (has_data() && held == nullptr) ledger.reserve(study_, record.agreed, unit_);
  agreed_ = true;
  return write_site_record(record, study_, self_);
}

StudySite& Membership::site() {
  if (!agreed_) throw Error("this site has not agreed to the study");
  return *site_;
}

bool Membership::has_result() const {
  const SiteStatus& status = site_->status();
  return status.phase == SitePhase::finished ||
         (status.ran_out && status.round > 0 && learning_->usable());
}

void Membership::release_unspent(Ledger& ledger) const {
  const SiteStatus& status = site_->status();
  if (has_data() && (status.phase == SitePhase::finished || status.ran_out)) {
    ledger.close(study_, site_->record());
  }
}

}  // namespace varfed::federate
