#include "context.hpp"
#include "io/module.hpp"

namespace facesr::cli {

void serve(const Context& context) {
  const Arguments& a = context.arguments;
  if (context.parts.video == nullptr) become(a, "facesr-video");
  Console& console = context.console;
  const ServeEvents events{.ready =
                               [&](const std::string& address) {
                                 console.answer({{"address", address}}, address);
                                 console.note("the page is at that address; press Ctrl-C to stop");
                               },
                           .note = [&](std::string_view text) { console.note(text); }};
  reinterpret_cast<decltype(facesr_serve)*>(symbol_of_module("server", "facesr_serve"))(
      a.serve, a.threads, context.parts.video, events);
}

}  // namespace facesr::cli
