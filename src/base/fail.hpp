#pragma once

#include <fmt/core.h>

#include <utility>

#include "facesr/error.hpp"

namespace facesr {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

/// Checks an argument or option that came from the user.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) fail(ErrorCode::invalid_argument, message, std::forward<Args>(args)...);
}

/// Any exception's message, as one line for a user.
inline std::string describe(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "there is not enough memory";
  const std::string_view message = error.what();
  return std::string(dynamic_cast<const Error*>(&error) != nullptr
                         ? message
                         : message.substr(0, message.find('\n')));
}

/// Runs `work`, and puts `subject` (usually a file's name) before any error that it throws.
template <class Work>
decltype(auto) naming(std::string_view subject, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    fail(error.code(), "{}: {}", subject, error.what());
  }
}

}  // namespace facesr
