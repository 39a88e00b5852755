#include "jobs/picture_jobs.hpp"

#include <map>
#include <utility>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "facesr/facesr.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "jobs/clip_jobs.hpp"
#include "model/limits.hpp"
#include "pipeline/limits.hpp"
#include "report/upscale_report.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// A report lists every input, but shows the pictures of only this many.
constexpr int kReportedPictures = 100;
/// Heads turned further than this, as `turn_of` measures, cannot be aligned on eyes and nose.
constexpr float kFrontalTurn = 0.35F;

/// Writes what `crop_of` gives for each of the record's faces, unless it is there already.
void write_crops(Batch::Item& item, const std::function<ImageView(int face)>& crop_of,
                 double zoom) {
  for (int i = 0; i < std::ssize(item.record.faces); ++i) {
    const fs::path path = item.numbered(i);
    if (item.needs_writing(path)) item.write(Image(crop_of(i)), zoom, path);
    item.record.faces[i]["output"] = path.string();
  }
}

/// An option that would do nothing is more likely a mistake.
void check_clip_options_apply(const Batch& batch) {
  const ClipOptions& clip = batch.options().clip;
  const auto is_picture = [](const Input& input) {
    return input.kind == Input::Kind::picture && (input.path == "-" || fs::exists(input.path));
  };
  require((clip.start == 0 && !clip.end && !clip.deinterlace) ||
              !std::ranges::all_of(batch.inputs(), is_picture),
          "--start, --end and --deinterlace are for videos, but no input is one");
}

Rect part_to_enlarge(const std::optional<Rect>& crop, Size size) {
  const Rect area = crop.value_or(whole(size));
  if (intersect(area, whole(size)) != area) {
    fail(ErrorCode::bad_picture, "the crop {},{},{},{} reaches outside the {}x{} picture", area.x,
         area.y, area.width, area.height, size.width, size.height);
  }
  return area;
}

JobShape shape_of(const UpscaleJob& job, const Engine& engine) {
  const auto suffix_for = [](int scale) { return fmt::format("_{}x", scale); };
  JobShape shape{.command = "upscale",
                 .reads = JobShape::Reads::pictures_and_clips,
                 .main_result = job.faces.empty() || !job.files.output.empty(),
                 .suffix = suffix_for(job.method.scale),
                 .numbered = job.faces,
                 .report = job.report,
                 .also_read = {job.model},
                 .synthesises = engine.synthesises()};
  for (int scale = 1; scale <= kMaxScale; ++scale) shape.suffixes.push_back(suffix_for(scale));
  return shape;
}

Engine engine_for(const UpscaleJob& job) {
  UpscalerOptions options = job.method;
  if (!job.model.empty()) options.model = Model::load(job.model);
  return Engine(std::move(options));
}

class UpscaleRun {
 public:
  UpscaleRun(const UpscaleJob& job, const Listener& listener)
      : job_(job), engine_(engine_for(job)), batch_(job.files, shape_of(job, engine_), listener) {
    check_clip_options_apply(batch_);
    if (!job.report.empty()) report_.emplace(job.report, job.files.overwrite);
    const bool picture = shape_of(job, engine_).main_result;
    request_ = {.aligned = job.aligned,
                .boxes = job.boxes,
                .picture = picture,
                .crops = !picture,
                .list_faces = wants_full_records() || !job.faces.empty()};
    picture_provenance_ = clip_provenance_ = provenance_of(engine_, request_);
    picture_provenance_["options"].update(json_of(ClipOptions{.crop = job.files.clip.crop}));
    clip_provenance_["options"].update(json_of(job.files.clip));
  }

  void run(const Workers& workers, const Listener& listener) {
    const int scale = engine_.options().scale;
    const PrivateFolders private_folders = batch_.private_folders();
    std::map<fs::path, Json> reported;
    batch_.run([this](Batch::Item& item) { upscale(item); },
               request_.picture ? 1 + scale * scale : 2, workers,
               [&](const Record& record) {
                 if (report_)
                   reported[record.input] = private_folders.removed_from(json_of(record));
                 listener(record);
               });
    if (!report_) return;
    std::vector<Json> records;
    for (const Input& input : batch_.inputs()) records.push_back(std::move(reported[input.path]));
    finish_upscale_report(*report_, clip_provenance_, records);
  }

 private:
  bool wants_full_records() const { return job_.full_records || report_; }

  void upscale(Batch::Item& item) {
    const Json& provenance = item.is_picture() ? picture_provenance_ : clip_provenance_;
    if (wants_full_records()) item.record.details.update(provenance);
    if (!item.is_picture()) return upscale_clip(item, job_, engine_, provenance);

    const Rect area = part_to_enlarge(job_.files.clip.crop, item.picture().size());
    if (request_.picture) {
      check_enlargeable(size_of(area), item.picture().bytes_per_pixel(), engine_.options().scale);
      check_fits(size_of(area) * engine_.options().scale, batch_.format());
    }
    item.set_stamp(provenance);
    const fs::path output = request_.picture ? item.output() : fs::path();
    const bool wanted = request_.picture && item.needs_writing(output);
    item.record.status = Record::Status::skipped;  // Until something is written.
    if (wanted || report_ || !job_.faces.empty()) enlarge(item, area, wanted ? output : fs::path());
    item.record.output = output;
    if (request_.picture && wants_full_records() && output != "-")
      item.record.details["output_sha256"] = sha256_of_file(output);
  }

