#pragma once

#include <pybind11/pybind11.h>

#include <optional>
#include <vector>

#include "facesr/face.hpp"

/// Faces and boxes, to and from Python.
namespace facesr::python {

namespace py = pybind11;

/// One of the named tuples in facesr.results.
py::object record(const char* name);

py::object to_python(const Face& face);
py::list to_python(const std::vector<Face>& faces);

/// Whether this is a face, or starts with a number as a box does.
bool is_box(const py::handle& given);
/// Any sequence of faces or of four numbers. None, which asks for detection, gives nothing.
std::optional<std::vector<Box>> boxes_from(const py::handle& given);

}  // namespace facesr::python
