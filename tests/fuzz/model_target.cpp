#include <sodium.h>

#include "learn/calibration.hpp"
#include "learn/learners.hpp"
#include "learn/model.hpp"
#include "support/generated_rows.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

constexpr size_t checksum_size = crypto_generichash_BYTES;

void use(const Member& member, const Classifier& classifier) {
  constexpr size_t count = 5;
  constexpr std::array<float, 7> values{0, 1, -1.5F, 3, NAN, 1e6F, 0.25F};
  const size_t width = member.schema.width();
  std::vector<float> rows(count * width);
  for (size_t index = 0; index < rows.size(); ++index) rows[index] = values[index % values.size()];
  std::array<float, count> scores{};
  classifier.predict({rows.data(), count, width}, scores);
  for (const float score : scores) {
    require(score >= 0 && score <= 1, "a score is from 0 to 1");
    for (const std::string_view contig : {"1", "X"}) {
      const Verdict verdict = member.calibration.verdict(score, Stratum{}, contig);
      name_of(verdict.call);
      name_of(verdict.evidence);
      note_for(verdict.caveat);
    }
  }
  classifier.explain(std::span(rows).first(width), member.schema);
}

/// The input is a model file without its checksum.
void run_models(std::string_view input) {
  Bytes file(input.begin(), input.end());
  file.resize(input.size() + checksum_size);
  crypto_generichash(&file[input.size()], checksum_size, file.data(), input.size(), nullptr, 0);
  const Model model = load_model(file, "model");
  for (const Member& member : model.members) {
    use(member, *member.classifier);
    for (const Member::HeldOut& held_out : member.held_out) use(member, *held_out.classifier);
  }
  require(accepts([&] { load_model(save_model(model), "copy"); }), "a model's copy loads");
}

std::vector<std::string> model_seeds() {
  const Dataset data = testing::generated_rows(80, 1);
  const std::vector<Recipe> recipes{{"trees", R"({"trees": 2, "depth": 3})"},
                                    {"random-forest", R"({"trees": 2, "depth": 8})"},
                                    {"mlp", R"({"hidden": 2, "rounds": 1, "batch_norm": true})"},
                                    {"neural-forest", R"({"trees": 2, "depth": 2, "rounds": 1})"},
                                    {"naive-bayes"},
                                    {"svm", R"({"frequencies": 16})"}};
  std::vector<std::string> seeds;
  for (const Recipe& recipe : recipes) {
    Member member{
        .name = "generated", .schema = data.schema, .classifier = train_classifier(recipe, data)};
    if (seeds.empty()) member.held_out.push_back({"7", member.classifier});
    const auto add = [&] {
      const Bytes file = save_model({.members = {member}});
      seeds.push_back(to_string(ByteView(file).first(file.size() - checksum_size)));
    };
    add();
    if (seeds.size() > 1) continue;
    std::vector<float> scores(data.size());
    member.classifier->predict(data.matrix(), scores);
    member.calibration = fit_calibration(data, scores);
    add();
  }
  return seeds;
}

}  // namespace

const Target models{"models", run_models, model_seeds};

}  // namespace varfed::fuzz
