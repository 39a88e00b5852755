#include "pipeline/engine.hpp"

#include "base/fail.hpp"
#include "face/blend.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/resample.hpp"
#include "net/runtime.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

/// Larger tiles waste less on their margins but need more memory. A frame of CIF video is one tile.
constexpr Size kBackgroundTile{352, 288};
/// Faces are enlarged this many at a time and then blended in order, which bounds memory.
constexpr std::size_t kFaceBatch = 32;

UpscalerOptions checked(UpscalerOptions options) {
  check_scale(options.scale);
  require(options.strength >= 0 && options.strength <= 1, "strength is {}, but must be from 0 to 1",
          options.strength);
  require(options.threads >= 0, "threads is {}, but must be 0 (every core) or more",
          options.threads);
  if (options.model) {
    const std::string& trained = options.model->info().method;
    const auto known = std::ranges::find(method_table(), trained, &MethodSpec::name);
    if (known == method_table().end() || known->family == MethodSpec::Family::interpolator) {
      fail(ErrorCode::bad_model, "{}: its method, '{}', is unknown", options.model->name(),
           trained);
    }
    require(options.method.empty() || options.method == trained,
            "{}: it is a model for {}, not for {}", options.model->name(), trained, options.method);
    options.method = trained;
  }
  if (options.method.empty()) options.method = "net";
  return options;
}

float caution_for(float face_width) { return std::clamp((face_width - 32) / 12, 0.F, 1.F); }

/// The colour planes, enlarged by `method`, and then any alpha plane, interpolated.
Planes enlarge_view(const LoadedMethod& method, const ImageView& view, const Similarity& to_frame,
                    float caution) {
  Planes high = method.enlarge(read_colour(view), to_frame, caution);
  if (view.has_alpha()) {
    const Kernel kernel = method.spec().name == "nearest" ? Kernel::nearest : Kernel::bicubic;
    high.push_back(resize(read_planes(view).back(), size_of(high[0]), kernel));
  }
  return high;
}

}  // namespace

Engine::Engine(UpscalerOptions options)
    : options_(checked(std::move(options))),
      main_(find_method(options_.method), options_.model, options_.scale, options_.strength) {
  if (const std::string_view name = main_.spec().background; !name.empty()) {
    background_.emplace(find_method(name), std::nullopt, options_.scale, options_.strength);
  }
}

FaceStatus Engine::status_for(float width, Size window) const {
  if (!main_.model() || options_.strength == 0) return FaceStatus::interpolated;
  if (!needs_faces()) return FaceStatus::enhanced;
  const ModelInfo& info = main_.model()->info();
  if (width > static_cast<float>(info.max_face)) return FaceStatus::too_large;
  const bool fits = std::min(window.width, window.height) >= main_.method().smallest_side();
  return fits && width >= static_cast<float>(info.min_face) ? FaceStatus::enhanced
                                                            : FaceStatus::too_small;
}

void Engine::assess(std::span<Face> faces, Size picture) const {
  for (Face& face : faces) {
    const float width = std::max(face.box.width, face.box.height / 2);
    face.status = status_for(width, size_of(face_window(face.box, picture)));
    if (face.status == FaceStatus::enhanced && main_.spec().family == MethodSpec::Family::patches &&
        in_profile(face)) {
      face.status = FaceStatus::profile;
    }
  }
}

void Engine::render_background(const ImageView& image, Rect tile, std::span<const Face> faces,
                               Image& canvas, Rect area) const {
  // Faces too large for the face network are left to this one, but with caution.
  std::vector<Box> large;
  for (const Face& face : faces) {
    const bool here =
        face.status == FaceStatus::too_large && !is_empty(intersect(mask_extent(face.box), tile));
    if (here && background().model()) large.push_back(face.box);
  }

  const int scale = options_.scale;
  const int reach =
      background().reach(large.empty() ? 0 : 1) + (image.has_alpha() ? kBleedReach : 0);
  const Rect window =
      intersect(snap_outward(grow(tile, reach), NetRuntime::kGranule), whole(image.size()));
  const Rect own = relative_to(window, tile) * scale;
  const Rect target = relative_to(area, tile) * scale;
  const bool covered = std::ranges::any_of(
      large, [&](const Box& box) { return intersect(enclose(box), tile) == tile; });
  write_planes(enlarge_view(background(), image.crop(window), {}, covered ? 1 : 0), own, canvas,
               target.x, target.y);
  if (covered || large.empty()) return;
  const Planes cautious = map_planes(background().enlarge(read_colour(image.crop(window)), {}, 1),
                                     [&](const Plane& plane) { return part(plane, own); });
  for (const Box& box : large) blend_face(cautious, tile, box, canvas, area);
}

