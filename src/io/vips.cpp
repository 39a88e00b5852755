#include "io/vips.hpp"

#include <mutex>

#include "base/fail.hpp"

namespace facesr {

void start_vips() {
  static std::once_flag once;
  std::call_once(once, [] {
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {},
        nullptr);
    if (VIPS_INIT("facesr") != 0)
      fail(ErrorCode::file, "libvips did not start: {}", vips_error_buffer());
    vips_cache_set_max(0);
    vips_concurrency_set(1);
  });
}

Sniffer::Sniffer(const char* loader) {
  start_vips();
  const GType type = vips_type_find("VipsForeignLoad", loader);
  loader_ = type != 0 ? static_cast<const VipsForeignLoadClass*>(g_type_class_ref(type)) : nullptr;
}

bool Sniffer::takes(std::string_view start) const {
  return loader_ != nullptr && !start.empty() &&
         loader_->is_a_buffer(start.data(), start.size()) != 0;
}

void fail_from_vips(ErrorCode code, std::string_view context, const vips::VError& error) {
  // All threads share libvips' log, and sound files leave lines in it too, so ours is the last.
  std::string_view cause = error.what();
  cause = cause.substr(0, cause.find_last_not_of('\n') + 1);
  cause.remove_prefix(cause.rfind('\n') + 1);
  if (const auto colon = cause.find(": "); colon != cause.npos) cause.remove_prefix(colon + 2);
  const std::string message =
      cause.empty() ? std::string(context) : fmt::format("{} ({})", context, cause);
  vips_error_clear();
  throw Error(code, message);
}

std::string_view blob_of(const vips::VImage& image, const char* name) {
  if (image.get_typeof(name) != VIPS_TYPE_BLOB) return {};
  std::size_t length = 0;
  const void* data = image.get_blob(name, &length);
  return {static_cast<const char*>(data), length};
}

}  // namespace facesr
