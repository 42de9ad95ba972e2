#include "support/real_data.hpp"

#include <unistd.h>

#include <cstdlib>

namespace varfed::testing {

std::string data_path(std::string_view relative) {
  const char* folder = std::getenv("VARFED_DATA");
  return std::string(folder != nullptr ? folder : "../shared/data") + "/" + std::string(relative);
}

bool use_real_data() {
  return std::getenv("CI") != nullptr || access(data_path("grch37").c_str(), F_OK) == 0;
}

}  // namespace varfed::testing
