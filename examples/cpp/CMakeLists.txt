cmake_minimum_required(VERSION 4.4)
project(enlarge CXX)

find_package(facesr 0.1 REQUIRED)
add_executable(enlarge enlarge.cpp)
target_link_libraries(enlarge PRIVATE facesr::facesr)
