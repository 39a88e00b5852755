// Included first when clang-tidy reads code that uses libtorch 1.13. Its headers name vectors of an
// incomplete type, which Clang rejects once std::vector is constexpr, as it is in C++20.
#include <memory>
#include <string>

#pragma push_macro("_GLIBCXX20_CONSTEXPR")
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR
#define __fill_a1 __fill_a1_of_bits  // Declared constexpr earlier.
#include <vector>
#undef __fill_a1
#pragma pop_macro("_GLIBCXX20_CONSTEXPR")