  /// `output` is empty if only the faces or the report are wanted.
  void enlarge(Batch::Item& item, Rect area, const fs::path& output) {
    if (job_.made) return write(item, area, job_.made(request_), output);
    const Image picture = item.picture().decode();
    const ImageView input = picture.view().crop(area);
    Request request = request_;
    request.boxes = boxes_in_crop(job_.boxes, job_.files.clip.crop);
    const Result result = engine_.run(input, request, item.workers);
    write(item, area, result, output);
    if (report_ && item.index < kReportedPictures) {
      add_picture_section(*report_, item.index, {input, item.picture().metadata().icc, result},
                          engine_);
    }
  }

  void write(Batch::Item& item, Rect area, const Result& result, const fs::path& output) const {
    const int scale = engine_.options().scale;
    for (const Face& face : result.faces)
      item.record.faces.push_back(json_of(relative_to({-area.x, -area.y, 0, 0}, face)));

    if (!request_.picture && result.faces.empty()) item.record.status = Record::Status::ok;
    if (!job_.faces.empty()) {
      write_crops(
          item, [&](int face) { return enlarged_face(result, face, size_of(area), scale); }, scale);
    }
    if (!output.empty()) item.write(result.image, scale, output);
  }

  const UpscaleJob& job_;
  Engine engine_;
  Batch batch_;
  std::optional<ReportFile> report_;
  Request request_;
  Json picture_provenance_;
  Json clip_provenance_;
};

}  // namespace

void upscale_files(const UpscaleJob& job, const Workers& workers, const Listener& listener) {
  require(!job.aligned || job.boxes.empty(),
          "an aligned picture is one face, so it takes no boxes");
  check_scale(job.method.scale);
  UpscaleRun(job, listener).run(workers, listener);
}

void detect_in_files(const FileOptions& files, float min_score, const Workers& workers,
                     const Listener& listener) {
  check_min_score(min_score);
  const Batch batch(files, {.reads = JobShape::Reads::pictures_and_clips}, listener);
  check_clip_options_apply(batch);
  const auto detect_one = [&](Batch::Item& item) {
    item.record.details["detector"] = detector_name();
    if (item.is_picture()) {
      item.record.faces =
          json_of(find_faces(item.picture().decode(), item.workers, {.min_score = min_score}));
      return;
    }
    if (const Json part = json_of(files.clip); !part.empty()) item.record.details["options"] = part;
    list_tracks(item, min_score);
  };
  batch.run(detect_one, 2, workers, listener);
}

std::uint64_t seed_for(const fs::path& path, std::uint64_t seed) {
  return seed ^ std::stoull(sha256(path.stem().string()).substr(0, 16), nullptr, 16);
}

void degrade_files(const DegradeJob& job, const Workers& workers, const Listener& listener) {
  check_scale(job.scale);
  typical_camera(job.degradation);
  JobShape shape{.command = "degrade", .main_result = true, .suffix = "_" + job.degradation};
  for (const std::string_view name : degradation_names())
    shape.suffixes.push_back(fmt::format("_{}", name));
  const Batch batch(job.files, shape, listener);
  const auto degrade_one = [&](Batch::Item& item) {
    const std::uint64_t seed = seed_for(item.input().path, job.seed);
    item.set_stamp({version(), job.degradation, job.scale, seed});
    const fs::path output = item.output();
    item.record.status = Record::Status::skipped;
    if (item.needs_writing(output)) {
      item.write(degrade(item.picture().decode(), job.degradation, job.scale, seed),
                 1.0 / job.scale, output);
    }
    item.record.output = output;
  };
  batch.run(degrade_one, 2, workers, listener);
}

void align_files(const FileOptions& files, Size frame, const Workers& workers,
                 const Listener& listener) {
  require(std::min(frame.width, frame.height) >= 8 &&
              std::max(frame.width, frame.height) <= kMaxFrameSide,
          "the frame is {}x{}, but its sides must be from 8 to {}", frame.width, frame.height,
          kMaxFrameSide);
  const auto align_one = [&](Batch::Item& item) {
    item.set_stamp({version(), detector_name(), frame.width, frame.height});
    const Image image = item.picture().decode();
    std::vector<Image> crops;
    for (const Face& face : find_faces(image, item.workers, {FaceSizes::large})) {
      const Rect area = intersect(enclose(expand(face.box, 3)), whole(image.size()));
      const Landmarks points = landmarks_of(relative_to(area, face));
      const Similarity to_frame = Similarity::fit(points, standard_landmarks(frame), 3);
      if (turn_of(points) > kFrontalTurn || to_frame.zoom() > 1) continue;
      crops.push_back(
          to_image(map_planes(read_colour(image.view().crop(area)),
                              [&](const Plane& plane) { return warp(plane, to_frame, frame); }),
                   image.depth()));
      item.record.faces.push_back(json_of(face));
    }
    if (crops.empty()) item.record.note("it has no frontal face large enough to fill the frame");
    item.record.status = Record::Status::skipped;
    write_crops(item, [&](int face) { return crops[face].view(); }, 0);
  };
  Batch(files, {.command = "align", .numbered = files.output}, listener)
      .run(align_one, 2, workers, listener);
}

}  // namespace facesr
