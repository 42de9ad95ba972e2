#include "study/first_release.hpp"

#include <memory>
#include <vector>

#include "model/model.hpp"

#pragma clang diagnostic ignored "-Wc23-extensions"

namespace varfed::native {
namespace {

constexpr uint8_t phylop[] = {
#embed "../../models/0.1.0/1-phylop.vfmodel"
};
constexpr uint8_t constraint[] = {
#embed "../../models/0.1.0/2-constraint.vfmodel"
};
constexpr uint8_t sequence[] = {
#embed "../../models/0.1.0/3-sequence.vfmodel"
};
constexpr uint8_t annotations[] = {
#embed "../../models/0.1.0/4-annotations.vfmodel"
};
constexpr uint8_t constrained_genes[] = {
#embed "../../models/0.1.0/5-constrained-genes.vfmodel"
};
constexpr uint8_t constrained_genes_no_exons[] = {
#embed "../../models/0.1.0/6-constrained-genes-no-exons.vfmodel"
};
constexpr uint8_t genes[] = {
#embed "../../models/0.1.0/7-genes.vfmodel"
};
constexpr uint8_t genes_no_exons[] = {
#embed "../../models/0.1.0/8-genes-no-exons.vfmodel"
};

constexpr ByteView files[] = {phylop,      constraint,        sequence,
                              annotations, constrained_genes, constrained_genes_no_exons,
                              genes,       genes_no_exons};

}  // namespace

federate::LearningPlan with_start_of_first_release(federate::LearningPlan plan) {
  if (plan.terms.version != 1 || plan.terms.start != federate::Start::bundled) return plan;
  std::vector<model::Model> models;
  for (const ByteView file : files) models.push_back(model::load_model(file, "a model of 0.1.0"));
  plan.start = std::make_shared<const model::Model>(model::merge_models(models));
  return plan;
}

}  // namespace varfed::native
