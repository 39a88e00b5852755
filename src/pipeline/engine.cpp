#include "pipeline/engine.hpp"

#include "base/fail.hpp"
#include "face/blend.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/levels.hpp"
#include "image/resample.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

/// Larger tiles waste less on their margins but need more memory. A frame of CIF video is one tile.
constexpr Size kBackgroundTile{352, 288};
/// Every network's granule divides it.
constexpr int kTileStep = 8;
/// Faces are estimated until their windows have this many pixels, and then blended in order, a
/// tile at a time. Both bound memory.
constexpr std::int64_t kFaceBatchPixels = 100'000;
constexpr Size kFaceTile{96, 96};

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

/// Whether a face's own result hides the background everywhere.
bool hides_background(const FacePlan& plan, const ImageView& image) {
  const Box all = as_box(whole(image.size()));
  return plan.own_grid == 1 && shared_area(plan.box, all) == area_of(all) && !image.has_alpha();
}

/// Whether `result`, which shows `shown` of the picture, is further from bicubic interpolation in
/// `area` than one grey level, root mean square.
bool differs_visibly(const ImageView& image, Rect area, const ImageView& result, Rect shown) {
  const int scale = result.width() / shown.width;
  auto allowance = static_cast<float>(pixel_count(size_of(area) * scale));
  for (const Rect& strip : split_into_tiles(area, {kBackgroundTile.width, 8})) {
    const Rect window = intersect(grow(strip, kernel_radius(Kernel::bicubic)), whole(image.size()));
    const Plane smooth =
        interpolate(luma(read_colour(image.crop(window))), scale).max(0.F).min(255.F);
    const Plane actual = luma(read_colour(result.crop(relative_to(shown, strip) * scale)));
    allowance -= (part(smooth, relative_to(window, strip) * scale) - actual).square().sum();
    if (allowance < 0) return true;
  }
  return false;
}

}  // namespace

Engine::Engine(UpscalerOptions options)
    : options_(checked(std::move(options))),
      main_(find_method(options_.method), options_.model, options_.scale, options_.strength) {
  if (const std::string_view name = main_.spec().background; !name.empty()) {
    background_.emplace(find_method(name), std::nullopt, options_.scale, options_.strength);
  }
}

void Engine::assess(std::span<Face> faces, Size picture) const {
  for (Face& face : faces) face.status = plan_face(main_, face, picture).status;
}

void Engine::render_background(const ImageView& image, std::span<const FacePlan> plans,
                               Image& canvas, Rect area, const Workers& workers) const {
  const int margin = image.has_alpha() ? kBleedReach : 0;
  const Rect read = background().window_for(area, image.size(), margin);
  std::vector<ShrunkFace> shrunk;
  for (const FacePlan& plan : plans) {
    if (plan.shrunk > 0 && !is_empty(intersect(plan.window, read)))
      shrunk.emplace_back(image, plan, main_);
  }
  const int scale = options_.scale;
  const std::vector<Rect> tiles = split_into_tiles(area, kBackgroundTile, kTileStep);
  workers.for_each("enlarging", tiles.size(), [&](int i) {
    const Rect window = background().window_for(tiles[i], image.size(), margin);
    Planes low = read_colour(image.crop(window));
    for (const ShrunkFace& face : shrunk) face.repair(low, window);
    Planes high = background().enlarge(low);
    if (image.has_alpha()) {
      const Kernel kernel =
          background().spec().name == "nearest" ? Kernel::nearest : Kernel::bicubic;
      high.push_back(resize(read_planes(image.crop(window)).back(), size_of(high[0]), kernel));
    }
    const Rect target = relative_to(area, tiles[i]) * scale;
    write_planes(high, relative_to(window, tiles[i]) * scale, canvas, target.x, target.y);
  });
}

