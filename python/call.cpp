#include "call.hpp"

#include <pthread.h>
#include <pybind11/numpy.h>
#include <unistd.h>

#include "base/interruption.hpp"

namespace facesr::python {
namespace {

/// Calls stop within a tile's time. Only one whose callback never returns uses this up.
constexpr std::chrono::seconds kLongestWaitAtExit{2};

std::atomic<int> running_calls = 0;

bool is_exiting() { return Py_IsInitialized() == 0; }

/// Calls a function of Python's C API that may take the GIL. While exiting, Python before 3.14 ends
/// any other thread that tries, by unwinding its stack, which C++ frames turn into an abort. Such a
/// thread sleeps here until the process ends, as it does from 3.14.
template <class Function, class... Arguments>
auto sleeping_if_ended(Function function, Arguments... arguments) {
  struct Guard {
    ~Guard() {
      while (!returned) ::pause();
    }
    bool returned = false;
  } guard;
  if constexpr (std::is_void_v<decltype(function(arguments...))>) {
    function(arguments...);
    guard.returned = true;
  } else {
    const auto result = function(arguments...);
    guard.returned = true;
    return result;
  }
}

class HeldGil {
 public:
  HeldGil() : previous_(sleeping_if_ended(PyGILState_Ensure)) {}
  ~HeldGil() { PyGILState_Release(previous_); }
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

 private:
  PyGILState_STATE previous_;
};

py::object call(const py::handle& function, const py::tuple& arguments) {
  PyObject* result = sleeping_if_ended(PyObject_CallObject, function.ptr(), arguments.ptr());
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

bool is_false(const py::object& answer) {
  if (answer.is_none()) return false;
  const py::array value = py::array::ensure(answer);
  return value && value.dtype().kind() == 'b' && value.size() == 1 &&
         !*static_cast<const bool*>(value.data());
}

bool on_main_thread() {
  const py::module_ threading = py::module_::import("threading");
  const auto ask = [&](const char* name) { return call(threading.attr(name), py::tuple()); };
  return ask("current_thread").is(ask("main_thread"));
}

}  // namespace

Progress as_progress(const PyProgress& callback) {
  if (!callback) return {};
  return [&callback, began_in_exit = is_exiting()](std::string_view stage, double fraction) {
    if (is_exiting() && !began_in_exit) return false;
    const HeldGil gil;
    return !is_false(call(*callback, py::make_tuple(stage, fraction)));
  };
}

void run_without_gil(const std::function<void()>& work) {
  std::exception_ptr from_signal, from_work;
  // The exiting thread may itself call, from a finaliser.
  const bool began_in_exit = is_exiting();
  bool hears_signals = true;
  const Interruption interruption([&] {
    if (is_exiting()) return !began_in_exit;
    if (!hears_signals) return false;
    const HeldGil gil;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      hears_signals = on_main_thread();
    } catch (const py::error_already_set&) {
      from_signal = std::current_exception();
    }
    return from_signal != nullptr;
  });

  ++running_calls;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    from_work = std::current_exception();
  }
  --running_calls;
  sleeping_if_ended(PyEval_RestoreThread, thread);
  if (from_signal || from_work) std::rethrow_exception(from_signal ? from_signal : from_work);
}

void await_calls_at_exit() {
  ::pthread_atfork(nullptr, nullptr, [] { running_calls = 0; });
  Py_AtExit([] {
    const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
    while (running_calls > 0 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

}  // namespace facesr::python
