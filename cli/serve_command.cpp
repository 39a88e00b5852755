#include <dlfcn.h>

#include "base/fail.hpp"
#include "context.hpp"
#include "facesr/facesr.hpp"

namespace facesr::cli {

void serve(const Context& context) {
  const Arguments& a = context.arguments;
  if (context.parts.video == nullptr) become(a, "facesr-video");
  // The server lies beside the library.
  Dl_info library;
  ::dladdr(version().data(), &library);
  const auto path = std::filesystem::absolute(library.dli_fname).replace_filename(FACESR_SERVER);
  void* const module = ::dlopen(path.c_str(), RTLD_NOW);
  if (module == nullptr) fail(ErrorCode::file, "cannot load the server: {}", ::dlerror());
  Console& console = context.console;
  const ServeEvents events{.ready =
                               [&](const std::string& address) {
                                 console.answer({{"address", address}}, address);
                                 console.note("the page is at that address; press Ctrl-C to stop");
                               },
                           .note = [&](std::string_view text) { console.note(text); }};
  reinterpret_cast<decltype(facesr_serve)*>(::dlsym(module, "facesr_serve"))(
      a.serve, a.threads, context.parts.video, events);
}

}  // namespace facesr::cli
