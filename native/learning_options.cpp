#include "learning_options.hpp"

namespace varfed::native {

std::vector<Option> LearningOptions::options() {
  return {
      {"--learner", &given_.learner, "trees (unless given), mlp or neural-forest", "NAME"},
      {"--set", &settings_, "A setting of the learner, such as strategy=fedadam", "KEY=VALUE"},
      {.names = "--preset",
       .target = &given_.preset,
       .help = "The federated paper's: FedProx, 200 rounds of 10 epochs, half the sites a round",
       .choices = {"paper"}},
      {.names = "--start",
       .target = &given_.start,
       .help = "What the trees go on from; scratch unless given",
       .choices = {"scratch", "bundled"}},
      {.names = "--client-rate",
       .target = &given_.client_rate,
       .help = "The share of the sites that each round of a network asks",
       .value_name = "SHARE",
       .range = {{0.01, 1}}},
      {.names = "--held-out",
       .target = &given_.held_out,
       .help = "The share of rows that measure and calibrate the model; 0.1, or 0.2 without noise",
       .value_name = "SHARE",
       .range = {{0, 0.5}}},
      {"--no-refit", &no_refit_,
       "Without noise, halve the traffic by never training on the held-out rows"}};
}

federate::LearningChoice LearningOptions::choice() const {
  federate::LearningChoice choice = given_;
  choice.settings = learn::settings_json(settings_);
  if (no_refit_) choice.refit = false;
  return choice;
}

}  // namespace varfed::native
