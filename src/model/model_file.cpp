#include "model/model_file.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cstring>
#include <opencv2/core.hpp>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "model/limits.hpp"
#include "model/metadata.hpp"

namespace facesr {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

constexpr std::size_t kPrefixBytes = sizeof(std::uint64_t);
constexpr std::size_t kMaxHeaderBytes = 1 << 22;
constexpr const char* kMetadata = "__metadata__";

std::size_t bytes_of(Precision precision) { return precision == Precision::half ? 2 : 4; }

cv::Mat as_row(const void* data, std::size_t count, Precision precision) {
  return {1, static_cast<int>(count), precision == Precision::half ? CV_16F : CV_32F,
          const_cast<void*>(data)};
}

template <class Bits, Bits kExponent>
bool is_finite(std::string_view numbers) {
  Bits full_exponents = 0;
  for (std::size_t at = 0; at < numbers.size() / sizeof(Bits); ++at) {
    Bits number;
    std::memcpy(&number, numbers.data() + at * sizeof number, sizeof number);
    full_exponents |= (number & kExponent) == kExponent ? 1 : 0;
  }
  return full_exponents == 0;
}

std::string dump(const json& header) {
  return header.dump(-1, ' ', false, json::error_handler_t::replace);
}

/// Covers the whole header, less the checksum itself, and every byte of the arrays.
std::string checksum(const json& header, std::string_view data) {
  return sha256(dump(header) + sha256(data));
}

[[noreturn]] void fail_damaged(std::string_view cause) {
  fail(ErrorCode::bad_model, "the model file is damaged: {}", cause);
}

json parse_header(std::string_view text) {
  const auto refuse_nesting = [](int depth, json::parse_event_t, json&) {
    if (depth > 3) fail_damaged("its header is nested too deeply");
    return true;
  };
  json header = json::parse(text, refuse_nesting);
  if (!header.contains(kMetadata) || !header[kMetadata].contains("facesr_format")) {
    fail(ErrorCode::bad_model, "this is a safetensors file, but not a facesr model");
  }
  const json& version = header[kMetadata]["facesr_format"];
  if (version != "1" && version != "2" && version != std::to_string(ModelFile::kFormatVersion)) {
    fail(ErrorCode::bad_model,
         "the model has format {}, but this facesr reads 1 to {}; update facesr", dump(version),
         ModelFile::kFormatVersion);
  }
  return header;
}

/// Each format gave the networks more options. An older one has the design that they then had.
void migrate(ModelInfo& info, int format) {
  if (info.method != "net" && info.method != "net-fast") return;
  if (format < 2) info.options.insert({{"widening", "2"}, {"activation", "relu"}});
  if (format < 3) info.options.insert({{"layout", "single"}, {"deep-blocks", "0"}});
}

}  // namespace

ModelFile ModelFile::parse(std::string_view bytes) try {
  std::uint64_t header_bytes = 0;
  if (bytes.size() > kPrefixBytes) std::memcpy(&header_bytes, bytes.data(), kPrefixBytes);
  if (header_bytes == 0 || header_bytes > kMaxHeaderBytes || bytes[kPrefixBytes] != '{') {
    fail(ErrorCode::bad_model, "this is not a facesr model file");
  }
  if (header_bytes > bytes.size() - kPrefixBytes) fail_damaged("it is cut short");
  const std::string_view data = bytes.substr(kPrefixBytes + header_bytes);
  json header = parse_header(bytes.substr(kPrefixBytes, header_bytes));

  ModelFile model(from_metadata(header[kMetadata]));
  model.format_ = std::stoi(header[kMetadata]["facesr_format"].get<std::string>());
  migrate(model.info_, model.format_);
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadata) continue;
    const std::string type = entry.at("dtype");
    if (type != "F16" && type != "F32") fail_damaged("an array is neither F16 nor F32");
    const auto count = [](const json& value) {
      if (!value.is_number_unsigned() || value > kMaxModelBytes) fail_damaged("a size is invalid");
      return value.get<std::size_t>();
    };
    Tensor tensor{type == "F16" ? Precision::half : Precision::single, {}, {}};
    std::size_t length = bytes_of(tensor.precision);
    for (const json& extent : entry.at("shape")) {
      tensor.shape.push_back(static_cast<std::int64_t>(count(extent)));
      length = count(length * count(extent));
    }
    const std::size_t begin = count(entry.at("data_offsets").at(0));
    const std::size_t end = count(entry.at("data_offsets").at(1));
    if (length == 0 || begin + length != end) fail_damaged("an array does not match its shape");
    if (end > data.size()) fail_damaged("it is cut short");
    tensor.bytes = std::make_shared<std::string>(data.substr(begin, length));
    model.tensors_.emplace(name, std::move(tensor));
    if (model.parameter_count() * 2 > std::ssize(data)) fail_damaged("its arrays overlap");
  }

  const std::string stated = header[kMetadata].at("checksum");
  header[kMetadata].erase("checksum");
  if (stated != checksum(header, data)) fail_damaged("its checksum does not match");
  return model;
} catch (const json::exception&) {
  fail_damaged("its header is not valid");
}

