#include "face/yunet.hpp"

#include <cstring>
#include <map>
#include <protozero/pbf_reader.hpp>

#include "face/boxes.hpp"

namespace facesr {
namespace {

using separable::Convolution;
using separable::Stage;

/// The backbone's units at each stride from 2 to 32. The last three strides are the levels.
constexpr std::array kUnitsAtAStride{1, 4, 2, 2, 2};
constexpr int kFinestStride = 8;
constexpr int kFeatures = 64;
/// Where each of a cell's values starts.
enum Value { kClass = 0, kBox = 1, kObject = 5, kPoints = 6, kValues = 16 };

/// Every value of one field of a protobuf message.
std::vector<std::string_view> fields(std::string_view message, protozero::pbf_tag_type tag) {
  std::vector<std::string_view> values;
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next(tag);) {
    const protozero::data_view value = reader.get_view();
    values.emplace_back(value.data(), value.size());
  }
  return values;
}

/// In the order in which the file runs them.
std::vector<Convolution> convolutions_in(std::string_view onnx) {
  // From onnx.proto.
  enum Tag {
    kGraph = 7,
    kNode = 1,
    kInitializer = 5,
    kInput = 1,
    kOperation = 4,
    kName = 8,
    kRawData = 9
  };
  const std::string_view graph = fields(onnx, kGraph).at(0);
  std::map<std::string_view, std::string_view> tensors;
  for (const std::string_view tensor : fields(graph, kInitializer))
    tensors[fields(tensor, kName).at(0)] = tensor;
  const auto floats = [&](std::string_view name) {
    const std::string_view bytes = fields(tensors.at(name), kRawData).at(0);
    Vector values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  };
  std::vector<Convolution> convolutions;
  for (const std::string_view node : fields(graph, kNode)) {
    if (fields(node, kOperation).at(0) != "Conv") continue;
    const std::vector<std::string_view> inputs = fields(node, kInput);
    const Vector weights = floats(inputs.at(1)), bias = floats(inputs.at(2));
    convolutions.emplace_back(weights.reshaped(weights.size() / bias.size(), bias.size()), bias);
  }
  return convolutions;
}

void append_outputs(const Convolution& more, Convolution& to) {
  const Eigen::Index added = more.bias.size(), total = to.bias.size() + added;
  to.weights.conservativeResize(more.weights.rows(), total);
  to.weights.rightCols(added) = more.weights;
  to.bias.conservativeResize(total);
  to.bias.tail(added) = more.bias;
}

/// It also leaves each row in `map`.
Stage keeping(Matrix& map, Size size, Stage next) {
  map.resize(size.height, Eigen::Index{size.width} * kFeatures);
  return [&map, next = std::move(next), y = 0](const float* row) mutable {
    std::copy_n(row, map.cols(), map.row(y++).data());
    next(row);
  };
}

Stage decoding(int stride, int width, float min_score, std::vector<Face>& faces) {
  return [=, &faces, y = 0](const float* cell) mutable {
    const auto chance = [&](Value value) { return 1 / (1 + std::exp(-cell[value])); };
    for (int x = 0; x < width; ++x, cell += kValues) {
      const float score = std::sqrt(chance(kClass) * chance(kObject));
      if (!(score >= min_score)) continue;
      const float* box = cell + kBox;
      Landmarks landmarks;
      for (int i = 0; i < 5; ++i) landmarks[i] = {cell[kPoints + 2 * i], cell[kPoints + 2 * i + 1]};
      const Face in_cells{box_around({box[0], box[1]}, std::exp(box[2]), std::exp(box[3])), score,
                          landmarks};
      faces.push_back(
          transformed(in_cells, static_cast<float>(stride),
                      {static_cast<float>(x * stride), static_cast<float>(y * stride)}));
    }
    ++y;
  };
}

}  // namespace

YuNet::YuNet(std::string_view onnx) {
  const std::vector<Convolution> convolutions = convolutions_in(onnx);
  auto next = convolutions.begin();
  stem_ = *next++;
  // The file's order is (blue to red, row, column).
  const Matrix as_stored = stem_.weights;
  for (int i = 0; i < 27; ++i)
    stem_.weights.row(i) = as_stored.row((2 - i % 3) * 9 + i / 3 % 3 * 3 + i / 9);

  for (const int units : kUnitsAtAStride) {
    for (int i = 0; i < units; ++i) backbone_.push_back({*next++, *next++});
  }
  for (int level = kLevels; level-- > 0;) necks_[level] = {*next++, *next++};
  // A level's four heads become one.
  for (int i = 0; i < 4 * kLevels; ++i) {
    separable::Unit& head = heads_[i % kLevels];
    append_outputs(*next++, head.across);
    append_outputs(*next++, head.within);
    head.rectifies = false;
  }
}

std::vector<Face> YuNet::scan(const ImageView& picture, float min_score) const {
  std::array<Matrix, kLevels> maps;
  // The chain is built from its end.
  Stage chain = [](const float*) {};
  auto unit = backbone_.end();
  for (int depth = kUnitsAtAStride.size(); depth-- > 0;) {
    const Size size = picture.size() / (2 << depth);
    if (unit != backbone_.end())
      chain = separable::pooling(columns_of(unit[-1].within.weights), size, std::move(chain));
    if (const int level = depth - 2; level >= 0)
      chain = keeping(maps[level], size, std::move(chain));
    for (int i = 0; i < kUnitsAtAStride[depth]; ++i)
      chain = separable::convolving(*--unit, size, std::move(chain));
  }
  separable::feed(picture, stem_, std::move(chain));

  // Each level's neck gives its head's input, which is also added to the next finer level.
  std::vector<Face> faces;
  Matrix coarser;
  for (int level = kLevels; level-- > 0;) {
    const int stride = kFinestStride << level;
    const Size size = picture.size() / stride;
    Matrix result;
    Stage head =
        separable::convolving(heads_[level], size, decoding(stride, size.width, min_score, faces));
    if (level > 0) head = keeping(result, size, std::move(head));
    Stage neck = separable::convolving(necks_[level], size, std::move(head));
    for (int y = 0; y < size.height; ++y) {
      auto row = maps[level].row(y);
      for (Eigen::Index x = 0; coarser.size() > 0 && x < size.width; ++x)
        row.segment<kFeatures>(x * kFeatures) +=
            coarser.row(y / 2).segment<kFeatures>(x / 2 * kFeatures);
      neck(row.data());
    }
    coarser = std::move(result);
  }
  return faces;
}

}  // namespace facesr
