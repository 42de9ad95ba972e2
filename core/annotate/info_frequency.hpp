#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/allele.hpp"
#include "io/vcf_header.hpp"

namespace varfed::annotate {

/// Population frequencies that an annotation tool has put in INFO. AF and its kin are never
/// among them: they describe the file's own samples.
class InfoFrequency {
 public:
  explicit InfoFrequency(const io::VcfHeader& header);
  std::optional<double> highest(const io::Allele& allele) const;

 private:
  std::vector<std::string> keys_;
};

}  // namespace varfed::annotate
