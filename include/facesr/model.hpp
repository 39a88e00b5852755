#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "facesr/face.hpp"

namespace facesr {

class ModelFile;

/// What a model is and where it came from. docs/model-file.md describes each field.
struct ModelInfo {
  std::string method;
  int scale = 4;
  /// The high-resolution frame that faces are aligned to, and where their landmarks lie in it.
  Size frame = {96, 128};
  Landmarks landmarks = {};
  /// The widths of face, in input pixels, that the model can improve.
  int min_face = 0;
  int max_face = 0;
  std::string degradation = "mixed";
  std::map<std::string, std::string> options = {};
  std::string command = {};
  std::string data = {};
  std::string licence = {};
};

/// A trained model, checked and immutable. Copies share it.
class Model {
 public:
  static Model load(const std::filesystem::path& path);
  static Model from_bytes(std::string bytes);
  /// The model built into the library for a method.
  static Model bundled(std::string_view method);

  /// Writes the whole file or nothing.
  void save(const std::filesystem::path& path, bool overwrite = false) const;

  const ModelInfo& info() const;
  /// The contents of the model's file.
  std::string_view bytes() const;
  /// The parsed arrays, for the library's own use.
  const ModelFile& file() const;
  /// The path it was loaded from, for messages.
  const std::string& name() const;

 private:
  struct Contents;
  explicit Model(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

}  // namespace facesr
