#include "pipeline/frame_changes.hpp"

#include <opencv2/imgproc.hpp>

#include "image/opencv.hpp"

namespace facesr {
namespace {

/// Codecs renew a picture in blocks of about this size.
constexpr int kChangeCell = 8;
/// Parts come in few sizes, because a network is compiled for each.
constexpr int kPartStep = 32;

/// The largest difference of any sample in each column.
Eigen::ArrayXf column_differences(const ImageView& a, const ImageView& b) {
  const Planes first = read_planes(a), second = read_planes(b);
  Eigen::ArrayXf largest = Eigen::ArrayXf::Zero(a.width());
  for (std::size_t c = 0; c < first.size(); ++c) {
    for (int y = 0; y < a.height(); ++y)
      largest = largest.max((first[c].row(y) - second[c].row(y)).abs().transpose());
  }
  return largest;
}

/// Lengthens the last run if the cell continues it.
void add_cell(std::vector<Rect>& runs, Rect cell) {
  if (!runs.empty() && runs.back().y == cell.y && runs.back().x + runs.back().width == cell.x) {
    runs.back().width += cell.width;
  } else {
    runs.push_back(cell);
  }
}

}  // namespace

FrameChanges take_changes(const Image& frame, Image& basis) {
  FrameChanges changes;
  for (int y = 0; y < frame.height(); y += kChangeCell) {
    const Rect strip = intersect({0, y, frame.width(), kChangeCell}, whole(frame.size()));
    const Eigen::ArrayXf differences =
        column_differences(frame.view().crop(strip), basis.view().crop(strip));
    for (int x = 0; x < frame.width(); x += kChangeCell) {
      const Rect cell = intersect({x, y, kChangeCell, kChangeCell}, strip);
      if (const float largest = differences.segment(x, cell.width).maxCoeff(); largest > 0)
        add_cell(largest > kMostDrift ? changes.changed : changes.drifted, cell);
    }
  }
  for (const Rect& run : changes.changed)
    as_mat(frame.view().crop(run)).copyTo(as_mat(basis.view().crop(run)));
  return changes;
}

std::vector<Rect> cover(const std::vector<Rect>& areas, Size size,
                        const std::function<std::int64_t(Rect)>& cost) {
  const Size cells =
      Size{size.width + kChangeCell - 1, size.height + kChangeCell - 1} / kChangeCell;
  cv::Mat1b wanted = cv::Mat1b::zeros(cells.height, cells.width);
  for (const Rect& area : areas) {
    const auto [x, y, width, height] = snap_outward(intersect(area, whole(size)), kChangeCell);
    wanted(cv::Rect(x / kChangeCell, y / kChangeCell, width / kChangeCell, height / kChangeCell)) =
        1;
  }
  std::vector<std::vector<cv::Point>> islands;
  cv::findContours(wanted, islands, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);

  std::vector<Rect> parts;
  for (const auto& island : islands) {
    const cv::Rect bounds = cv::boundingRect(island);
    Rect next = widened_to(
        kPartStep, Rect{bounds.x, bounds.y, bounds.width, bounds.height} * kChangeCell, size);
    for (auto other = parts.begin(); other != parts.end();) {
      const Rect both = widened_to(kPartStep, bounds_of(next, *other), size);
      if (cost(both) > cost(next) + cost(*other)) {
        ++other;
        continue;
      }
      next = both;
      parts.erase(other);
      other = parts.begin();
    }
    parts.push_back(next);
  }
  std::int64_t total = 0;
  for (const Rect& one : parts) total += cost(one);
  return total < cost(whole(size)) ? parts : std::vector{whole(size)};
}

}  // namespace facesr
