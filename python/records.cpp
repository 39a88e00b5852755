#include "records.hpp"

#include <pybind11/stl.h>

namespace facesr::python {
namespace {

bool is_face(const py::handle& given) {
  return py::isinstance(given, record("Face")) || py::isinstance(given, record("TrackedFace"));
}

}  // namespace

py::object record(const char* name) { return py::module_::import("facesr.results").attr(name); }

py::object to_python(const Face& face) {
  const auto& [box, score, landmarks, status] = face;
  py::list points;
  for (const Point& point : landmarks.value_or(Landmarks{}))
    points.append(py::make_tuple(point.x, point.y));
  return record("Face")(py::make_tuple(box.x, box.y, box.width, box.height), score,
                        landmarks ? py::object(py::tuple(points)) : py::none(), to_string(status));
}

py::list to_python(const std::vector<Face>& faces) {
  py::list list;
  for (const Face& face : faces) list.append(to_python(face));
  return list;
}

bool is_box(const py::handle& given) {
  if (is_face(given)) return true;
  if (!py::isinstance<py::sequence>(given) || py::len(given) == 0) return false;
  return !py::isinstance<py::iterable>(given[py::int_(0)]);
}

std::optional<std::vector<Box>> boxes_from(const py::handle& given) try {
  if (given.is_none()) return std::nullopt;
  std::vector<Box> boxes;
  for (const py::object& item : given.cast<std::vector<py::object>>()) {
    const py::object numbers = is_face(item) ? item.attr("box") : item;
    const auto [x, y, width, height] = numbers.cast<std::array<float, 4>>();
    boxes.push_back({x, y, width, height});
  }
  return boxes;
} catch (const py::cast_error&) {
  throw py::type_error("boxes must be a list of faces, or of (x, y, width, height)");
}

}  // namespace facesr::python
