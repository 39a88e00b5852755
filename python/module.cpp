// facesr._native: converts between NumPy and the C++ API, and releases the GIL around each call.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <deque>

#include "arrays.hpp"
#include "base/fail.hpp"
#include "call.hpp"
#include "facesr/facesr.hpp"
#include "records.hpp"

namespace facesr::python {
namespace {

using namespace pybind11::literals;
using python::to_python;

py::object to_python(Result result, const Picture& input) {
  py::list crops;
  for (Image& crop : result.crops) crops.append(input.array_like_this(std::move(crop)));
  return record("Result")(
      result.image.empty() ? py::none() : input.array_like_this(std::move(result.image)),
      to_python(result.faces), crops);
}

py::list to_python(const std::vector<TrackedFace>& faces) {
  py::list list;
  for (const auto& [track, face, presence, detected] : faces)
    list.append(record("TrackedFace")(*to_python(face), track, presence, detected));
  return list;
}

Request with_boxes(Request request, const py::handle& given) {
  if (std::optional<std::vector<Box>> boxes = boxes_from(given)) {
    request.boxes = std::move(*boxes);
    request.detect = false;
  }
  return request;
}

/// `boxes` serves every picture, or has an entry for each.
std::vector<Request> requests_for(std::size_t count, const Request& request,
                                  const py::object& boxes) {
  if (!py::isinstance<py::sequence>(boxes) || py::len(boxes) == 0 || is_box(boxes[py::int_(0)]))
    return {count, with_boxes(request, boxes)};
  require(py::len(boxes) == count, "there are {} pictures, but boxes for {}", count,
          py::len(boxes));
  std::vector<Request> requests;
  for (const py::handle own : boxes)
    requests.push_back(naming_picture(requests.size(), [&] { return with_boxes(request, own); }));
  return requests;
}

void bind_errors(py::module_& module) {
  module.attr("__version__") = version();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      constexpr std::array kCodes{"invalid_argument", "bad_picture", "bad_model",
                                  "too_large",        "file",        "cancelled"};
      const py::object type =
          record(error.code() == ErrorCode::invalid_argument ? "ArgumentError" : "Error");
      const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
      PyErr_SetObject(type.ptr(), type(message, kCodes[static_cast<int>(error.code())]).ptr());
    }
  });
}

void bind_model(py::module_& module) {
  const auto from_bytes = [](const py::bytes& bytes) { return Model::from_bytes(bytes); };
  const auto to_bytes = [](const Model& model) { return py::bytes(model.bytes()); };
  py::class_<Model>(module, "Model", "A trained model, checked and immutable.")
      .def_static("load", &Model::load, "path"_a)
      .def_static("bundled", &Model::bundled, "method"_a)
      .def_static("from_bytes", from_bytes, "data"_a)
      .def("__bytes__", to_bytes)
      .def("save", &Model::save, "path"_a, "overwrite"_a = false)
      .def_property_readonly("info",
                             [](const Model& model) {
                               const ModelInfo& info = model.info();
                               return record("ModelInfo")(
                                   info.method, info.scale,
                                   py::make_tuple(info.frame.width, info.frame.height),
                                   py::make_tuple(info.min_face, info.max_face), info.degradation,
                                   info.options, info.command, info.data, info.licence);
                             })
      .def(py::pickle(to_bytes, from_bytes));
}

