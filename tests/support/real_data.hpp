#pragma once

#include <string>
#include <string_view>

namespace varfed::testing {

/// A path under $VARFED_DATA.
std::string data_path(std::string_view relative);

/// Whether real-data tests should run: when the data is there, and always in CI.
bool use_real_data();

}  // namespace varfed::testing

#define REQUIRE_REAL_DATA() \
  if (!varfed::testing::use_real_data()) GTEST_SKIP() << "skipped: no real data in $VARFED_DATA"
