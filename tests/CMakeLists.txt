find_package(GTest REQUIRED)

add_library(facesr_testing INTERFACE)
target_link_libraries(facesr_testing INTERFACE facesr_files hwy::hwy GTest::gmock_main)
target_compile_definitions(facesr_testing INTERFACE FACESR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE facesr_testing)
# The code under test is optimised; the tests' own code only needs to build quickly.
target_compile_options(unit_tests PRIVATE -O1)
foreach(shard RANGE 5)
  add_test(NAME unit_${shard} COMMAND unit_tests --gtest_brief=1)
  set_tests_properties(unit_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=6;GTEST_SHARD_INDEX=${shard}")
endforeach()
# A CPU with bfloat16 would never run the networks in single precision.
add_test(NAME single_precision COMMAND unit_tests --gtest_brief=1 --gtest_filter=NetRuntime.*)
set_tests_properties(single_precision PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)

if(TARGET facesr_trainer)
  add_executable(trainer_tests trainer_test.cpp)
  target_link_libraries(trainer_tests PRIVATE facesr_testing facesr_trainer)
  target_compile_options(trainer_tests PRIVATE -O0)
  add_test(NAME trainer COMMAND trainer_tests --gtest_brief=1)
endif()

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(model_fuzzer model_fuzzer.cpp)
  target_link_libraries(model_fuzzer PRIVATE facesr facesr_internal -fsanitize=fuzzer)
endif()
