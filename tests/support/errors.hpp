#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/error.hpp"

namespace varfed::testing {

/// Passes if `action` throws an Error whose message holds `expected`.
template <class Action>
::testing::AssertionResult fails_with(const Action& action, std::string_view expected) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (message.find(expected) != std::string::npos) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the message was: " << message;
  }
  return ::testing::AssertionFailure() << "there was no error";
}

}  // namespace varfed::testing
