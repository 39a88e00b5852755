# Chooses the face detector. Sets detector_kind (yunet or haar) and detector_file.
set(FACESR_YUNET "$ENV{FACESR_YUNET}" CACHE STRING
    "face_detection_yunet_2023mar.onnx, or its folder; empty to download it; 'none' for Haar")

set(yunet_name face_detection_yunet_2023mar.onnx)
set(yunet_sha256 8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4)
set(yunet_urls
    https://huggingface.co/opencv/face_detection_yunet/resolve/main/${yunet_name}
    https://github.com/opencv/opencv_zoo/raw/main/models/face_detection_yunet/${yunet_name})

function(is_yunet path result)
  if(EXISTS "${path}")
    file(SHA256 "${path}" hash)
  endif()
  string(COMPARE EQUAL "${hash}" ${yunet_sha256} matches)
  set(${result} ${matches} PARENT_SCOPE)
endfunction()

if(FACESR_YUNET STREQUAL "none")
  set(have_yunet FALSE)
elseif(FACESR_YUNET)
  set(detector_file "${FACESR_YUNET}")
  if(IS_DIRECTORY "${detector_file}")
    string(APPEND detector_file /${yunet_name})
  endif()
  is_yunet("${detector_file}" have_yunet)
  if(NOT have_yunet)
    message(FATAL_ERROR "${detector_file} is missing, or its SHA-256 is not ${yunet_sha256}")
  endif()
else()
  set(detector_file "${PROJECT_BINARY_DIR}/${yunet_name}")
  is_yunet("${detector_file}" have_yunet)
  foreach(url IN LISTS yunet_urls)
    if(NOT have_yunet)
      file(DOWNLOAD ${url} "${detector_file}" TIMEOUT 15 STATUS ignored)
      is_yunet("${detector_file}" have_yunet)
    endif()
  endforeach()
endif()

if(have_yunet)
  set(detector_kind yunet)
else()
  set(detector_kind haar)
  find_file(FACESR_HAAR haarcascade_frontalface_alt2.xml
            PATH_SUFFIXES share/opencv4/haarcascades REQUIRED)
  set(detector_file "${FACESR_HAAR}")
  message(WARNING "Building with the Haar detector, which finds fewer small faces and no "
                  "landmarks. For YuNet, set FACESR_YUNET to ${yunet_name}.")
endif()
