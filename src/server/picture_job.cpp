#include "server/picture_job.hpp"

#include "image/levels.hpp"
#include "pipeline/limits.hpp"
#include "report/face_notes.hpp"
#include "report/upscale_report.hpp"
#include "server/refusal.hpp"

namespace facesr::server {
namespace {

/// About a screenful of the page's strip, at twice the size that it draws them.
constexpr int kEarlyFaces = 24;
constexpr int kEarlyFaceSide = 256;

}  // namespace

PictureJob::PictureJob(Storage& storage, Studio& studio, std::shared_ptr<const Upload> upload,
                       Order order, Json request)
    : Job(upload, std::move(order), std::move(request)),
      storage_(storage),
      studio_(studio),
      picture_(std::move(upload)) {
  const int scale = this->order().method.scale;
  check_enlargeable(picture_->size(), picture_->bytes_per_pixel(), scale);
  const Size size = picture_->size() * scale;
  publish({{"width", size.width}, {"height", size.height}, {"faces_shown", 0}});
}

void PictureJob::work(const Workers& workers) {
  UpscalerOptions options = order().method;
  if (options.strength == 0) options.method = "bicubic";
  const Engine& engine = studio_.engine(options);
  const KeptImage::Reading original(picture_->picture());
  const Image levelled =
      options.levels ? Levels::of(original.view()).applied_to(original.view()) : Image();
  const ImageView image = options.levels ? levelled.view() : original.view();
  faces_ = order().boxes ? faces_in_boxes(*order().boxes, image.size())
                         : studio_.faces(picture_, options.levels, image, workers);

  render(engine, options, image, workers);
  if (options.strength > 0 && options.strength < 1) {
    weakened_.emplace(storage_, image.size() * options.scale, picture_->bytes_per_pixel());
    Image enlarged(KeptImage::Reading(rendering_->pixels).view());
    weaken(image, whole(image.size()), options.strength, enlarged, workers);
    weakened_->keep(std::move(enlarged));
  }
  const KeptImage::Reading pixels(result());
  workers.for_each(faces_.size(),
                   [&](int i) { confirm_status(faces_[i], image, face_in(pixels.view(), i)); });
  publish_faces(engine);
}

void PictureJob::tidy_up() {
  rendering_->pixels.put_away();
  if (weakened_) weakened_->put_away();
}

void PictureJob::render(const Engine& engine, const UpscalerOptions& options,
                        const ImageView& image, const Workers& workers) {
  std::vector<FacePlan> plans;
  plans.reserve(faces_.size());
  for (Face& face : faces_) plans.push_back(engine.plan(face, image.size()));
  const std::shared_ptr<Rendering> earlier = studio_.nearest(*picture_, options, plans);
  if (earlier && earlier->plans == plans) {
    rendering_ = earlier;
    return;
  }

  const auto rendering = std::make_shared<Rendering>(storage_, picture_, options);
  publish_faces(engine);
  Retouching retouching{.on_face = std::bind_front(&PictureJob::show_early, this)};
  std::optional<KeptImage::Reading> earlier_pixels;
  if (earlier) retouching = {earlier_pixels.emplace(earlier->pixels).view(), earlier->plans};
  rendering->pixels.keep(
      paint(engine.brushes(), image, whole(image.size()), plans, workers, retouching));
  rendering->plans = std::move(plans);
  studio_.remember(rendering_ = rendering);
}

void PictureJob::show_early(int face, const ImageView& enlarged) {
  if (face >= kEarlyFaces) return;
  Preview preview = preview_of(
      enlarged, {.longest_side = kEarlyFaceSide, .exact = false, .profile = picture_->profile()});
  {
    const std::lock_guard lock(mutex_);
    early_faces_.push_back(std::move(preview));
  }
  publish({{"faces_shown", face + 1}});
}

void PictureJob::publish_faces(const Engine& engine) {
  Json list = Json::array();
  for (const Face& face : faces_) {
    const Rect area = crop_area(face, picture_->size());
    list.emplace_back(json_of(face))
        .update({{"area", {area.x, area.y, area.width, area.height}},
                 {"too_small_to_trust", is_too_small_to_trust(face)},
                 {"detail", origin_of_detail(face, engine)}});
  }
  publish({{"faces", list}});
}

ImageView PictureJob::face_in(const ImageView& result, int face) const {
  if (face >= std::ssize(faces_))
    refuse(Status::not_found, "there is no face {}; the picture has {}", face, faces_.size());
  return result.crop(crop_area(faces_[face], picture_->size()) * order().method.scale);
}

std::string PictureJob::command_line(const Saving& how) const {
  return order().command_line(*picture_, how);
}

Preview PictureJob::view(const Viewport& viewport) const {
  check_done();
  return view_of(KeptImage::Reading(result()).view(), viewport, picture_->profile());
}

Preview PictureJob::view_face(int face, int longest_side) const {
  if (!is_done()) {
    const std::lock_guard lock(mutex_);
    if (face < std::ssize(early_faces_)) return early_faces_[face];
  }
  check_done();
  return view_of(face_in(KeptImage::Reading(result()).view(), face), {std::nullopt, longest_side},
                 picture_->profile());
}

PictureJob::Written PictureJob::write(const Saving& how, const Workers& workers) const {
  const auto shelf = std::make_shared<Shelf>(storage_);
  UpscaleJob job = order().upscale_job(picture_->file_options(how.face ? "" : shelf->path()));
  job.files.format = how.format;
  job.files.keep_metadata = how.keep_metadata;
  if (how.face) job.faces = shelf->path();
  job.made = [&](const Request& request) {
    const KeptImage::Reading pixels(result());
    Result made{request.picture ? Image(pixels.view()) : Image(), faces_, {}};
    for (int face = 0; request.crops && face < std::ssize(faces_); ++face)
      made.crops.emplace_back(face_in(pixels.view(), face));
    return made;
  };
  Record record =
      record_of([&](const Listener& listener) { upscale_files(job, workers, listener); });
  if (record.status == Record::Status::failed)
    fail(ErrorCode::bad_picture, "{}", picture_->in_own_name(record.error));
  shelf->reserve_contents();
  return {shelf, std::move(record)};
}

SavedFile PictureJob::save(const Saving& how, const Workers& workers) {
  check_done();
  if (how.face) face_in(KeptImage::Reading(result()).view(), *how.face);
  const std::string name = order().result_name(*picture_, how);
  const std::string key = fmt::format("{} {} {}", name.substr(name.rfind('.')), how.keep_metadata,
                                      how.face.has_value());
  std::unique_lock lock(mutex_);
  if (!written_.contains(key)) {
    // Writing gives way to other threads, which may need the lock.
    lock.unlock();
    Written written = write(how, workers);
    lock.lock();
    written_.try_emplace(key, std::move(written));
  }
  const auto& [shelf, record] = written_.at(key);
  return {shelf,
          how.face ? record.faces[*how.face]["output"].get<std::string>() : record.output.string(),
          name, command_line(how), record.notes};
}

}  // namespace facesr::server
