#include "pipeline/engine.hpp"

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/levels.hpp"
#include "image/resample.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

UpscalerOptions checked(UpscalerOptions options) {
  check_scale(options.scale);
  check_min_score(options.min_score);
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

}  // namespace

Engine::Engine(UpscalerOptions options)
    : options_(checked(std::move(options))),
      main_(find_method(options_.method), options_.model, options_.scale) {
  if (const std::string_view name = main_.spec().background; !name.empty())
    background_.emplace(find_method(name), std::nullopt, options_.scale);
  if (options_.strength == 0)
    interpolator_.emplace(find_method("bicubic"), std::nullopt, options_.scale);
}

Brushes Engine::brushes() const {
  return interpolator_ ? Brushes{*interpolator_, *interpolator_} : Brushes{main_, background()};
}

FacePlan Engine::plan(Face& face, Size picture, float opacity) const {
  const FacePlan plan = plan_face(brushes().faces, face, picture, opacity);
  face.status = plan.status;
  return plan;
}

Image Engine::render(const ImageView& image, Rect area, std::span<const FacePlan> plans,
                     const Workers& workers) const {
  Image enlarged = paint(brushes(), image, area, plans, workers);
  if (options_.strength > 0 && options_.strength < 1)
    weaken(image, area, options_.strength, enlarged, workers);
  return enlarged;
}

Result Engine::run(const ImageView& image, const Request& request, const Workers& workers) const {
  check_enlargeable(image.size(), image.channels() * bytes_per_sample(image.depth()),
                    request.picture ? options_.scale : 1);
  if (!options_.levels) return run_as_it_is(image, request, workers);
  return run_as_it_is(Levels::of(image).applied_to(image), request, workers);
}

bool Engine::looks_for_faces(const Request& request) const {
  return request.detect && !request.aligned && request.boxes.empty() &&
         (needs_faces() || request.list_faces || request.crops);
}

Engine::Cast Engine::cast(const ImageView& image, const Request& request,
                          const Workers& workers) const {
  if (request.aligned) {
    require(request.boxes.empty(), "an aligned picture is one face, so it takes no boxes");
    const FacePlan plan = plan_crop(brushes().faces, image.size());
    return {{{.box = plan.box, .status = plan.status}}, {plan}};
  }
  Cast cast;
  cast.faces = looks_for_faces(request)
                   ? find_faces(image, workers, {.min_score = options_.min_score})
                   : faces_in_boxes(request.boxes, image.size());
  for (Face& face : cast.faces) cast.plans.push_back(plan(face, image.size()));
  return cast;
}

Result Engine::run_as_it_is(const ImageView& image, const Request& request,
                            const Workers& workers) const {
  Cast chosen = cast(image, request, workers);
  const std::vector<FacePlan>& plans = chosen.plans;
  Result result{{}, std::move(chosen.faces), {}};
  if (request.picture) result.image = render(image, whole(image.size()), plans, workers);
  if (request.crops) result.crops.resize(result.faces.size());
  if (!request.picture && !request.crops) return result;
  const Workers silent = workers.reporting_to({});
  (request.crops ? workers : silent).for_each("cutting out faces", result.faces.size(), [&](int i) {
    Face& face = result.faces[i];
    const Rect area = crop_area(face, image.size());
    if (!request.picture) result.crops[i] = render(image, area, plans, silent);
    const ImageView shown =
        request.picture ? result.image.view().crop(area * options_.scale) : result.crops[i].view();
    if (request.picture && request.crops) result.crops[i] = Image(shown);
    confirm_status(face, image, shown);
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

}  // namespace facesr
