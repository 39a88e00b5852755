# facesr_embed(TARGET FUNCTION NAME PATH [NAME PATH]...) builds files into TARGET, and defines
# std::string_view facesr::FUNCTION(std::string_view name) to look them up.
# The assembler's .incbin takes megabytes in an instant, where a C array would take minutes.
function(facesr_embed target function)
  set(definitions "")
  set(lookups "")
  set(paths "")
  while(ARGN)
    list(POP_FRONT ARGN name path)
    string(MAKE_C_IDENTIFIER "facesr_embedded_${name}" symbol)
    # The hash makes the source change with the file, which a compiler cache cannot otherwise see.
    file(SHA256 "${path}" hash)
    string(APPEND definitions
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end: .popsection\n"
      "/* ${hash} */)\");\n"
      "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND lookups "  if (name == \"${name}\") return {${symbol}, ${symbol}_end};\n")
    list(APPEND paths "${path}")
  endwhile()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <string_view>

@definitions@
namespace facesr {
std::string_view @function@(std::string_view name) {
@lookups@  return {};
}
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${source}")
endfunction()
