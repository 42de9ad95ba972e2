#include <sodium.h>

#include "learn/learners.hpp"
#include "model/calibration.hpp"
#include "model/model.hpp"
#include "support/generated_rows.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

constexpr size_t checksum_size = crypto_generichash_BYTES;

void use(const model::Submodel& submodel, const learn::Classifier& classifier) {
  constexpr size_t count = 5;
  constexpr std::array<float, 7> values{0, 1, -1.5F, 3, NAN, 1e6F, 0.25F};
  const size_t width = submodel.schema.width();
  std::vector<float> rows(count * width);
  for (size_t index = 0; index < rows.size(); ++index) rows[index] = values[index % values.size()];
  std::array<float, count> scores{};
  classifier.predict({rows.data(), count, width}, scores);
  for (const float score : scores) {
    require(score >= 0 && score <= 1, "a score is from 0 to 1");
    for (const std::string_view contig : {"1", "X"}) {
      const model::Verdict verdict =
          submodel.calibration.verdict(score, dataset::Stratum{}, contig);
      name_of(verdict.call);
      name_of(verdict.evidence);
      model::note_for(verdict.caveat);
    }
  }
  classifier.explain(std::span(rows).first(width), submodel.schema);
}

/// The input is a model file without its checksum.
void run_models(std::string_view input) {
  Bytes file(input.begin(), input.end());
  file.resize(input.size() + checksum_size);
  crypto_generichash(&file[input.size()], checksum_size, file.data(), input.size(), nullptr, 0);
  const model::Model model = model::load_model(file, "model");
  for (const model::Submodel& submodel : model.submodels) {
    use(submodel, *submodel.classifier);
    for (const model::Submodel::HeldOut& held_out : submodel.held_out)
      use(submodel, *held_out.classifier);
  }
  require(accepts([&] { model::load_model(model::save_model(model), "copy"); }),
          "a model's copy loads");
}

std::vector<std::string> model_seeds() {
  const dataset::Dataset data = testing::generated_rows(80, 1);
  const std::vector<learn::Recipe> recipes{
      {"trees", R"({"trees": 2, "depth": 3})"},
      {"random-forest", R"({"trees": 2, "depth": 8})"},
      {"mlp", R"({"hidden": 2, "rounds": 1, "batch_norm": true})"},
      {"neural-forest", R"({"trees": 2, "depth": 2, "rounds": 1})"},
      {"logistic", R"({"rounds": 1})"},
      {"naive-bayes"},
      {"svm", R"({"frequencies": 16})"}};
  std::vector<std::string> seeds;
  for (const learn::Recipe& recipe : recipes) {
    model::Submodel submodel{.name = "generated",
                             .schema = data.schema,
                             .classifier = learn::train_classifier(recipe, data)};
    if (seeds.empty()) submodel.held_out.push_back({"7", submodel.classifier});
    const auto add = [&] {
      const Bytes file = model::save_model({.submodels = {submodel}});
      seeds.push_back(to_string(ByteView(file).first(file.size() - checksum_size)));
    };
    add();
    if (seeds.size() > 1) continue;
    std::vector<float> scores(data.size());
    submodel.classifier->predict(data.matrix(), scores);
    submodel.calibration = model::fit_calibration(data, scores);
    submodel.corrections = {{"generated", {{"A", 1}, {"B", -2}}}};
    add();
  }
  return seeds;
}

}  // namespace

const Target models{"models", run_models, model_seeds};

}  // namespace varfed::fuzz
