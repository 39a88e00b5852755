#include "jobs/clip_jobs.hpp"

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "face/boxes.hpp"
#include "image/levels.hpp"
#include "pipeline/engine.hpp"

namespace facesr {
namespace {

/// Runs `read`, and once more with room for all the frames if later ones turn out to be larger.
/// That would move what the user has pointed to, so with a crop or boxes the change is an error.
template <class Read>
auto with_room_for_all_frames(ClipOptions options, bool has_boxes, const Read& read) {
  try {
    return read(options);
  } catch (const FramesGrow& growth) {
    if (has_boxes || options.crop) throw;
    options.canvas = growth.canvas;
    return read(options);
  }
}

/// A track's box in each frame that shows it.
using Path = std::vector<std::pair<int, Box>>;

/// An entry for every frame from the first to the last, null where the face was lost.
Json json_of_path(const Path& path) {
  Json boxes = Json::array();
  for (const auto& [frame, box] : path) boxes[frame - path[0].first] = json_of(box);
  return boxes;
}

}  // namespace

void TrackLog::add(std::span<const TrackedFace> faces, const Frame& frame) {
  const Moment now{frame.number, frame.seconds};
  last_frame_ = frame.number;
  for (const TrackedFace& tracked : faces) {
    Summary& summary =
        tracks_.try_emplace(tracked.track, Summary{tracked.face, now, now, now}).first->second;
    summary.last = now;
    if (!tracked.detected) continue;
    ++summary.detections;
    if (tracked.face.score > summary.best.score)
      std::tie(summary.best, summary.best_at) = std::pair(tracked.face, now);
  }
}

bool TrackLog::is_confirmed(int track) const {
  const Summary& summary = tracks_.at(track);
  const bool ended_with_the_clip = summary.last.frame == last_frame_;
  return summary.detections > 1 || ended_with_the_clip || summary.best.score >= 0.85F;
}

Json TrackLog::json_of_track(int track) const {
  const Summary& summary = tracks_.at(track);
  Json json{{"track", track}, {"frame", summary.best_at.frame}};
  json.update(json_of(relative_to({-part_.x, -part_.y, 0, 0}, summary.best)));
  json["frames"] = {summary.first.frame, summary.last.frame};
  json["seconds"] = {rounded(summary.first.seconds, 3), rounded(summary.last.seconds, 3)};
  return json;
}

Json TrackLog::confirmed_tracks() const {
  Json list = Json::array();
  for (const auto& [track, summary] : tracks_) {
    if (is_confirmed(track)) list.push_back(json_of_track(track));
  }
  return list;
}

std::vector<Box> boxes_in_crop(std::vector<Box> boxes, const std::optional<Rect>& crop) {
  if (!crop) return boxes;
  for (Box& box : boxes) {
    require(shared_area(box, as_box(*crop)) > 0,
            "the box {},{},{},{} lies outside the crop; both count from the picture's corner",
            box.x, box.y, box.width, box.height);
    box = relative_to(*crop, Face{box}).box;
  }
  return boxes;
}

void report_damage(const std::string& damage) {
  if (!damage.empty()) fail(ErrorCode::bad_picture, "{}; what could be decoded was used", damage);
}

void upscale_clip(Batch::Item& item, const UpscaleJob& job, const Engine& engine,
                  const Json& provenance) {
  const VideoSupport& video = item.batch().video();
  require(job.faces.empty(), "--faces is for pictures; `facesr fuse` writes a video's faces");
  item.set_stamp({provenance, job.lossless});
  const VideoOutput output{item.output(),
                           engine.options().scale,
                           job.lossless,
                           item.may_replace(item.output()),
                           job.files.keep_metadata,
                           Stamp("upscale", sha256(""), "").text(),
                           [&item] { return item.stamp().text(); }};
  if (!item.needs_writing(output.path)) {
    item.record.output = output.path;
    item.record.status = Record::Status::skipped;
    return;
  }

  const bool tracking =
      !job.aligned && job.boxes.empty() && (engine.needs_faces() || job.full_records);
  const Workers silent = item.workers.reporting_to({});
  const std::optional<Rect>& crop = job.files.clip.crop;
  const Request untracked{
      .aligned = job.aligned, .boxes = boxes_in_crop(job.boxes, crop), .list_faces = false};
  Tracker tracker;
  TrackLog log;
  SteadyLevels levels;
  const auto plan = [&](const Frame& frame, double fraction_read) -> VideoSupport::Enlarge {
    item.workers.report("frames", fraction_read);
    // The tracker sees the levelled frame too, since it finds few faces in a dark one.
    std::shared_ptr<const Image> levelled;
    if (engine.options().levels)
      levelled = std::make_shared<Image>(
          levels.advance(frame.image, frame.seconds).applied_to(frame.image));
    const auto shown = [levelled](const Image& image) {
      return (levelled ? *levelled : image).view();
    };
    if (!tracking)
      return [&, shown](const Image& image) {
        return engine.run_as_it_is(shown(image), untracked, silent).image;
      };
    std::vector<TrackedFace> tracked = tracker.advance(shown(frame.image), frame.seconds, silent);
    std::vector<FacePlan> plans;
    plans.reserve(tracked.size());
    for (TrackedFace& one : tracked)
      plans.push_back(engine.plan(one.face, frame.image.size(), one.presence));
    log.add(tracked, frame);
    return [&, shown, plans](const Image& image) {
      return engine.render(shown(image), whole(image.size()), plans, silent);
    };
  };
  const Transcoded result =
      with_room_for_all_frames(job.files.clip, !job.boxes.empty(), [&](const ClipOptions& options) {
        tracker = Tracker(engine.options().min_score);
        levels = {};
        log = TrackLog(crop.value_or(Rect{}));
        return video.transcode(item.input().path, options, output, plan, silent);
      });
  item.record.output = output.path;
  item.record.faces = log.confirmed_tracks();
  item.record.details["frames"] = result.frames;
  if (job.full_records || !job.report.empty())
    item.record.details["output_sha256"] = sha256_of_file(output.path);
  item.record.note(result.notes);
  report_damage(result.damage);
}

void list_tracks(Batch::Item& item, float min_score) {
  const Workers silent = item.workers.reporting_to({});
  with_room_for_all_frames(item.batch().options().clip, false, [&](const ClipOptions& options) {
    const std::unique_ptr<Clip> clip = item.batch().video().open(item.input().path, options);
    Tracker tracker(min_score);
    TrackLog log;
    std::map<int, Path> paths;
    int frames = 0;
    for (; const std::optional<Frame> frame = clip->next(); ++frames) {
      item.workers.report("frames", clip->fraction_read());
      const std::vector<TrackedFace> faces = tracker.advance(frame->image, frame->seconds, silent);
      log.add(faces, *frame);
      for (const TrackedFace& one : faces)
        paths[one.track].emplace_back(frame->number, one.face.box);
    }
    item.record.faces = log.confirmed_tracks();
    for (Json& track : item.record.faces) track["boxes"] = json_of_path(paths[track["track"]]);
    item.record.details["frames"] = frames;
    item.record.note(clip->notes());
    report_damage(clip->damage());
  });
}

}  // namespace facesr
