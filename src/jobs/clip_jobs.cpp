#include "jobs/clip_jobs.hpp"

#include <map>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "face/boxes.hpp"
#include "jobs/track_log.hpp"
#include "pipeline/clip_painter.hpp"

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
                           [&item] { return item.stamp().text(); },
                           engine.synthesises()};
  if (!item.needs_writing(output.path)) {
    item.record.output = output.path;
    item.record.status = Record::Status::skipped;
    return;
  }

  const Workers silent = item.workers.reporting_to({});
  const std::optional<Rect>& crop = job.files.clip.crop;
  const Request request{.aligned = job.aligned,
                        .boxes = boxes_in_crop(job.boxes, crop),
                        .list_faces = job.full_records};
  const Transcoded result =
      with_room_for_all_frames(job.files.clip, !job.boxes.empty(), [&](const ClipOptions& options) {
        ClipPainter painter(engine, request);
        TrackLog log(crop.value_or(Rect{}));
        const auto plan = [&](const Frame& frame, double fraction_read) {
          item.workers.report("frames", fraction_read);
          const auto work =
              std::make_shared<ClipPainter::Work>(painter.plan(frame.image, frame.seconds, silent));
          log.add(work->faces, frame);
          return VideoSupport::Steps{[&, work] { painter.enlarge(*work, silent); },
                                     [&, work] { return painter.assemble(*work); }};
        };
        Transcoded done = video.transcode(item.input().path, options, output, plan, silent);
        log.finish();
        item.record.faces = log.json_of_tracks();
        return done;
      });
  item.record.output = output.path;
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
    Follower follower(min_score);
    TrackLog log;
    std::map<int, Path> paths;
    int frames = 0;
    for (; const std::optional<Frame> frame = clip->next(); ++frames) {
      item.workers.report("frames", clip->fraction_read());
      const std::vector<TrackedFace> faces = follower.advance(frame->image, frame->seconds, silent);
      log.add(faces, *frame);
      for (const TrackedFace& one : faces)
        paths[one.track].emplace_back(frame->number, one.face.box);
    }
    log.finish();
    item.record.faces = log.json_of_tracks(
        [&](int track, Json& json) { json["boxes"] = json_of_path(paths[track]); });
    item.record.details["frames"] = frames;
    item.record.note(clip->notes());
    report_damage(clip->damage());
  });
}

}  // namespace facesr