Image Engine::render(const ImageView& image, Rect area, std::span<const Face> faces,
                     const Workers& workers, std::span<const float> opacities) const {
  Image result(size_of(area) * options_.scale, image.channels(), image.depth());
  const std::vector<Rect> tiles = split_into_tiles(area, kBackgroundTile, NetRuntime::kGranule);
  workers.for_each("enlarging", tiles.size(),
                   [&](int i) { render_background(image, tiles[i], faces, result, area); });
  if (!needs_faces()) return result;

  std::vector<const Face*> visible;
  for (const Face& face : faces) {
    if (face.status == FaceStatus::enhanced && !is_empty(intersect(mask_extent(face.box), area))) {
      visible.push_back(&face);
    }
  }
  const ModelInfo& info = main_.model()->info();
  const Similarity to_low{1 / static_cast<float>(info.scale)};
  std::vector<Planes> enlarged(std::min(kFaceBatch, visible.size()));
  for (std::size_t first = 0; first < visible.size(); first += kFaceBatch) {
    workers.report("enlarging faces",
                   static_cast<double>(first) / static_cast<double>(visible.size()));
    const auto batch =
        std::span(visible).subspan(first, std::min(kFaceBatch, visible.size() - first));
    workers.for_each(batch.size(), [&](int i) {
      const Rect window = face_window(batch[i]->box, image.size());
      const Similarity to_frame =
          Similarity::fit(landmarks_of(relative_to(window, *batch[i])), info.landmarks);
      enlarged[i] = main_.enlarge(read_colour(image.crop(window)), to_low.after(to_frame),
                                  caution_for(batch[i]->box.width));
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      blend_face(enlarged[i], face_window(batch[i]->box, image.size()), batch[i]->box, result, area,
                 opacities.empty() ? 1 : opacities[batch[i] - faces.data()]);
    }
  }
  return result;
}

Result Engine::run_aligned(const ImageView& image, const Request& request,
                           const Workers& workers) const {
  require(request.boxes.empty(), "an aligned picture is one face, so it takes no boxes");
  const Box all = as_box(whole(image.size()));
  Similarity to_frame;
  float width = 0;
  if (main_.model()) {
    // A crop of another size is taken to show the same view as the frame.
    const ModelInfo& info = main_.model()->info();
    const Box frame = as_box(whole(info.frame / info.scale));
    const float zoom = std::sqrt(area_of(frame) / area_of(all));
    to_frame = {zoom,
                {(frame.width - zoom * all.width) / 2, (frame.height - zoom * all.height) / 2}};
    width = face_width(info.landmarks) / static_cast<float>(info.scale) / zoom;
    if (zoom == 1) width = static_cast<float>(info.min_face);
  }

  Result result;
  result.faces.push_back({.box = all, .status = status_for(width, image.size())});
  if (needs_faces() && result.faces[0].status == FaceStatus::enhanced) {
    workers.report("enlarging", 0);
    result.image =
        to_image(enlarge_view(main_, image, to_frame, caution_for(width)), image.depth());
  } else {
    result.image = render(image, whole(image.size()), result.faces, workers);
  }
  if (request.crops) result.crops.emplace_back(result.image.view());
  if (!request.picture) result.image = {};
  return result;
}

Result Engine::run(const ImageView& image, const Request& request, const Workers& workers) const {
  check_enlargeable(image.size(), image.channels() * bytes_per_sample(image.depth()),
                    request.picture ? options_.scale : 1);
  if (request.aligned) return run_aligned(image, request, workers);

  Result result;
  if (!request.boxes.empty()) {
    result.faces = faces_in_boxes(request.boxes, image.size());
  } else if (needs_faces() || request.list_faces || request.crops) {
    result.faces = find_faces(image, workers);
  }
  assess(result.faces, image.size());
  if (request.picture) result.image = render(image, whole(image.size()), result.faces, workers);
  if (request.crops) {
    result.crops.resize(result.faces.size());
    const Workers silent = workers.reporting_to({});
    workers.for_each("cutting out faces", result.faces.size(), [&](int i) {
      const Rect area = crop_area(result.faces[i], image.size());
      result.crops[i] = request.picture ? Image(result.image.view().crop(area * options_.scale))
                                        : render(image, area, result.faces, silent);
    });
  }
  return result;
}

std::vector<Face> faces_in_boxes(const std::vector<Box>& boxes, Size picture) {
  std::vector<Face> faces;
  for (const Box& box : boxes) {
    constexpr float kFar = 1e7;
    require(std::abs(box.x) + std::abs(box.y) + box.width + box.height < kFar &&
                shared_area(box, as_box(whole(picture))) > 0,
            "the box {},{},{},{} covers none of the {}x{} picture", box.x, box.y, box.width,
            box.height, picture.width, picture.height);
    faces.push_back({box});
  }
  return faces;
}

Rect crop_area(const Face& face, Size picture) {
  return intersect(enclose(expand(face.box, 1.5F)), whole(picture));
}

}  // namespace facesr
