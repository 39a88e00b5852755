#pragma once

#include <string_view>

namespace facesr {

/// A symbol of libfacesr-NAME-VERSION.so, which lies beside the library and stays loaded. What
/// needs many libraries is kept in such a module, so that only its users wait for them.
void* symbol_of_module(std::string_view name, const char* symbol);

}  // namespace facesr
