#include "learn/network/network_classifier.hpp"

#include <algorithm>
#include <cmath>

#include "learn/network/network.hpp"

namespace varfed::learn {
namespace {

constexpr uint32_t format_version = 1;

class NetworkClassifier : public Classifier {
 public:
  NetworkClassifier(Network network, Scaling scaling, std::vector<float> parameters)
      : network_(std::move(network)),
        scaling_(std::move(scaling)),
        parameters_(std::move(parameters)) {}

  std::string_view kind() const override { return network_.architecture().head->kind(); }

  void predict(dataset::MatrixView rows, std::span<float> scores) const override {
    constexpr size_t block = 128;  // stays in the cache
    std::vector<float> inputs(std::min(block, rows.rows) * scaling_.inputs());
    for (size_t first = 0; first < rows.rows; first += block) {
      const size_t count = std::min(block, rows.rows - first);
      scaling_.apply({rows.row(first).data(), count, rows.width}, inputs.data());
      network_.predict(parameters_, {inputs.data(), count, scaling_.inputs()},
                       scores.subspan(first, count));
    }
  }

  void save(ByteWriter& out) const override {
    out.put(format_version);
    network_.architecture().head->save(out);
    save_scaling(scaling_, out);
    std::vector<float> stored;
    stored.reserve(network_.shared().size());
    for (const uint32_t at : network_.shared()) stored.push_back(parameters_[at]);
    out.put_array(stored);
  }

 private:
  Network network_;
  Scaling scaling_;
  std::vector<float> parameters_;
};

void read_version(ByteReader& in) {
  if (in.get<uint32_t>() != format_version) in.fail("a network is of an unknown version");
}

size_t read_size(ByteReader& in, uint32_t most) {
  const auto size = in.get<uint32_t>();
  if (size == 0 || size > most) in.fail("a network's size is out of range");
  return size;
}

std::unique_ptr<Classifier> load_rest(std::shared_ptr<Head> head, ByteReader& in, size_t width) {
  Scaling scaling = load_scaling(in, width);
  const std::vector<float> stored = in.get_array<float>();
  if (stored.size() != uint64_t{scaling.inputs()} * head->units() + head->parameter_count() ||
      !std::ranges::all_of(stored, [](float x) { return std::abs(x) <= largest_parameter; })) {
    in.fail("a network's weights do not fit its shape");
  }
  Network network({std::move(head)}, scaling.inputs(), 0);
  std::vector<float> parameters(network.size());
  for (size_t at = 0; at < stored.size(); ++at) parameters[network.shared()[at]] = stored[at];
  return std::make_unique<NetworkClassifier>(std::move(network), std::move(scaling),
                                             std::move(parameters));
}

}  // namespace

std::unique_ptr<Classifier> network_classifier(std::shared_ptr<Head> head, Scaling scaling,
                                               std::vector<float> parameters) {
  Network network({std::move(head)}, scaling.inputs(), 0);
  return std::make_unique<NetworkClassifier>(std::move(network), std::move(scaling),
                                             std::move(parameters));
}

std::unique_ptr<Classifier> load_logistic(ByteReader& in, size_t width) {
  read_version(in);
  return load_rest(logistic_head(), in, width);
}

std::unique_ptr<Classifier> load_mlp(ByteReader& in, size_t width) {
  read_version(in);
  return load_rest(mlp_head(read_size(in, most_hidden_units)), in, width);
}

std::unique_ptr<Classifier> load_neural_forest(ByteReader& in, size_t width) {
  read_version(in);
  const size_t trees = read_size(in, most_neural_trees);
  return load_rest(forest_head(trees, read_size(in, deepest_neural_tree)), in, width);
}

}  // namespace varfed::learn
