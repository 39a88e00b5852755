# What code inside the project compiles with. Users of the library need none of it.
add_library(facesr_internal INTERFACE)
target_include_directories(facesr_internal INTERFACE .)
target_link_libraries(facesr_internal INTERFACE
  Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json OpenCV::core OpenCV::imgproc)

# The library: pictures in memory.
file(GLOB core_sources CONFIGURE_DEPENDS
  base/*.cpp image/*.cpp model/*.cpp patch/*.cpp sparse/*.cpp net/*.cpp face/*.cpp methods/*.cpp
  pipeline/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/scanner_[a-z]+.cpp$")
add_library(facesr ${core_sources} face/scanner_${detector_kind}.cpp)
add_library(facesr::facesr ALIAS facesr)
set_target_properties(facesr PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(facesr PUBLIC cxx_std_23)
target_include_directories(facesr PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(facesr PRIVATE
  $<BUILD_INTERFACE:facesr_internal> hwy::hwy oneDNN::dnnl OpenSSL::Crypto PkgConfig::codecs)
# OpenMP is linked only to keep oneDNN on one thread. Compiling with it would let Eigen start more.
target_link_libraries(facesr PRIVATE ${OpenMP_CXX_LIBRARIES})
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS FACESR_VERSION="${PROJECT_VERSION}")
# Highway includes these files again for each instruction set.
set_source_files_properties(base/simd.cpp net/separable.cpp net/winograd.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
# So that choosing another detector compiles little again.
set_source_files_properties(face/scanner_${detector_kind}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB models CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/models/*.safetensors")
if(detector_kind STREQUAL "yunet")
  set(embedded yunet "${detector_file}")
endif()
foreach(model IN LISTS models)
  cmake_path(GET model FILENAME name)
  list(APPEND embedded ${name} "${model}")
endforeach()
facesr_embed(facesr embedded_file ${embedded})

if(NOT FACESR_PROGRAM)
  return()
endif()

# Files in, files out.
file(GLOB files_sources CONFIGURE_DEPENDS io/*.cpp io/codecs/*.cpp report/*.cpp jobs/*.cpp)
add_library(facesr_files STATIC ${files_sources})
target_link_libraries(facesr_files PUBLIC facesr facesr_internal PkgConfig::files)
file(GLOB web_files CONFIGURE_DEPENDS web/*)
set(embedded sample.png "${PROJECT_SOURCE_DIR}/examples/tiny.png")
foreach(file IN LISTS web_files)
  cmake_path(GET file FILENAME name)
  list(APPEND embedded ${name} "${file}")
endforeach()
facesr_embed(facesr_files web_file ${embedded})

# A module is loaded only when it is needed, so that nothing else waits for its libraries.
function(facesr_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(facesr_${name} MODULE ${sources})
  set_target_properties(facesr_${name} PROPERTIES
    OUTPUT_NAME facesr-${name}-${PROJECT_VERSION} CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
  target_link_libraries(facesr_${name} PRIVATE ${ARGN} PkgConfig::${name})
  target_link_options(facesr_${name} PRIVATE LINKER:--exclude-libs,ALL)
endfunction()
facesr_module(vips facesr facesr_internal)
add_dependencies(facesr_files facesr_vips)
facesr_module(server facesr_files)

if(Torch_FOUND)
  file(GLOB trainer_sources CONFIGURE_DEPENDS trainer/*.cpp)
  add_library(facesr_trainer STATIC ${trainer_sources})
  # oneDNN's matrix products fail if PyTorch's own build of libtorch is loaded ahead of it.
  target_link_libraries(facesr_trainer
    PUBLIC facesr facesr_internal "-Wl,--push-state,--no-as-needed,${dnnl_LIBRARY},--pop-state"
           ${TORCH_LIBRARIES}
    PRIVATE hwy::hwy)
  set_source_files_properties(trainer/winograd_gradient.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  message(STATUS "libtorch was not found, so facesr-train will not be built")
endif()

if(ffmpeg_FOUND)
  file(GLOB video_sources CONFIGURE_DEPENDS video/*.cpp)
  add_library(facesr_video STATIC ${video_sources})
  target_link_libraries(facesr_video PUBLIC facesr_files PkgConfig::ffmpeg)
  target_compile_definitions(facesr_video PUBLIC __STDC_CONSTANT_MACROS)  # For FFmpeg's headers.
else()
  message(STATUS "FFmpeg's libraries were not found, so facesr-video will not be built")
endif()
