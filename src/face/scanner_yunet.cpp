// YuNet (Wu, Peng and Yu 2023): an anchor-free detector with outputs at three strides.

#include <array>
#include <opencv2/dnn.hpp>

#include "base/embedded.hpp"
#include "face/boxes.hpp"
#include "face/scanner.hpp"

namespace facesr {

std::string_view detector_name() { return "yunet-2023mar"; }

struct Scanner::State {
  cv::dnn::Net net;
  std::vector<std::string> output_names;
};

namespace {
constexpr std::array kStrides{8, 16, 32};
}

Scanner::Scanner() : state_(std::make_unique<State>()) {
  const std::string_view onnx = embedded_file("detector");
  state_->net = cv::dnn::readNetFromONNX(onnx.data(), onnx.size());
  for (const int stride : kStrides) {
    for (const char* output : {"cls_", "obj_", "bbox_", "kps_"}) {
      state_->output_names.push_back(output + std::to_string(stride));
    }
  }
}

Scanner::~Scanner() = default;

std::vector<Face> Scanner::scan(const cv::Mat& picture, float min_score) {
  cv::Mat rgb = picture;
  if (picture.channels() == 1) cv::merge(std::vector(3, picture), rgb);
  state_->net.setInput(cv::dnn::blobFromImage(rgb, 1, {}, {}, /*swapRB=*/true));
  std::vector<cv::Mat> outputs;
  state_->net.forward(outputs, state_->output_names);

  std::vector<Face> faces;
  const cv::Mat* output = outputs.data();
  for (const int stride : kStrides) {
    const auto* classes = output++->ptr<float>();
    const auto* objects = output++->ptr<float>();
    const auto* boxes = output++->ptr<cv::Vec4f>();
    const auto* points = output++->ptr<cv::Vec<float, 10>>();
    const int columns = rgb.cols / stride;
    for (int cell = 0; cell < columns * (rgb.rows / stride); ++cell) {
      const float score = std::sqrt(classes[cell] * objects[cell]);
      if (!(score >= min_score)) continue;
      const cv::Vec4f& box = boxes[cell];
      Landmarks landmarks;
      for (int i = 0; i < 5; ++i) landmarks[i] = {points[cell][2 * i], points[cell][2 * i + 1]};
      const Face in_cells{box_around({box[0], box[1]}, std::exp(box[2]), std::exp(box[3])), score,
                          landmarks};
      const int left = cell % columns * stride;
      const int top = cell / columns * stride;
      faces.push_back(transformed(in_cells, static_cast<float>(stride),
                                  {static_cast<float>(left), static_cast<float>(top)}));
    }
  }
  return faces;
}

}  // namespace facesr
