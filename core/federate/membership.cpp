#include "federate/membership.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "features/featurizer.hpp"
#include "federate/contributor.hpp"
#include "io/vcf_header.hpp"
#include "pack/pack.hpp"
#include "privacy/cohort.hpp"

namespace varfed::federate {
namespace {

std::vector<dataset::Dataset> checked_data(const Study& study, const Identity& identity,
                                           const Ledger& ledger,
                                           std::vector<dataset::Dataset> data) {
  if (!study.members[study.find(identity.public_half())].has_data) return {};
  if (!ledger.holds(study)) throw Error("this site has not agreed to the study");
  if (std::ranges::all_of(data, [](const dataset::Dataset& rows) { return rows.size() == 0; })) {
    throw Error("none of this site's rows is of a kind that the study trains on");
  }
  return data;
}

}  // namespace

LearningPlan learning_plan(const Study& study) {
  return {read_learning(study.learning, study.budget.has_value()), study.schemas, study.seed};
}

SiteLearning site_learning(StudyLearning& learning) {
  return {&learning, learning.planned_sums(), [&learning] { return learning.state_hash(); }};
}

std::string create_study(StudyTerms terms, const Identity& creator,
                         const privacy::Secret& entropy) {
  const auto is_creator = [&](const StudyMember& member) {
    return member.key == creator.signer.public_key();
  };
  if (std::ranges::none_of(terms.members, is_creator)) {
    terms.members.insert(terms.members.begin(), {creator.public_half()});
  }
  terms.learning = write_learning(read_learning(terms.learning, terms.budget.has_value()));
  const Study draft{terms};
  const size_t sites = draft.sites().size();
  StudyLearning learning(learning_plan(draft), {});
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
  check_headroom(learning.next_sum(), sites, trial.deviation(learning.next_sum()));
  return file;
}

std::vector<dataset::ClassSchema> pack_schemas(const pack::Pack& pack,
                                               std::vector<features::VariantClass> classes,
                                               const std::vector<std::string>& groups) {
  if (classes.empty())
    classes = {features::VariantClass::coding, features::VariantClass::noncoding};
  const features::Featurizer featurizer(&pack);
  std::vector<dataset::ClassSchema> schemas;
  schemas.reserve(classes.size());
  for (const features::VariantClass variant_class : classes) {
    schemas.push_back({variant_class, featurizer.schema(variant_class, groups)});
  }
  return schemas;
}

void add_pack(StudyTerms& terms, const pack::Pack& pack) {
  const features::Featurizer featurizer(&pack);
  for (const dataset::ClassSchema& features : terms.schemas) {
    const features::Plan plan = featurizer.plan(features.schema);
    if (!plan.usable()) throw Error("the {} pack lacks {}", pack.build(), plan.lacking);
  }
  terms.packs.push_back({pack.build(), pack.fingerprint()});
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
  return options;
}

Membership::Membership(const Study& study, const Identity& identity, const Ledger& ledger,
                       std::vector<dataset::Dataset> data, ByteView stored,
                       const privacy::Secret& entropy, ParallelFor parallel)
    : learning(learning_plan(study), checked_data(study, identity, ledger, std::move(data)),
               std::move(parallel)),
      site(study, identity, ledger.limits_for(study), site_learning(learning), stored, entropy) {}

}  // namespace varfed::federate
