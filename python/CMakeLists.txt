find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.1 CONFIG REQUIRED)

pybind11_add_module(_native NO_EXTRAS call.cpp module.cpp records.cpp)
target_link_libraries(_native PRIVATE facesr facesr_internal)
install(TARGETS _native LIBRARY DESTINATION facesr COMPONENT python EXCLUDE_FROM_ALL)

# BUILD/python is then an importable copy of the package, for the tests and benchmarks.
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY facesr)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/facesr")
file(GLOB package_files CONFIGURE_DEPENDS facesr/*.py* facesr/py.typed)
foreach(file IN LISTS package_files)
  configure_file("${file}" facesr/ COPYONLY)
endforeach()
