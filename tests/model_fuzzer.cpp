// libFuzzer target for the model reader and every method's loader. See docs/architecture.md.

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/sha256.hpp"
#include "facesr/facesr.hpp"

namespace {

/// Gives a mutated file a true checksum, as a hostile author would, so that it reaches the loaders.
std::string resealed(std::string_view bytes) {
  std::uint64_t length = 0;
  if (bytes.size() < 8) return {};
  std::memcpy(&length, bytes.data(), 8);
  if (length > bytes.size() - 8 || length > 1 << 14) return {};
  auto header = nlohmann::json::parse(bytes.substr(8, length), nullptr, false);
  if (!header.contains("__metadata__") || !header["__metadata__"].is_object()) return {};
  const std::string_view data = bytes.substr(8 + length);
  header["__metadata__"].erase("checksum");
  header["__metadata__"]["checksum"] = facesr::sha256(header.dump() + facesr::sha256(data));
  const std::string text = header.dump();
  length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), 8).append(text).append(data);
}

void try_model(std::string bytes) try {
  const facesr::Model model = facesr::Model::from_bytes(std::move(bytes));
  const facesr::Upscaler upscaler({.model = model, .threads = 1});
  const std::array<std::uint8_t, 16> pixels{0, 200, 30, 255, 9, 90};
  upscaler(facesr::ImageView(pixels.data(), {4, 4}, 1), {.aligned = true});
} catch (const facesr::Error&) {
  // A refusal is the right answer to nearly every input.
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try_model(std::string(bytes));
  try_model(resealed(bytes));
  return 0;
}
