#pragma once

#include "server/http.hpp"

#include <atomic>
#include <chrono>
#include <string>

namespace facesr::server {

inline constexpr char kLoopback[] = "127.0.0.1";

/// Keeps out other users of this machine, and other sites in the user's browser.
class Guard {
 public:
  explicit Guard(int port);

  /// The page's, with the token.
  std::string address() const;
  /// Leads there once. A browser is started with this, since anyone can read a program's arguments.
  std::string launch_address() const;
  /// Throws unless this is the first use of the launch address's ticket.
  void redeem(const std::string& ticket);

  /// Throws if the request names another host, comes from another site, or calls the API without
  /// the token.
  void admit(const httplib::Request& request);
  /// Of a call to the API.
  std::chrono::steady_clock::time_point last_admitted() const { return last_admitted_; }

 private:
  int port_;
  std::string token_;
  std::string ticket_;
  std::atomic_flag redeemed_;
  std::atomic<std::chrono::steady_clock::time_point> last_admitted_;
};

}  // namespace facesr::server