void Engine::render_faces(const ImageView& image, std::span<const FacePlan> plans, Image& canvas,
                          Rect area, const Workers& workers) const {
  struct Work {
    const FacePlan* plan;
    Rect visible;
    Planes low = {};
    Planes estimate = {};
  };
  const auto paint = [&](const Work& face, Rect tile) {
    const FacePlan& plan = *face.plan;
    const Planes high = main_.finish(face.low, face.estimate, relative_to(plan.window, tile));
    const Rect place = relative_to(area, tile) * options_.scale;
    if (hides_background(plan, image))
      return write_planes(high, whole(size_of(place)), canvas, place.x, place.y);
    blend_into(high, plan.own_grid * face_mask(plan.box, tile, options_.scale), place, canvas);
  };
  for (std::size_t next = 0; next < plans.size();) {
    workers.report("enlarging faces",
                   static_cast<double>(next) / static_cast<double>(plans.size()));
    std::vector<Work> batch;
    for (std::int64_t pixels = 0; next < plans.size() && pixels < kFaceBatchPixels; ++next) {
      const FacePlan& plan = plans[next];
      const Rect visible = intersect(intersect(mask_extent(plan.box), plan.window), area);
      if (plan.own_grid == 0 || is_empty(visible)) continue;
      batch.push_back({&plan, visible});
      // At 8x, a small face's estimate is four times the size.
      pixels += pixel_count(size_of(plan.window)) * (options_.scale > 4 ? 4 : 1);
    }
    workers.for_each(batch.size(), [&](int i) {
      batch[i].low = read_colour(image.crop(batch[i].plan->window));
      batch[i].estimate = main_.estimate(batch[i].low, batch[i].plan->subject);
    });
    for (const Work& face : batch) {
      const std::vector<Rect> tiles = split_into_tiles(face.visible, kFaceTile);
      workers.for_each(tiles.size(), [&](int i) { paint(face, tiles[i]); });
    }
  }
}

Image Engine::follow(const ImageView& image, Rect area, std::span<const FacePlan> plans,
                     const Workers& workers) const {
  Image canvas(size_of(area) * options_.scale, image.channels(), image.depth());
  if (std::ranges::none_of(plans,
                           [&](const FacePlan& plan) { return hides_background(plan, image); }))
    render_background(image, plans, canvas, area, workers);
  if (needs_faces()) render_faces(image, plans, canvas, area, workers);
  return canvas;
}

Image Engine::render(const ImageView& image, Rect area, std::span<const Face> faces,
                     const Workers& workers, std::span<const float> opacities) const {
  std::vector<FacePlan> plans;
  for (std::size_t i = 0; i < faces.size(); ++i)
    plans.push_back(plan_face(main_, faces[i], image.size(), opacities.empty() ? 1 : opacities[i]));
  return follow(image, area, plans, workers);
}

Result Engine::run(const ImageView& image, const Request& request, const Workers& workers) const {
  check_enlargeable(image.size(), image.channels() * bytes_per_sample(image.depth()),
                    request.picture ? options_.scale : 1);
  if (!options_.levels) return run_as_it_is(image, request, workers);
  return run_as_it_is(Levels::of(image).applied_to(image), request, workers);
}

Result Engine::run_as_it_is(const ImageView& image, const Request& request,
                            const Workers& workers) const {
  const Rect all = whole(image.size());
  Result result;
  if (request.aligned) {
    require(request.boxes.empty(), "an aligned picture is one face, so it takes no boxes");
    result.faces = {{as_box(all)}};
  } else if (!request.boxes.empty()) {
    result.faces = faces_in_boxes(request.boxes, image.size());
  } else if (needs_faces() || request.list_faces || request.crops) {
    result.faces = find_faces(image, workers);
  }
  std::vector<FacePlan> plans;
  for (Face& face : result.faces) {
    plans.push_back(request.aligned ? plan_crop(main_, image.size())
                                    : plan_face(main_, face, image.size()));
    face.status = plans.back().status;
  }

  if (request.picture) result.image = follow(image, all, plans, workers);
  if (request.crops) result.crops.resize(result.faces.size());
  if (!request.picture && !request.crops) return result;
  const Workers silent = workers.reporting_to({});
  (request.crops ? workers : silent).for_each("cutting out faces", result.faces.size(), [&](int i) {
    Face& face = result.faces[i];
    const Rect area = crop_area(face, image.size());
    if (!request.picture) result.crops[i] = follow(image, area, plans, silent);
    const ImageView shown =
        request.picture ? result.image.view().crop(area * options_.scale) : result.crops[i].view();
    if (request.picture && request.crops) result.crops[i] = Image(shown);
    if (face.status == FaceStatus::enhanced &&
        !differs_visibly(image, intersect(enclose(face.box), area), shown, area)) {
      face.status = FaceStatus::unchanged;
    }
  });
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
