find_package(benchmark REQUIRED)

add_executable(facesr-bench workloads.cpp)
target_include_directories(facesr-bench PRIVATE ../tests)
target_link_libraries(facesr-bench PRIVATE facesr_files benchmark::benchmark)
