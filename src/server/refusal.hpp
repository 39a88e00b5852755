#pragma once

#include "base/fail.hpp"

namespace facesr::server {

enum class Status {
  ok = 200,
  created = 201,
  partial = 206,
  see_other = 303,
  bad_request = 400,
  unauthorised = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  not_ready = 409,
  length_required = 411,
  too_large = 413,
  wrong_encoding = 415,
  bad_file = 422,
  too_many = 429,
  fault = 500,
  closing = 503,
};

/// An error that only a request can meet. The library's own have their status from their code.
class Refusal : public Error {
 public:
  Refusal(Status status, const std::string& message)
      : Error(ErrorCode::invalid_argument, message), status(status) {}

  Status status;
};

template <class... Args>
[[noreturn]] void refuse(Status status, fmt::format_string<Args...> message, Args&&... args) {
  throw Refusal(status, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace facesr::server
