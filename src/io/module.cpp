#include "io/module.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "base/fail.hpp"
#include "facesr/facesr.hpp"

namespace facesr {

void* symbol_of_module(std::string_view name, const char* symbol) {
  Dl_info library;
  ::dladdr(version().data(), &library);
  const auto path = std::filesystem::absolute(library.dli_fname)
                        .replace_filename(fmt::format("libfacesr-{}-{}.so", name, version()));
  void* const module = ::dlopen(path.c_str(), RTLD_LAZY);
  void* const found = module != nullptr ? ::dlsym(module, symbol) : nullptr;
  if (found == nullptr) fail(ErrorCode::file, "cannot load a part of facesr: {}", ::dlerror());
  return found;
}

}  // namespace facesr