void bind_upscaler(py::module_& module) {
  using ModelOrPath = std::variant<std::monostate, Model, std::filesystem::path>;
  const auto create = [](const std::optional<std::string>& method, const ModelOrPath& given,
                         int scale, float strength, int threads, bool levels, float min_score) {
    return without_gil([&] {
      UpscalerOptions options{
          method.value_or(""), std::nullopt, scale, strength, threads, levels, min_score};
      if (const auto* model = std::get_if<Model>(&given)) options.model = *model;
      if (const auto* path = std::get_if<std::filesystem::path>(&given))
        options.model = Model::load(*path);
      return Upscaler(options);
    });
  };
  const auto one = [](const Upscaler& upscaler, const py::object& image, bool aligned,
                      const py::object& boxes, bool picture, bool crops, bool list_faces,
                      const PyProgress& progress) {
    const Picture input(image);
    const Request wanted =
        with_boxes({aligned, {}, picture, crops, list_faces, as_progress(progress)}, boxes);
    return to_python(without_gil([&] { return upscaler(input.view(), wanted); }), input);
  };
  const auto many = [](const Upscaler& upscaler, const py::iterable& images, bool aligned,
                       const py::object& boxes, bool picture, bool crops, bool list_faces,
                       const PyProgress& progress) {
    const Pictures inputs(images);
    const std::vector<Request> wanted =
        requests_for(inputs.views.size(), {aligned, {}, picture, crops, list_faces}, boxes);
    const Progress listener = as_progress(progress);
    std::vector<Result> results =
        without_gil([&] { return upscaler.batch(inputs.views, wanted, listener); });
    py::list list;
    for (std::size_t i = 0; i < results.size(); ++i)
      list.append(to_python(std::move(results[i]), inputs.pictures[i]));
    return list;
  };

  py::class_<Upscaler> type(module, "Upscaler", "Load once, then call from any number of threads.");
  const auto with_request = [&](const char* name, const auto& function, py::arg first,
                                const char* help) {
    type.def(name, function, first, "aligned"_a = false, py::kw_only(), "boxes"_a = py::none(),
             "picture"_a = true, "crops"_a = false, "list_faces"_a = true,
             "progress"_a = py::none(), help);
  };
  with_request("__call__", one, "image"_a, "Enlarges one picture.");
  with_request("batch", many, "images"_a, "Enlarges many pictures, spread over the threads.");
  type.def(py::init(create), "method"_a = py::none(), "model"_a = py::none(), "scale"_a = 4,
           "strength"_a = 1.0, "threads"_a = 0, "levels"_a = false, "min_score"_a = kUsualMinScore)
      .def_property_readonly("method",
                             [](const Upscaler& upscaler) { return upscaler.options().method; })
      .def_property_readonly("scale",
                             [](const Upscaler& upscaler) { return upscaler.options().scale; })
      .def("__reduce__", [](const Upscaler& upscaler) {
        const auto& [method, model, scale, strength, threads, levels, min_score] =
            upscaler.options();
        return py::make_tuple(
            py::type::of<Upscaler>(),
            py::make_tuple(method, model, scale, strength, threads, levels, min_score));
      });
}

/// Python may call from several threads at once, which these classes do not allow.
template <class Stateful>
class OneAtATime {
 public:
  explicit OneAtATime(Stateful state) : state_(std::move(state)) {}

  auto call(const auto& work) {
    require(!std::exchange(busy_, true),
            "another call is under way, but a clip's frames must come in order");
    const std::unique_ptr<bool, void (*)(bool*)> release(&busy_, [](bool* busy) { *busy = false; });
    return work(state_);
  }

 private:
  Stateful state_;
  /// The GIL guards it.
  bool busy_ = false;
};

void bind_clips(py::module_& module) {
  using PyTracker = OneAtATime<Tracker>;
  py::class_<PyTracker>(module, "Tracker", "Follows the faces of one clip.")
      .def(py::init([](float min_score, int threads) {
             return std::make_unique<PyTracker>(Tracker({threads, {}, min_score}));
           }),
           py::kw_only(), "min_score"_a = kUsualMinScore, "threads"_a = 0)
      .def(
          "__call__",
          [](PyTracker& self, const py::object& frame, double seconds) {
            const Picture input(frame);
            return to_python(self.call([&](Tracker& tracker) {
              return without_gil([&] { return tracker(input.view(), seconds); });
            }));
          },
          "frame"_a, "seconds"_a, "Takes the frames in order.");

  struct Clip {
    ClipUpscaler upscaler;
    /// Of the frames that are waiting, whose results take after them.
    std::deque<Picture> inputs = {};

    py::list results_of(const std::function<std::vector<EnlargedFrame>()>& work) try {
      py::list list;
      for (auto& [image, seconds, faces] : without_gil(work)) {
        list.append(record("EnlargedFrame")(inputs.front().array_like_this(std::move(image)),
                                            seconds, to_python(faces)));
        inputs.pop_front();
      }
      return list;
    } catch (...) {
      inputs.clear();
      throw;
    }
  };
  using PyClip = OneAtATime<Clip>;
  const auto create = [](const Upscaler& upscaler, bool aligned, const py::object& boxes,
                         bool list_faces) {
    const Request request = with_boxes({.aligned = aligned, .list_faces = list_faces}, boxes);
    return std::make_unique<PyClip>(Clip{ClipUpscaler(upscaler, request)});
  };
  const auto push = [](PyClip& self, const py::object& frame, double seconds) {
    return self.call([&](Clip& clip) {
      const ImageView view = clip.inputs.emplace_back(frame).view();
      return clip.results_of([&] { return clip.upscaler.push(view, seconds); });
    });
  };
  const auto finish = [](PyClip& self) {
    return self.call(
        [](Clip& clip) { return clip.results_of([&] { return clip.upscaler.finish(); }); });
  };
  py::class_<PyClip>(module, "ClipUpscaler", "Enlarges one clip. Results come a few frames late.")
      .def(py::init(create), "upscaler"_a, "aligned"_a = false, py::kw_only(),
           "boxes"_a = py::none(), "list_faces"_a = true)
      .def("push", push, "frame"_a, "seconds"_a, "Gives the results that are ready.")
      .def("finish", finish, "Gives the rest.");
}

