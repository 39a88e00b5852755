#pragma once

#include "server/http.hpp"

#include "server/job.hpp"
#include "server/refusal.hpp"

/// Bodies are all sent as streams, which httplib does not spend time compressing.
namespace facesr::server {

/// `then` runs once the body has gone out, or the client has gone.
void send(
    httplib::Response& response, std::string bytes, std::string_view media_type,
    const std::function<void()>& then = [] {});
void send(httplib::Response& response, Preview preview);
void send_json(httplib::Response& response, const Json& json, Status status = Status::ok);
void send_error(httplib::Response& response, const std::exception& error, const Storage& storage);

/// As a download, or the one range of it that was asked for.
void send_file(const httplib::Request& request, httplib::Response& response, const SavedFile& file);
/// As one ZIP file. Names that repeat are numbered.
void send_archive(httplib::Response& response, std::vector<SavedFile> files);

/// By the name's extension.
std::string_view media_type_of(const std::filesystem::path& name);

}  // namespace facesr::server