std::string ModelFile::serialize() const {
  json header{{kMetadata, to_metadata(info_)}};
  header[kMetadata]["facesr_format"] = std::to_string(kFormatVersion);
  std::string data;
  for (const auto& [name, tensor] : tensors_) {
    header[name] = {{"dtype", tensor.precision == Precision::half ? "F16" : "F32"},
                    {"shape", tensor.shape},
                    {"data_offsets", {data.size(), data.size() + tensor.bytes->size()}}};
    data += *tensor.bytes;
  }
  if (data.size() > kMaxModelBytes - kMaxHeaderBytes) {
    fail(ErrorCode::too_large, "the model would pass 2 GiB; use fewer faces or a smaller frame");
  }
  header[kMetadata]["checksum"] = checksum(header, data);

  std::string text = dump(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t header_bytes = text.size();
  return std::string(reinterpret_cast<const char*>(&header_bytes), kPrefixBytes) + text + data;
}

void ModelFile::put(const std::string& name, Shape shape, std::span<const float> values,
                    Precision precision) {
  const auto bytes = std::make_shared<std::string>(values.size() * bytes_of(precision), 0);
  const cv::Mat stored = as_row(bytes->data(), values.size(), precision);
  as_row(values.data(), values.size(), Precision::single).convertTo(stored, stored.depth());
  tensors_.insert_or_assign(name, Tensor{precision, std::move(shape), bytes});
}

const ModelFile::Tensor& ModelFile::find(const std::string& name) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) fail(ErrorCode::bad_model, "the model lacks the array '{}'", name);
  return found->second;
}

void ModelFile::check(const std::string& name, const Shape& shape) const {
  const Tensor& tensor = find(name);
  if (tensor.shape != shape) {
    fail(ErrorCode::bad_model, "the model's array '{}' has shape {}, but its options need {}", name,
         tensor.shape, shape);
  }
  if (tensor.precision == Precision::half ? !is_finite<std::uint16_t, 0x7C00>(*tensor.bytes)
                                          : !is_finite<std::uint32_t, 0x7F80'0000>(*tensor.bytes))
    fail(ErrorCode::bad_model, "the model's '{}' is not finite", name);
}

int ModelFile::extent(const std::string& name, std::size_t axis) const {
  const Shape& shape = find(name).shape;
  if (axis >= shape.size()) fail(ErrorCode::bad_model, "the model's array '{}' lacks axes", name);
  return static_cast<int>(shape[axis]);
}

std::vector<float> ModelFile::floats(const std::string& name, const Shape& shape) const {
  check(name, shape);
  const Tensor& tensor = find(name);
  std::vector<float> values(tensor.bytes->size() / bytes_of(tensor.precision));
  const cv::Mat row = as_row(values.data(), values.size(), Precision::single);
  as_row(tensor.bytes->data(), values.size(), tensor.precision).convertTo(row, CV_32F);
  return values;
}

std::vector<std::uint16_t> ModelFile::halves(const std::string& name, const Shape& shape) const {
  check(name, shape);
  const Tensor& tensor = find(name);
  std::vector<std::uint16_t> values(tensor.bytes->size() / 2);
  std::memcpy(values.data(), tensor.bytes->data(), tensor.bytes->size());
  if (tensor.precision != Precision::half)
    fail(ErrorCode::bad_model, "the model's '{}' is not in half precision", name);
  return values;
}

std::int64_t ModelFile::parameter_count() const {
  std::size_t count = 0;
  for (const auto& [name, tensor] : tensors_) {
    count += tensor.bytes->size() / bytes_of(tensor.precision);
  }
  return static_cast<std::int64_t>(count);
}

}  // namespace facesr
