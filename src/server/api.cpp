#include "server/api.hpp"

#include "jobs/values.hpp"
#include "report/web_files.hpp"
#include "server/responses.hpp"

namespace facesr::server {
namespace {

using HttpRequest = httplib::Request;
using HttpResponse = httplib::Response;

constexpr char kUploads[] = "/api/files";
/// Room for some 20,000 boxes.
constexpr std::int64_t kLargestOrder = 1 << 20;
constexpr int kUsualView = 2048;
constexpr int kLargestView = 8192;
constexpr int kLongestWait = 60;

constexpr char kPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'";

/// The id that the route's pattern captured in this place.
int id_in(const HttpRequest& request, int place = 1) { return std::stoi(request.matches[place]); }

std::optional<int> whole_number_in(const HttpRequest& request, const char* name, int least = 0,
                                   int most = FusionJob::kLastFrame) {
  if (!request.has_param(name)) return std::nullopt;
  const std::optional<int> number = parse_number<int>(request.get_param_value(name));
  require(number >= least && number <= most, "{} must be a whole number from {} to {}", name, least,
          most);
  return number;
}

bool flag_in(const HttpRequest& request, const char* name) {
  const std::string value = request.get_param_value(name);
  require(!request.has_param(name) || value == "true" || value == "false",
          "{} must be true or false", name);
  return value == "true";
}

Viewport viewport_in(const HttpRequest& request) {
  const std::optional<Rect> area = parse_rect(request.get_param_value("area"));
  require(area || !request.has_param("area"), "area must be X,Y,W,H in whole pixels");
  return {area, whole_number_in(request, "side", 1, kLargestView).value_or(kUsualView)};
}

Saving saving_in(const HttpRequest& request) {
  return {request.get_param_value("format"), flag_in(request, "keep_metadata"),
          whole_number_in(request, "face")};
}

/// Refuses what can be refused by the headers alone, before any of a body is read.
void screen(const HttpRequest& request, Guard& guard, const Storage& storage) {
  guard.admit(request);
  constexpr std::size_t kLongestPath = 100;
  if (request.path.size() > kLongestPath) refuse(Status::not_found, "there is no such address");
  constexpr std::array kMethods{"GET", "HEAD", "POST", "DELETE"};
  if (!std::ranges::contains(kMethods, request.method))
    refuse(Status::wrong_method, "the methods are GET, POST and DELETE");
  if (request.has_header("Content-Encoding") || request.is_multipart_form_data())
    refuse(Status::wrong_encoding, "send the body as it is, with no form or compression round it");
  const std::optional<std::int64_t> length =
      parse_number<std::int64_t>(request.get_header_value("Content-Length"));
  if (request.path == kUploads) {
    storage.check_room(length.value_or(0));
  } else if (length > kLargestOrder) {
    refuse(Status::too_large, "a job's options may take {} bytes", kLargestOrder);
  }
}

/// Passes on a request's body, and throws unless all of it came.
Upload::Source body_of(const HttpRequest& request, const httplib::ContentReader& reader) {
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding"))
    refuse(Status::length_required, "the request has no body, or does not say how long it is");
  return [&reader](const std::function<void(std::string_view)>& take) {
    const bool whole = reader([&](const char* bytes, std::size_t count) {
      take({bytes, count});
      return true;
    });
    require(whole, "the request broke off");
  };
}

Json json_in(const Upload::Source& body) {
  std::string text;
  body([&](std::string_view bytes) {
    if (std::ssize(text.append(bytes)) > kLargestOrder)
      refuse(Status::too_large, "a job's options may take {} bytes", kLargestOrder);
  });
  // Copying a value recurses, so its depth is bounded as it is read. Boxes' numbers lie deepest.
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    require(depth <= 3, "the body is nested more deeply than any option");
    return true;
  };
  Json json = Json::parse(text, is_shallow, /*allow_exceptions=*/false);
  require(!json.is_discarded(), "the body is not JSON");
  return json;
}

void add_screening(httplib::Server& http, Guard& guard, const Storage& storage) {
  http.set_default_headers(
      {{"Content-Security-Policy", kPolicy},
       {"X-Content-Type-Options", "nosniff"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       // Or the browser's cache would keep the faces after the server has gone.
       {"Cache-Control", "no-store"}});
  const auto is_refused = [&](const HttpRequest& request, HttpResponse& response) {
    // httplib would cut any body to these without checking them. `send_file` reads the header.
    const_cast<HttpRequest&>(request).ranges.clear();
    try {
      screen(request, guard, storage);
      return false;
    } catch (const Error& error) {
      send_error(response, error, storage);
      return true;
    }
  };
  using enum httplib::Server::HandlerResponse;
  http.set_pre_routing_handler([=](const HttpRequest& request, HttpResponse& response) {
    return is_refused(request, response) ? Handled : Unhandled;
  });
  http.set_expect_100_continue_handler([=](const HttpRequest& request, HttpResponse& response) {
    return is_refused(request, response) ? response.status : 100;
  });
  http.set_exception_handler(
      [&](const HttpRequest&, HttpResponse& response, const std::exception_ptr& thrown) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::exception& error) {
          send_error(response, error, storage);
        }
      });
}

/// Every route that may have a body takes a reader, so that httplib never reads one into memory.
using Reader = const httplib::ContentReader&;

