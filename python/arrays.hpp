#pragma once

#include <pybind11/numpy.h>

#include <string>
#include <vector>

#include "base/fail.hpp"
#include "facesr/image.hpp"

namespace facesr::python {

namespace py = pybind11;

/// A caller's array, viewed in place. Only other widths of float and foreign byte orders are
/// copied.
class Picture {
 public:
  explicit Picture(const py::handle& given) : array_(py::array::ensure(given)) {
    if (!array_ || array_.dtype().kind() == 'O' || array_.ndim() == 0) {
      throw py::type_error("an image must be a NumPy array, not " +
                           std::string(py::str(py::type::of(given).attr("__name__"))));
    }
    given_type_ = array_.dtype();
    if (given_type_.kind() == 'f') {
      depth_ = Depth::float32;
    } else if (given_type_.kind() == 'u' && given_type_.itemsize() <= 2) {
      depth_ = given_type_.itemsize() == 1 ? Depth::uint8 : Depth::uint16;
    } else {
      throw py::type_error("an image must be uint8, uint16 or float, not " +
                           std::string(py::str(given_type_)));
    }
    const bool shaped = array_.ndim() == 2 || (array_.ndim() == 3 && array_.shape(2) <= 4);
    if (!shaped || array_.size() == 0 || std::max(array_.shape(0), array_.shape(1)) > INT_MAX) {
      throw Error(ErrorCode::invalid_argument,
                  "an image must be HxW, or HxWxC with 1 to 4 channels, not " +
                      std::string(py::str(array_.attr("shape"))));
    }
    if (!given_type_.equal(type_of(depth_))) array_ = array_.attr("astype")(type_of(depth_));
  }

  /// Needs no GIL.
  ImageView view() const {
    const bool flat = array_.ndim() == 2;
    return {array_.data(),
            {static_cast<int>(array_.shape(1)), static_cast<int>(array_.shape(0))},
            flat ? 1 : static_cast<int>(array_.shape(2)),
            depth_,
            {array_.strides(0), array_.strides(1),
             flat ? bytes_per_sample(depth_) : array_.strides(2)}};
  }

  /// Hands `image` to NumPy, with this picture's type and number of axes.
  py::object array_like_this(Image image) const {
    std::vector<py::ssize_t> shape{image.height(), image.width(), image.channels()};
    if (array_.ndim() == 2 && image.channels() == 1) shape.pop_back();
    const py::dtype type = type_of(image.depth());
    const void* pixels = image.data();
    const py::capsule owner(new Image(std::move(image)),
                            [](void* owned) { delete static_cast<Image*>(owned); });
    const py::array result(type, shape, pixels, owner);
    return given_type_.kind() == 'f' && !given_type_.equal(type)
               ? result.attr("astype")(given_type_)
               : py::object(result);
  }

 private:
  static py::dtype type_of(Depth depth) {
    return depth == Depth::uint8    ? py::dtype::of<std::uint8_t>()
           : depth == Depth::uint16 ? py::dtype::of<std::uint16_t>()
                                    : py::dtype::of<float>();
  }

  py::array array_;
  py::dtype given_type_;
  Depth depth_ = Depth::uint8;
};

/// Runs `work`, and says in any error which of several pictures it was for.
auto naming_picture(std::size_t index, const auto& work) {
  const std::string name = "picture " + std::to_string(index);
  try {
    return naming(name, work);
  } catch (const py::type_error& error) {
    throw py::type_error(name + ": " + error.what());
  }
}

struct Pictures {
  explicit Pictures(const py::iterable& given) {
    for (const py::handle item : given)
      views.push_back(
          naming_picture(views.size(), [&] { return pictures.emplace_back(item).view(); }));
  }

  std::vector<Picture> pictures;
  std::vector<ImageView> views;
};

}  // namespace facesr::python
