// YuNet (Wu, Peng and Yu 2023): an anchor-free detector with outputs at three strides.

#include <array>
#include <opencv2/dnn.hpp>

#include "base/context_pool.hpp"
#include "base/embedded.hpp"
#include "face/boxes.hpp"
#include "face/scanner.hpp"

namespace facesr {

namespace {

constexpr std::array kStrides{8, 16, 32};
constexpr float kCandidateScore = 0.45F;
constexpr float kCertainScore = 0.85F;
/// Most heads are upright, and four tries give chance more room.
constexpr float kTurnPenalty = 0.05F;
/// The second look shows a face this tall in a square of this side.
constexpr float kCloseUpFace = 56;
constexpr int kCloseUpSide = 96;

/// For one thread.
class YuNet {
 public:
  YuNet();

  /// Faces of about 16 to 200 pixels, duplicates included.
  std::vector<Face> scan(const cv::Mat& picture, float min_score);

 private:
  cv::dnn::Net net_;
  std::vector<std::string> output_names_;
};

YuNet::YuNet() {
  const std::string_view onnx = embedded_file("yunet");
  net_ = cv::dnn::readNetFromONNX(onnx.data(), onnx.size());
  for (const int stride : kStrides) {
    for (const char* output : {"cls_", "obj_", "bbox_", "kps_"})
      output_names_.push_back(output + std::to_string(stride));
  }
}

std::vector<Face> YuNet::scan(const cv::Mat& picture, float min_score) {
  cv::Mat rgb = picture;
  if (picture.channels() == 1) cv::merge(std::vector(3, picture), rgb);
  net_.setInput(cv::dnn::blobFromImage(rgb, 1, {}, {}, /*swapRB=*/true));
  std::vector<cv::Mat> outputs;
  net_.forward(outputs, output_names_);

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

/// A face in a close-up that was turned a quarter clockwise, as it lay before the turn.
Face turned_back(Face face) {
  const auto back = [](Point point) { return Point{point.y, kCloseUpSide - point.x}; };
  face.box = box_around(back(centre_of(face.box)), face.box.height, face.box.width);
  if (face.landmarks) std::ranges::transform(*face.landmarks, face.landmarks->begin(), back);
  return face;
}

class YuNetScanner final : public Scanner {
 public:
  std::vector<float> zooms(const Pyramid& pyramid, FaceSizes sizes) const override {
    std::vector<float> zooms;
    const int shorter = std::min(pyramid.size().width, pyramid.size().height);
    if (sizes == FaceSizes::all || shorter < kCloseUpSide) zooms.push_back(2);
    for (int level = 1; (shorter >> (level - 1)) >= kCloseUpSide; ++level)
      zooms.push_back(std::ldexp(1.F, -level));
    return zooms;
  }

  std::vector<Face> candidates(const cv::Mat& window, float min_score) const override {
    return drop_duplicates(sweeping_.lend()->scan(
        window, kCandidateScore * std::min(1.F, min_score / kUsualMinScore)));
  }

  /// It expects upright heads, so a doubtful one is also tried on its sides and upside down.
  Face look_closer(const Pyramid& pyramid, const Face& candidate) const override {
    const float step = std::max(candidate.box.width, candidate.box.height) / kCloseUpFace;
    const Box area = box_around(centre_of(candidate.box), kCloseUpSide * step, kCloseUpSide * step);
    cv::Mat view = pyramid.view({step, 0, area.x, 0, step, area.y}, {kCloseUpSide, kCloseUpSide});
    Face best{.box = candidate.box, .score = 0};
    for (int turns = 0; turns < 4 && best.score < kCertainScore; ++turns) {
      if (turns > 0) cv::rotate(view.clone(), view, cv::ROTATE_90_CLOCKWISE);
      for (Face face : looking_.lend()->scan(view, kCandidateScore / 2)) {
        for (int turn = 0; turn < turns; ++turn) face = turned_back(face);
        face = transformed(face, step, {area.x, area.y});
        if (turns > 0) face.score -= kTurnPenalty;
        if (face.score > best.score && overlap(face.box, candidate.box) > 0.3F) best = face;
      }
    }
    if (best.landmarks) best.score = (best.score + candidate.score) / 2;
    return best;
  }

 private:
  /// One for each job, since a change of input size makes a network allocate everything anew.
  mutable ContextPool<YuNet> sweeping_;
  mutable ContextPool<YuNet> looking_;
};

}  // namespace

std::string_view detector_name() { return "yunet-2023mar"; }

const Scanner& built_in_scanner() {
  static const YuNetScanner scanner;
  return scanner;
}

}  // namespace facesr