void add_file_routes(httplib::Server& http, Desk& desk) {
  const std::string file = std::string(kUploads) + R"(/(\d{1,9}))";
  http.Get(kUploads, [&](const HttpRequest&, HttpResponse& response) {
    send_json(response, desk.describe_files());
  });
  http.Post(kUploads, [&](const HttpRequest& request, HttpResponse& response, Reader reader) {
    send_json(response,
              desk.add_file(request.get_param_value("name"), whole_number_in(request, "page"),
                            body_of(request, reader)),
              Status::created);
  });
  http.Delete(file, [&](const HttpRequest& request, HttpResponse& response, Reader) {
    desk.remove_file(id_in(request));
    send_json(response, Json::object());
  });
  http.Get(file + "/pixels", [&](const HttpRequest& request, HttpResponse& response) {
    const std::shared_ptr<const Upload> upload = desk.file(id_in(request));
    const Viewport viewport = viewport_in(request);
    const Workers::Turn turn(desk.workers());
    if (!upload->is_clip()) {
      return send(response, view_of(KeptImage::Reading(upload->picture()).view(), viewport,
                                    upload->profile()));
    }
    const Frame frame = desk.frame(id_in(request), whole_number_in(request, "frame").value_or(0),
                                   flag_in(request, "deinterlace"));
    send(response, view_of(frame.image, viewport));
    response.set_header("Facesr-Frame", std::to_string(frame.number));
    response.set_header("Facesr-Seconds", fmt::format("{:.3f}", frame.seconds));
  });
}

void add_job_routes(httplib::Server& http, Desk& desk) {
  const std::string jobs = "/api/jobs", job = jobs + R"(/(\d{1,9}))";
  http.Get(jobs, [&](const HttpRequest&, HttpResponse& response) {
    send_json(response, desk.describe_jobs());
  });
  http.Post(jobs, [&](const HttpRequest& request, HttpResponse& response, Reader reader) {
    send_json(response, desk.add_job(json_in(body_of(request, reader))), Status::created);
  });
  http.Get(job, [&](const HttpRequest& request, HttpResponse& response) {
    const std::shared_ptr<const Job> watched = desk.job(id_in(request));
    watched->wait(
        std::chrono::seconds(whole_number_in(request, "wait", 0, kLongestWait).value_or(0)),
        whole_number_in(request, "after"));
    send_json(response, numbered(id_in(request), watched->describe()));
  });
  http.Delete(job, [&](const HttpRequest& request, HttpResponse& response, Reader) {
    desk.remove_job(id_in(request));
    send_json(response, Json::object());
  });
  http.Get(job + "/pixels", [&](const HttpRequest& request, HttpResponse& response) {
    const Workers::Turn turn(desk.workers());
    send(response, desk.job(id_in(request))->view(viewport_in(request)));
  });
  http.Get(job + R"(/faces/(\d{1,9}))", [&](const HttpRequest& request, HttpResponse& response) {
    const Workers::Turn turn(desk.workers());
    send(response,
         desk.job(id_in(request))->view_face(id_in(request, 2), viewport_in(request).longest_side));
  });

  const auto save = [&desk](int id, const HttpRequest& request) {
    const Workers::Turn turn(desk.workers());
    return desk.job(id)->save(saving_in(request), desk.workers());
  };
  http.Get(job + "/command", [&](const HttpRequest& request, HttpResponse& response) {
    send_json(response, {{"command", desk.job(id_in(request))->command_line(saving_in(request))}});
  });
  http.Post(job + "/file", [=](const HttpRequest& request, HttpResponse& response, Reader) {
    const SavedFile file = save(id_in(request), request);
    send_json(response, {{"name", file.name},
                         {"bytes", std::filesystem::file_size(file.path)},
                         {"command", file.command},
                         {"notes", file.notes}});
  });
  http.Get(job + "/file", [=](const HttpRequest& request, HttpResponse& response) {
    send_file(request, response, save(id_in(request), request));
  });
  http.Get("/api/archive", [=](const HttpRequest& request, HttpResponse& response) {
    std::vector<SavedFile> files;
    std::istringstream ids(request.get_param_value("jobs"));
    for (std::string text; std::getline(ids, text, ',');) {
      const std::optional<int> id = parse_number<int>(text);
      require(id.has_value(), "jobs must be ids with commas between them");
      files.push_back(save(*id, request));
    }
    require(!files.empty(), "jobs must name at least one job");
    send_archive(response, std::move(files));
  });
}

}  // namespace

void add_routes(httplib::Server& http, Guard& guard, Desk& desk,
                const std::function<void()>& quit) {
  add_screening(http, guard, desk.storage());
  add_file_routes(http, desk);
  add_job_routes(http, desk);
  http.Get("/api/info", [&](const HttpRequest&, HttpResponse& response) {
    send_json(response, desk.describe());
  });
  http.Post("/api/quit", [quit](const HttpRequest&, HttpResponse& response, Reader) {
    send(response, "{}\n", "application/json", quit);
  });
  http.Get("/open", [&](const HttpRequest& request, HttpResponse& response) {
    guard.redeem(request.get_param_value("ticket"));
    response.set_redirect(guard.address(), static_cast<int>(Status::see_other));
  });

  const auto not_found = [] { refuse(Status::not_found, "there is no such address"); };
  http.Get("/(.*)", [=](const HttpRequest& request, HttpResponse& response) {
    const std::string name = request.path == "/" ? "index.html" : request.matches[1].str();
    if (web_file(name).empty()) not_found();
    send(response, std::string(web_file(name)), media_type_of(name));
  });
  const auto no_route = [=](const HttpRequest&, HttpResponse&, Reader) { not_found(); };
  // Unlike a dot, this matches a line break too.
  http.Post(R"([\s\S]*)", no_route).Delete(R"([\s\S]*)", no_route);
}

}  // namespace facesr::server
