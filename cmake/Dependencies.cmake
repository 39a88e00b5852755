find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libturbojpeg libwebp)

# Debian's CMake packages for these two demand every OpenCV module and OpenCL's headers.
function(facesr_import target library header)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  find_path(${library}_INCLUDE_DIR ${header} PATH_SUFFIXES opencv4 REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION "${${library}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${library}_INCLUDE_DIR}")
endfunction()

facesr_import(oneDNN::dnnl dnnl oneapi/dnnl/dnnl.hpp)
foreach(module core imgproc)
  facesr_import(OpenCV::${module} opencv_${module} opencv2/${module}.hpp)
endforeach()

if(FACESR_PROGRAM)
  find_package(CLI11 REQUIRED)
  pkg_check_modules(files REQUIRED IMPORTED_TARGET
    glib-2.0 lcms2 libjpeg libpng libexif libtiff-4 libisal pugixml zlib)
  pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp)
  pkg_check_modules(server REQUIRED IMPORTED_TARGET cpp-httplib libarchive)
  pkg_check_modules(ffmpeg IMPORTED_TARGET libavformat libavcodec libavfilter libavutil)
  pkg_check_modules(x264 IMPORTED_TARGET x264)
  find_package(Torch QUIET)
endif()
