#include "learning_options.hpp"

#include "data_options.hpp"

namespace varfed::native {

std::vector<Option> LearningOptions::options() {
  return {
      {"--start", &given_.start,
       "The model to correct: bundled (unless given) or a file; or scratch", "MODEL"},
      {"--rows",
       &given_.rows,
       "About how many labelled rows the sites have in all",
       "N",
       false,
       {{1, 1e9}}},
      {"--scores-only", &given_.scores_only, "Allow a study whose model could make no calls"},
      {"--learner", &given_.learner, "From scratch: logistic, trees, mlp or neural-forest", "NAME"},
      {"--set", &settings_, "A setting of the learner, such as strategy=fedadam", "KEY=VALUE"},
      {.names = "--preset",
       .target = &given_.preset,
       .help = "The federated paper's: FedProx, 200 rounds of 10 epochs, half the sites a round",
       .choices = {"paper"}},
      {.names = "--client-rate",
       .target = &given_.client_rate,
       .help = "The share of the sites that each round of a network asks",
       .value_name = "SHARE",
       .range = {{0.01, 1}}},
      {.names = "--held-out",
       .target = &given_.held_out,
       .help = "The share of rows that calibrate a model from scratch; 0.25, or 0.2 without noise",
       .value_name = "SHARE",
       .range = {{0, 0.5}}},
      {"--no-refit", &no_refit_,
       "Without noise, halve the traffic by never training on the held-out rows"}};
}

federate::LearningChoice LearningOptions::choice() const {
  federate::LearningChoice choice = given_;
  choice.settings = learn::settings_json(settings_);
  if (no_refit_) choice.refit = false;
  choice.start_model = open_start(choice.start);
  return choice;
}

}  // namespace varfed::native
