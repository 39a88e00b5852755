#pragma once

#include <pybind11/pybind11.h>

#include <functional>
#include <optional>

#include "facesr/progress.hpp"

namespace facesr::python {

namespace py = pybind11;

using PyProgress = std::optional<py::function>;

/// Only a false boolean, Python's or NumPy's, cancels, so that `print` will do as a callback.
Progress as_progress(const PyProgress& callback);

/// Runs `work` with the GIL released. A signal handler that raises, as Ctrl-C's does, stops it, and
/// so does the interpreter's exit.
void run_without_gil(const std::function<void()>& work);

template <class Work>
auto without_gil(const Work& work) {
  std::optional<decltype(work())> result;
  run_without_gil([&] { result.emplace(work()); });
  return *std::move(result);
}

/// Makes the process wait at its exit for daemon threads to leave the library, whose static
/// objects are about to be destroyed.
void await_calls_at_exit();

}  // namespace facesr::python
