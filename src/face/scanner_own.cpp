#include "face/face_network.hpp"

namespace facesr {

std::string_view detector_name() { return "facesr"; }

const Scanner& built_in_scanner() {
  static const FaceNetwork scanner(Model::bundled("detector").file());
  return scanner;
}

}  // namespace facesr
