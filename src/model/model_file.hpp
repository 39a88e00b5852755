#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "facesr/model.hpp"

namespace facesr {

enum class Precision { half, single };

/// A model's description and its named arrays, stored as one safetensors file.
class ModelFile {
 public:
  using Shape = std::vector<std::int64_t>;

  static constexpr int kFormatVersion = 3;

  explicit ModelFile(ModelInfo info) : info_(std::move(info)) {}

  /// Checks the layout, the description and the checksum, and throws on the first fault.
  static ModelFile parse(std::string_view bytes);
  std::string serialize() const;

  const ModelInfo& info() const { return info_; }
  /// The format that it was parsed from. It is serialised in the newest.
  int format() const { return format_; }

  void put(const std::string& name, Shape shape, std::span<const float> values,
           Precision precision = Precision::half);

  bool contains(const std::string& name) const { return tensors_.contains(name); }
  /// The length of one axis of an array that must exist and have that axis.
  int extent(const std::string& name, std::size_t axis) const;
  /// Throws unless there is such an array, with exactly this shape and only finite values.
  void check(const std::string& name, const Shape& shape) const;
  /// An array that must pass that check.
  std::vector<float> floats(const std::string& name, const Shape& shape) const;
  /// The same, for an array that is stored and used in half precision.
  std::vector<std::uint16_t> halves(const std::string& name, const Shape& shape) const;

  std::int64_t parameter_count() const;

 private:
  struct Tensor {
    Precision precision;
    Shape shape;
    /// Shared, so that a copy of the model is cheap.
    std::shared_ptr<const std::string> bytes;
  };

  const Tensor& find(const std::string& name) const;

  ModelInfo info_;
  int format_ = kFormatVersion;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace facesr
