add_library(facesr_commands STATIC
  arguments.cpp command_options.cpp commands.cpp console.cpp model_commands.cpp picture_commands.cpp
  scoring_commands.cpp serve_command.cpp)
target_link_libraries(facesr_commands PUBLIC facesr_files PRIVATE CLI11::CLI11)

add_executable(facesr_program main.cpp)
add_dependencies(facesr_program facesr_server)
set_target_properties(facesr_program PROPERTIES OUTPUT_NAME facesr)
target_link_libraries(facesr_program PRIVATE facesr_commands)

if(TARGET facesr_trainer)
  add_executable(facesr-train trainer_main.cpp)
  target_link_libraries(facesr-train PRIVATE facesr_commands facesr_trainer)
endif()

if(TARGET facesr_trainer AND x264_FOUND)
  add_executable(train_bundled ../models/train_bundled.cpp ../models/h264.cpp)
  target_link_libraries(train_bundled PRIVATE facesr_files facesr_trainer CLI11::CLI11 PkgConfig::x264)
  # It only reads its arguments, so it need only build quickly.
  set_source_files_properties(../models/train_bundled.cpp PROPERTIES
    COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(TARGET facesr_video)
  add_executable(facesr-video video_main.cpp)
  target_link_libraries(facesr-video PRIVATE facesr_commands facesr_video)
endif()

add_custom_command(TARGET facesr_program POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:facesr_program>
          -DOUTPUT=${PROJECT_BINARY_DIR}/facesr.1 -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
