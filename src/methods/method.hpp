#pragma once

#include <memory>
#include <span>

#include "base/settings.hpp"
#include "base/workers.hpp"
#include "face/placement.hpp"
#include "model/model_file.hpp"

namespace facesr {

class PairSource;

/// What a method is told about the pixels that it enlarges.
struct Subject {
  /// Maps them into the model's low-resolution frame.
  Similarity to_frame = {};
  /// Of the face that they show; 0 for a background.
  float face_width = 0;

  bool operator==(const Subject&) const = default;
};

/// A way to enlarge, with its model loaded. Safe to call from many threads.
class Method {
 public:
  virtual ~Method() = default;

  /// Enlarges grey or RGB planes on their own pixel grid, by `scale` or else by the whole number
  /// nearest above or below it that the model knows.
  virtual Planes enlarge(const Planes& low, int scale, const Subject& subject) const = 0;

  /// The scale that `enlarge` gives, for a model that knows more than one.
  virtual std::optional<int> scale_for(int /*wanted*/, const Subject& /*subject*/) const {
    return std::nullopt;
  }
  /// How many pixels to each side affect a result, for methods that run on tiles.
  virtual int reach(int /*scale*/) const { return 0; }
  /// A tile must start on a multiple of this to come out as it would in the whole picture.
  virtual int granule(int /*scale*/) const { return 1; }
  /// The shortest side that `enlarge` takes.
  virtual int smallest_side() const { return 1; }
  /// For boosted methods, each round's weights over the low-resolution frame; 1 is an even share.
  virtual Planes boosting_weights() const { return {}; }
};

/// A method that estimates luma, and leaves chroma to bicubic interpolation.
class LumaMethod : public Method {
 public:
  explicit LumaMethod(const ModelInfo& info)
      : scale_(info.scale), frame_(info.frame / info.scale) {}

  Planes enlarge(const Planes& low, int scale, const Subject& subject) const final;

 protected:
  virtual Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const = 0;

  int scale() const { return scale_; }
  /// The low-resolution frame.
  Size frame() const { return frame_; }

 private:
  int scale_;
  Size frame_;
};

/// What a method learns from. It puts its arrays into `model`.
struct Training {
  const PairSource& pairs;
  const Settings& settings;
  const Workers& workers;
  std::uint64_t seed;
  ModelFile& model;

  int scale() const { return model.info().scale; }
  Size low_frame() const { return model.info().frame / scale(); }
};

/// A row of the method table.
struct MethodSpec {
  enum class Family { interpolator, patches, network };

  std::string_view name;
  std::string_view summary;
  Family family;
  /// The whole-picture method that faces are blended over; empty if this is one itself.
  std::string_view background = "bicubic";
  Size frame = {96, 128};
  /// How many faces training takes from a larger collection, unless told otherwise.
  int max_faces = 4000;
  /// What it is trained to undo, unless told otherwise.
  std::string_view degradation = "mixed";
  /// Whether it makes up texture, which its results must then say.
  bool synthesises = false;
  std::vector<OptionSpec> options = {};
  /// Null for interpolators, and for networks, which facesr-train trains.
  void (*train)(const Training&) = nullptr;
  std::unique_ptr<Method> (*load)(const ModelFile&, const Settings&) = nullptr;
};

template <class Implementation>
std::unique_ptr<Method> load_as(const ModelFile& model, const Settings& settings) {
  return std::make_unique<Implementation>(model, settings);
}

std::span<const MethodSpec> method_table();
/// Throws, listing the names, if there is no such method.
const MethodSpec& find_method(std::string_view name);
/// Whether the library holds a model for the method.
bool is_bundled(std::string_view method);

}  // namespace facesr