void bind_fuser(py::module_& module) {
  const auto fuse = [](const Fuser& fuser, const py::iterable& frames, std::optional<int> reference,
                       const std::optional<std::array<int, 4>>& box, const PyProgress& progress) {
    const Pictures inputs(frames);
    FusionRequest request{reference, std::nullopt, as_progress(progress)};
    if (box) request.area = {(*box)[0], (*box)[1], (*box)[2], (*box)[3]};
    Fusion fusion = without_gil([&] { return fuser(inputs.views, request); });
    py::list uses;
    for (const auto& [use, weight, shift] : fusion.frames) {
      uses.append(record("FusedFrame")(to_string(use), weight, py::make_tuple(shift.x, shift.y)));
    }
    return record("Fusion")(inputs.pictures[0].array_like_this(std::move(fusion.image)), uses,
                            fusion.blur, fusion.noise, fusion.frames_helped);
  };
  py::class_<Fuser>(module, "Fuser",
                    "Joins consecutive frames of one face into one better picture.")
      .def(py::init([](bool prior, int threads, bool levels, int scale) {
             return Fuser({prior, threads, levels, scale});
           }),
           "prior"_a = true, "threads"_a = 0, "levels"_a = false, "scale"_a = Fusion::kScale)
      .def("__call__", fuse, "frames"_a, "reference"_a = py::none(), "box"_a = py::none(),
           py::kw_only(), "progress"_a = py::none())
      .def("__reduce__", [](const Fuser& fuser) {
        const auto& [prior, threads, levels, scale] = fuser.options();
        return py::make_tuple(py::type::of<Fuser>(), py::make_tuple(prior, threads, levels, scale));
      });
}

py::object train_model(const py::iterable& images, const std::string& method, bool aligned,
                       const std::optional<std::array<int, 2>>& size, int scale,
                       const std::string& degradation, std::uint64_t seed, int threads,
                       const PyProgress& progress, const py::kwargs& own) {
  const Pictures inputs(images);
  TrainOptions options{method, aligned, std::nullopt, scale, degradation, {}, seed, threads};
  if (size) options.frame = {(*size)[0], (*size)[1]};
  options.progress = as_progress(progress);
  for (const auto& [name, value] : own)
    options.options[py::str(name.attr("replace")("_", "-"))] = py::str(value);
  const TrainResult result = without_gil([&] { return train(inputs.views, options); });
  py::dict skipped;
  for (const auto& [index, reason] : result.skipped) skipped[py::int_(index)] = reason;
  return record("Training")(result.model, result.face_count, skipped);
}

void bind_functions(py::module_& module) {
  const auto detect = [](const py::object& image, int threads, const PyProgress& progress,
                         float min_score) {
    const Picture input(image);
    return to_python(without_gil(
        [&] { return detect_faces(input.view(), {threads, as_progress(progress), min_score}); }));
  };
  const auto shrink = [](const py::object& image, const std::string& name, int scale,
                         std::uint64_t seed) {
    const Picture input(image);
    return input.array_like_this(
        without_gil([&] { return degrade(input.view(), name, scale, seed); }));
  };
  const auto measure = [](const py::object& truth, const py::object& result, bool rgb, int shave) {
    const Picture first(truth), second(result);
    const Protocol protocol{rgb, shave};
    const Score measured =
        without_gil([&] { return score(first.view(), second.view(), protocol); });
    return record("Score")(
        measured.psnr, measured.ssim,
        protocol.describe(std::max(first.view().channels(), second.view().channels())));
  };
  module.def("detect", detect, "image"_a, py::kw_only(), "threads"_a = 0, "progress"_a = py::none(),
             "min_score"_a = kUsualMinScore, "Finds faces, from left to right.");
  module.def("detector_name", &detector_name, "The detector built into this module.");
  module.def("degrade", shrink, "image"_a, "name"_a, "scale"_a = 4, "seed"_a = 0,
             "Shrinks a picture by a named degradation.");
  module.def("score", measure, "truth"_a, "result"_a, py::kw_only(), "rgb"_a = false, "shave"_a = 0,
             "PSNR and SSIM.");
  module.def("train", &train_model, "images"_a, "method"_a, py::kw_only(), "aligned"_a = false,
             "size"_a = py::none(), "scale"_a = 4, "degradation"_a = "mixed", "seed"_a = 0,
             "threads"_a = 0, "progress"_a = py::none(),
             "Trains a patch method. Further keywords are the method's own options.");
}

}  // namespace
}  // namespace facesr::python

PYBIND11_MODULE(_native, module) {
  facesr::python::await_calls_at_exit();
  facesr::python::bind_errors(module);
  facesr::python::bind_model(module);
  facesr::python::bind_upscaler(module);
  facesr::python::bind_clips(module);
  facesr::python::bind_fuser(module);
  facesr::python::bind_functions(module);
}
