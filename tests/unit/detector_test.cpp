#include "face/boxes.hpp"
#include "face/face_design.hpp"
#include "face/face_network.hpp"
#include "face/placement.hpp"
#include "fixtures.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

constexpr Box kAstronautsFace{114, 64, 90, 112};

/// The astronaut at `zoom`, with her picture's corner at each of `corners` on a grey canvas.
Image astronauts(Size canvas, float zoom, const std::vector<std::pair<int, int>>& corners) {
  const int side = static_cast<int>(320 * zoom);
  const Planes portrait = resize(read_planes(sample("astronaut.jpg")), {side, side});
  Image image(canvas, 3);
  std::memset(image.data(), 128, image.byte_count());
  for (const auto& [x, y] : corners) write_planes(portrait, whole({side, side}), image, x, y);
  return image;
}

const Scanner& own_scanner() {
  static const FaceNetwork scanner(Model::bundled("detector").file());
  return scanner;
}

float distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

}  // namespace

/// Whichever detector the build has, and our own.
class EachDetector : public testing::TestWithParam<bool> {
 protected:
  static std::vector<Face> faces_in(const ImageView& image, int threads = 2) {
    return find_faces(image, Workers(threads), {.scanner = GetParam() ? &own_scanner() : nullptr});
  }
};
INSTANTIATE_TEST_SUITE_P(Detector, EachDetector, testing::Bool());

TEST_P(EachDetector, FindsOneFaceAtEverySize) {
  for (const float zoom : {0.2F, 0.45F, 1.F, 3.F}) {
    const int side = static_cast<int>(320 * zoom);
    const std::vector<Face> faces = faces_in(astronauts({side, side}, zoom, {{0, 0}}));
    ASSERT_EQ(faces.size(), 1) << zoom;
    const Face face = transformed(faces[0], 1 / zoom, {});
    EXPECT_GT(overlap(face.box, kAstronautsFace), 0.6) << zoom;
    for (int i = 0; i < 5; ++i) {
      EXPECT_LT(distance((*face.landmarks)[i], typical_landmarks(kAstronautsFace)[i]), 14)
          << zoom << " " << i;
    }
  }
}

TEST_P(EachDetector, FindsSmallFacesAcrossTileBordersOnceOnAnyThreads) {
  std::vector<std::pair<int, int>> corners;
  for (int x = 0; x + 70 < 1400; x += 71) corners.emplace_back(x, x / 4);
  const Image crowd = astronauts({1400, 420}, 0.22F, corners);
  const std::vector<Face> faces = faces_in(crowd);
  for (const auto& [x, y] : corners) {
    const Box truth =
        transformed({kAstronautsFace}, 0.22F, {static_cast<float>(x), static_cast<float>(y)}).box;
    EXPECT_EQ(std::ranges::count_if(
                  faces, [&](const Face& face) { return shared_area(face.box, truth) > 0; }),
              1)
        << x;
  }
  EXPECT_TRUE(std::ranges::equal(faces, faces_in(crowd, 1), {}, &Face::box, &Face::box));
}

TEST_P(EachDetector, FindsNothingInNoiseOrFlatPictures) {
  Random random(0);
  EXPECT_TRUE(faces_in(to_image({random_plane({200, 150}, random)})).empty());
  for (const int side : {1, 19, 64})
    EXPECT_TRUE(faces_in(to_image({Plane::Constant(side, side, 9)})).empty()) << side;
}

TEST(OwnDetector, FindsAFaceThatIsDarkGreyOrSideways) {
  const auto sizes_found = [](const auto& change) {
    return std::ranges::count_if(std::array{0.25F, 0.3F, 0.35F, 0.4F}, [&](float zoom) {
      const Planes portrait = change(read_planes(astronauts({128, 128}, zoom, {{0, 0}})));
      return find_faces(to_image(portrait), Workers(), {.scanner = &own_scanner()}).size() == 1;
    });
  };
  const auto each_plane = [](auto change) {
    return [change](const Planes& planes) { return map_planes(planes, change); };
  };
  EXPECT_EQ(sizes_found(each_plane([](const Plane& p) -> Plane { return 0.08F * p; })), 4);
  EXPECT_EQ(sizes_found([](const Planes& planes) { return Planes{luma(planes)}; }), 4);
  EXPECT_GE(sizes_found(each_plane([](const Plane& p) -> Plane { return p.transpose(); })), 3);
}

TEST(FaceDesign, DecodingUndoesEncodingInEveryFrame) {
  const Box box{30, 41, 18, 25};
  const Face face{box, 1, typical_landmarks(box)};
  for (const cv::Matx23f& frame :
       {face_design::frame_of_cell(9, 12), face_design::frame_of_candidate({33, 40, 20, 22}, false),
        face_design::frame_of_candidate({33, 40, 20, 22}, true)}) {
    const Face back = face_design::decode(face_design::encode(face, frame).data(), frame);
    EXPECT_GT(overlap(back.box, box), 0.999);
    for (int i = 0; i < 5; ++i)
      EXPECT_LT(distance((*back.landmarks)[i], (*face.landmarks)[i]), 1e-3);
  }
}

TEST(Pyramid, AViewShowsWhereItsMapLeadsFromAnyLevel) {
  const Image ramp =
      to_image({Eigen::ArrayXf::LinSpaced(256, 0, 255).transpose().replicate(200, 1)});
  const Pyramid pyramid(ramp);
  for (const float step : {0.4F, 1.F, -2.3F, 7.F}) {
    const cv::Matx23f to_input(step, 0.1F, 128 - 4 * step, 0, std::abs(step), 60);
    EXPECT_NEAR(pyramid.view(to_input, {8, 8}).at<std::uint8_t>(5, 6),
                apply(to_input, {6.5F, 5.5F}).x - 0.5F, 1.6)
        << step;
  }
}

}  // namespace facesr
