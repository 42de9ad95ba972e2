#include "learning_choice.hpp"

#include <nlohmann/json.hpp>

#include "federate/learning/study_learning.hpp"
#include "learn/settings.hpp"

namespace varfed::native {

std::vector<Option> LearningChoice::options() {
  return {
      {"--learner", &learner, "trees (unless given), mlp or neural-forest", "NAME"},
      {"--set", &settings, "A setting of the learner, such as strategy=fedadam", "KEY=VALUE"},
      {.names = "--preset",
       .target = &preset,
       .help = "The federated paper's: FedProx, 200 rounds of 10 epochs, half the sites a round",
       .choices = {"paper"}},
      {.names = "--start",
       .target = &start,
       .help = "What the trees go on from; scratch unless given",
       .choices = {"scratch", "bundled"}},
      {.names = "--client-rate",
       .target = &client_rate,
       .help = "The share of the sites that each round of a network asks",
       .value_name = "SHARE",
       .range = {{0.01, 1}}},
      {.names = "--held-out",
       .target = &held_out,
       .help = "The share of rows that measure and calibrate the model; 0.1, or 0.2 without noise",
       .value_name = "SHARE",
       .range = {{0, 0.5}}},
      {"--no-refit", &no_refit,
       "Without noise, halve the traffic by never training on the held-out rows"}};
}

std::string LearningChoice::learning(bool noised) const {
  nlohmann::json json = {{"settings", nlohmann::json::parse(learn::settings_json(settings))}};
  if (!learner.empty()) json["learner"] = learner;
  if (!preset.empty()) json["preset"] = preset;
  if (!start.empty()) json["start"] = start;
  if (client_rate) json["client_rate"] = *client_rate;
  if (held_out) json["held_out"] = *held_out;
  if (no_refit && !noised) json["refit"] = false;
  return federate::complete_learning(
      json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), noised);
}

}  // namespace varfed::native
