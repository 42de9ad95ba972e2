#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace varfed::dataset {

enum class Label : uint8_t { benign, pathogenic, uncertain, conflicting, absent, not_understood };

/// Known wordings, alone or joined: "Likely_pathogenic", "P/LP", "Class 5 (PS1, PM2)" or ClinVar's
/// "Benign|risk_factor". One unknown word may deny the rest, so the whole is then not understood.
Label parse_label(std::string_view words);

/// Labels that are bare numbers. What 1 means shows only in the column's other values: pathogenic
/// beside 0 or -1, benign among the ACMG classes 1 to 5.
class NumericLabels {
 public:
  /// `place` names the file and the column, for messages.
  NumericLabels(std::string place, std::string_view column_name);

  /// False if the number can be no label.
  bool add(double number);
  void add_word() { has_words_ = true; }
  /// Call once all are added. Throws if the numbers could be read in two ways.
  /// With `by_name_alone`, only the column's name can make them classes.
  bool are_acmg_classes(bool by_name_alone) const;
  static Label meaning(int number, bool acmg_classes);

 private:
  std::string place_;
  bool named_for_classes_;
  bool has_words_ = false;
  std::set<int> seen_;
};

}  // namespace varfed::dataset
