#include <algorithm>
#include <array>
#include <map>

#include "base/format.hpp"
#include "dataset/labelled.hpp"

namespace varfed::dataset {

std::string_view reason_for(RowStatus status) {
  constexpr std::array<std::string_view, 13> reasons = {"",
                                                        "not chosen",
                                                        "no variant in the row",
                                                        "no label",
                                                        "label not understood",
                                                        "uncertain significance",
                                                        "conflicting classifications",
                                                        "labelled both ways in different rows",
                                                        "repeats an earlier row",
                                                        "REF disagrees with the genome",
                                                        "no sequence in the pack",
                                                        "not a variant that can be scored",
                                                        "no data for the features"};
  return reasons[static_cast<size_t>(status)];
}

std::vector<LeftOut> left_out(const Labelled& labelled) {
  std::map<RowStatus, size_t> counts;
  for (const InputRow& row : labelled.rows) ++counts[row.status];
  std::vector<LeftOut> result;
  for (const auto& [status, rows] : counts) {
    if (status != RowStatus::used) result.push_back({reason_for(status), rows});
  }
  return result;
}

std::vector<std::string> summary_lines(const Labelled& labelled) {
  std::vector<std::string> lines;
  for (const Dataset& data : labelled.datasets) {
    if (data.size() == 0) continue;
    const auto pathogenic = static_cast<size_t>(std::ranges::count(data.labels, 1));
    lines.push_back(text("{}: {} pathogenic and {} benign rows, {} features",
                         name_of(data.variant_class), pathogenic, data.size() - pathogenic,
                         data.schema.width()));
  }
  for (const auto& [reason, rows] : left_out(labelled)) {
    lines.push_back(text("left out {}: {}", rows, reason));
  }
  lines.insert(lines.end(), labelled.notes.begin(), labelled.notes.end());
  return lines;
}

}  // namespace varfed::dataset
