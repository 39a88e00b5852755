#include "server/responses.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <set>

#include "base/files.hpp"
#include "io/glib_string.hpp"

namespace facesr::server {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kSentBlock = 1 << 20;

Status status_of(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) return refusal->status;
  const auto* ours = dynamic_cast<const Error*>(&error);
  switch (ours != nullptr ? ours->code() : ErrorCode::file) {
    case ErrorCode::invalid_argument:
    case ErrorCode::bad_model:
      return Status::bad_request;
    case ErrorCode::bad_picture:
      return Status::bad_file;
    case ErrorCode::too_large:
      return Status::too_large;
    case ErrorCode::cancelled:
      return Status::closing;
    default:
      return Status::fault;
  }
}

void name_download(httplib::Response& response, const std::string& name) {
  response.set_header("Content-Disposition",
                      "attachment; filename*=UTF-8''" +
                          take_string(g_uri_escape_string(name.c_str(), nullptr, FALSE)));
}

/// The first and last byte, if the request asks for one range that the file has.
std::optional<std::pair<std::int64_t, std::int64_t>> range_in(const httplib::Request& request,
                                                              std::int64_t size) {
  const std::string header = request.get_header_value("Range");
  std::smatch match;
  static const std::regex kOneRange(R"(bytes=(\d{1,15})-(\d{0,15}))");
  if (!std::regex_match(header, match, kOneRange)) return std::nullopt;
  const std::int64_t first = std::stoll(match[1]);
  const std::int64_t last =
      std::min<std::int64_t>(match[2].length() > 0 ? std::stoll(match[2]) : size, size - 1);
  return first <= last ? std::optional(std::pair(first, last)) : std::nullopt;
}

/// False if the client has gone.
bool write_archive(const std::vector<SavedFile>& files, httplib::DataSink& sink) {
  // libarchive marks names as UTF-8 only if that is the thread's locale.
  const std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> utf8(
      ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), [](locale_t own) {
        ::uselocale(LC_GLOBAL_LOCALE);
        ::freelocale(own);
      });
  ::uselocale(utf8.get());
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(zip.get());
  archive_write_zip_set_compression_store(zip.get());
  archive_write_set_bytes_per_block(zip.get(), kSentBlock);
  archive_write_set_bytes_in_last_block(zip.get(), 1);
  const auto pass_on = [](archive*, void* to, const void* bytes, std::size_t count) {
    const bool sent =
        static_cast<httplib::DataSink*>(to)->write(static_cast<const char*>(bytes), count);
    return sent ? static_cast<la_ssize_t>(count) : -1;
  };
  archive_write_open(zip.get(), &sink, nullptr, pass_on, nullptr);
  for (const SavedFile& file : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), file.name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(fs::file_size(file.path)));
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    if (archive_write_header(zip.get(), entry.get()) < ARCHIVE_WARN) return false;
    read_blocks(file.path, std::string::npos, [&](std::string_view bytes) {
      if (archive_write_data(zip.get(), bytes.data(), bytes.size()) < 0)
        fail(ErrorCode::cancelled, "the client has gone");
    });
  }
  return archive_write_close(zip.get()) == ARCHIVE_OK;
}

}  // namespace

std::string_view media_type_of(const fs::path& name) {
  static const std::map<std::string, std::string_view> kTypes{
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".mp4", "video/mp4"},
      {".webm", "video/webm"}};
  const auto known = kTypes.find(name.extension());
  return known != kTypes.end() ? known->second : "application/octet-stream";
}

void send(httplib::Response& response, std::string bytes, std::string_view media_type,
          const std::function<void()>& then) {
  const auto body = std::make_shared<const std::string>(std::move(bytes));
  const auto write = [body](std::size_t offset, std::size_t, httplib::DataSink& sink) {
    return sink.write(body->data() + offset, body->size() - offset);
  };
  response.set_content_provider(body->size(), std::string(media_type), write,
                                [then](bool /*sent*/) { then(); });
}

void send(httplib::Response& response, Preview preview) {
  send(response, std::move(preview.bytes), preview.media_type);
}

void send_json(httplib::Response& response, const Json& json, Status status) {
  response.status = static_cast<int>(status);
  send(response, to_line(json) + "\n", "application/json");
}

void send_error(httplib::Response& response, const std::exception& error, const Storage& storage) {
  send_json(response, {{"error", storage.without_paths(describe(error))}}, status_of(error));
}

void send_file(const httplib::Request& request, httplib::Response& response,
               const SavedFile& file) {
  const auto mapped = std::make_shared<const MappedFile>(file.path);
  std::string_view bytes = mapped->bytes();
  if (const auto range = range_in(request, std::ssize(bytes))) {
    const auto [first, last] = *range;
    response.status = static_cast<int>(Status::partial);
    response.set_header("Content-Range", fmt::format("bytes {}-{}/{}", first, last, bytes.size()));
    bytes = bytes.substr(first, last + 1 - first);
  }
  response.set_header("Accept-Ranges", "bytes");
  name_download(response, file.name);
  response.set_content_provider(
      bytes.size(), std::string(media_type_of(file.path)),
      [mapped, bytes](std::size_t offset, std::size_t, httplib::DataSink& sink) {
        const std::string_view block = bytes.substr(offset, kSentBlock);
        mapped->release_pages();
        return sink.write(block.data(), block.size());
      });
}

void send_archive(httplib::Response& response, std::vector<SavedFile> files) {
  // Many disks do not tell capitals from small letters.
  std::set<std::string> taken;
  for (SavedFile& file : files) {
    const fs::path first = file.name;
    for (int copy = 2; !taken.insert(take_string(g_utf8_casefold(file.name.c_str(), -1))).second;
         ++copy)
      file.name = fmt::format("{} ({}){}", first.stem().string(), copy, first.extension().string());
  }
  name_download(response, "facesr.zip");
  response.set_chunked_content_provider(
      "application/zip", [files = std::move(files)](std::size_t, httplib::DataSink& sink) {
        // httplib catches nothing here. A stream without its end tells the client of the failure.
        try {
          if (!write_archive(files, sink)) return false;
        } catch (const std::exception&) {
          return false;
        }
        sink.done();
        return true;
      });
}

}  // namespace facesr::server
