#pragma once

#include "server/desk.hpp"
#include "server/guard.hpp"

namespace facesr::server {

/// The page's files and everything under /api, as docs/api.md describes it.
void add_routes(httplib::Server& http, Guard& guard, Desk& desk, const std::function<void()>& quit);

}  // namespace facesr::server
