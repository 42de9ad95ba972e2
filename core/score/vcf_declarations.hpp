#pragma once

#include <array>
#include <set>
#include <string>

#include "io/vcf_record.hpp"

namespace varfed::score {

/// "##" lines.
using Declarations = std::set<std::string>;

/// Finds what records use and their header does not declare, for which bcftools would warn.
class UndeclaredNames {
 public:
  explicit UndeclaredNames(const io::VcfHeader& header);
  void examine(const io::VcfRecord& record);
  const Declarations& declarations() const { return declarations_; }

 private:
  struct Kind {
    std::set<std::string, std::less<>> known;
    std::string last;  ///< neighbouring records mostly repeat it
  };
  bool is_new(Kind& kind, std::string_view name) const;
  void examine_info(std::string_view info);
  /// Returns its key's place among the recent ones.
  size_t examine_entry(std::string_view entry);

  Kind contigs_, filters_, formats_, info_keys_;
  struct RecentKey {
    std::string name;
    size_t next = 0;  ///< the one that last followed it, which usually does again
  };
  std::array<RecentKey, 1024> recent_info_keys_;  ///< by a hash, which is quicker than the set
  Declarations declarations_;
};

}  // namespace varfed::score
