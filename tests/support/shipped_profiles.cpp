#include "io/file.hpp"
#include "protein/profile_file.hpp"

std::unique_ptr<varfed::io::RangeSource> varfed::protein::open_shipped_bytes() {
  return std::make_unique<io::FileRangeSource>("models/human.vfprofiles");
}
