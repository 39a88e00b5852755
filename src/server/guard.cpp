#include "server/guard.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "base/sha256.hpp"
#include "server/refusal.hpp"

namespace facesr::server {
namespace {

std::string new_secret() {
  std::array<std::uint8_t, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0)
    fail(ErrorCode::file, "cannot draw a random token: {}", std::generic_category().message(errno));
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// By their hashes, so that the time taken says nothing of the secret.
bool is_secret(std::string_view given, std::string_view secret) {
  return sha256(given) == sha256(secret);
}

}  // namespace

Guard::Guard(int port) : port_(port), token_(new_secret()), ticket_(new_secret()) {}

std::string Guard::address() const {
  return fmt::format("http://{}:{}/?token={}", kLoopback, port_, token_);
}

std::string Guard::launch_address() const {
  return fmt::format("http://{}:{}/open?ticket={}", kLoopback, port_, ticket_);
}

void Guard::redeem(const std::string& ticket) {
  if (!is_secret(ticket, ticket_) || redeemed_.test_and_set())
    refuse(Status::forbidden, "this link works once; use the address that `facesr serve` printed");
}

void Guard::admit(const httplib::Request& request) {
  // A site that has pointed its own name at this machine still sends that name.
  const std::string host = request.get_header_value("Host");
  const std::string port = port_ == 80 ? "" : fmt::format(":{}", port_);
  if (request.get_header_value_count("Host") != 1 ||
      (host != kLoopback + port && host != "localhost" + port)) {
    refuse(Status::forbidden, "the Host header must be {}{}", kLoopback, port);
  }
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    refuse(Status::forbidden, "requests from other sites are not served");
  if (!request.path.starts_with("/api/")) return;
  if (!is_secret(request.get_header_value("Authorization"), "Bearer " + token_) &&
      !is_secret(request.get_param_value("token"), token_)) {
    refuse(Status::unauthorised,
           "the token is missing or wrong; it is in the address that `facesr serve` printed");
  }
  last_admitted_ = std::chrono::steady_clock::now();
}

}  // namespace facesr::server
