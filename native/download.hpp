#pragma once

#include <string>

#include "base/error.hpp"

namespace varfed::native {

class NotFound : public Error {
 public:
  using Error::Error;
};

/// Downloads `url` to `path`, which appears only when it is whole. What has come so far waits in
/// PATH.part, and a later call goes on from there if the server's file is still the same.
void download(const std::string& url, const std::string& path);

}  // namespace varfed::native
