// Lienhart's frontal-face cascade, for builds that could not obtain YuNet.

#include <opencv2/objdetect.hpp>

#include "base/embedded.hpp"
#include "face/boxes.hpp"
#include "face/scanner.hpp"

namespace facesr {

std::string_view detector_name() { return "haar-frontalface-alt2"; }

struct Scanner::State {
  cv::CascadeClassifier cascade;
};

Scanner::Scanner() : state_(std::make_unique<State>()) {
  const cv::FileStorage xml(std::string(embedded_file("detector")),
                            cv::FileStorage::READ | cv::FileStorage::MEMORY);
  state_->cascade.read(xml.getFirstTopLevelNode());
}

Scanner::~Scanner() = default;

std::vector<Face> Scanner::scan(const cv::Mat& picture, float min_score) {
  std::vector<cv::Rect> squares;
  std::vector<int> votes;
  state_->cascade.detectMultiScale(picture, squares, votes, 1.1, 1);
  std::vector<Face> faces;
  for (std::size_t i = 0; i < squares.size(); ++i) {
    const float score = 1 - 2.F / static_cast<float>(votes[i] + 2);
    const Box square = as_box({squares[i].x, squares[i].y, squares[i].width, squares[i].height});
    // Everything else expects YuNet's box, from cheek to cheek and from hairline to chin.
    const Box box = box_around(centre_of(square), 0.82F * square.width, 1.08F * square.height);
    if (score >= min_score) faces.push_back({box, score});
  }
  return faces;
}

}  // namespace facesr
