#include "jobs/fusion_job.hpp"

#include <ranges>

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "facesr/facesr.hpp"
#include "image/resample.hpp"
#include "jobs/clip_jobs.hpp"
#include "jobs/shots.hpp"
#include "jobs/stills.hpp"
#include "pipeline/fusion.hpp"
#include "report/face_notes.hpp"
#include "report/fusion_report.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

Json frames_of(const Shot& shot, const Fusion& fusion) {
  const Rect origin = shot.takes[shot.reference].crop;
  Json frames;
  for (std::size_t i = 0; i < shot.takes.size(); ++i) {
    const Shot::Take& take = shot.takes[i];
    const auto& [use, weight, shift] = fusion.frames[i];
    frames.push_back({{"frame", take.frame},
                      {"seconds", rounded(take.seconds, 3)},
                      {"use", to_string(use)},
                      {"reason", reason_for(use)},
                      {"weight", rounded(weight, 2)},
                      {"shift",
                       {rounded(shift.x + static_cast<float>(take.crop.x - origin.x), 2),
                        rounded(shift.y + static_cast<float>(take.crop.y - origin.y), 2)}}});
  }
  return frames;
}

Json fusion_provenance(const FusionJob& job) {
  Json options{
      {"scale", job.scale}, {"prior", job.prior}, {"length", job.length}, {"levels", job.levels}};
  if (job.frame) options["frame"] = *job.frame;
  for (const Box& box : job.boxes) options["boxes"].push_back(json_of(box));
  if (job.min_score != kUsualMinScore) options["min_score"] = rounded(job.min_score, 6);
  options.update(json_of(job.files.clip));
  const auto hash_of = [&](const char* name) {
    return job.prior ? Json(sha256(embedded_file(fmt::format("{}.safetensors", name)))) : Json();
  };
  return {{"version", version()},
          {"options", options},
          {"detail",
           job.prior ? "the recorded frames, joined with detail learned from other people's faces"
                     : "the recorded frames alone, with no learned detail"},
          {"detector", detector_name()},
          {"model_sha256", hash_of("net")},
          {"fusion_model_sha256", hash_of("fusion")}};
}

/// Fuses the faces of one clip.
///
/// How many there are is known only at its end. So each is held back until the next turns up, and
/// the stamp of the last has their count: a later run can then tell, without reading the clip, that
/// nothing is left to do.
class FusionRun {
 public:
  FusionRun(const FusionJob& job, bool single, Batch::Item& item, ReportFile* report)
      : job_(job),
        single_(single),
        item_(item),
        record_(item.record),
        report_(report),
        fuser_({.prior = job.prior, .levels = job.levels, .scale = job.scale}),
        provenance_(fusion_provenance(job)) {
    record_.details.update(provenance_);
  }

  /// Returns the clip's damage.
  std::string run() {
    record_.status = Record::Status::skipped;  // Until something is written.
    if (is_finished() && report_ == nullptr) {
      record_.output = job_.files.output;
      return {};
    }
    const std::unique_ptr<Clip> clip = open();
    if (clip->pixel_aspect() != 1) {
      record_.note(
          fmt::format("its pixels are {:.3f} times as wide as high, and so are the results'",
                      clip->pixel_aspect()));
    }
    const auto take = [this](Shot shot) { hold(std::move(shot)); };
    if (job_.frame || !job_.boxes.empty()) {
      shots_at_frame(*clip, job_.frame, job_.boxes, {job_.length, job_.min_score}, item_.workers,
                     take);
    } else {
      shots_of_tracks(*clip, {job_.length, job_.min_score}, item_.workers, take);
    }
    record_.note(clip->notes());
    if (single_ && record_.faces.empty())
      fail(ErrorCode::bad_picture, "no face was found; point to one with --frame and --box");
    if (held_) fuse_held(/*completes=*/clip->damage().empty());
    // Tracks are fused as they end, but listed as `detect` lists them.
    std::stable_sort(record_.faces.begin(), record_.faces.end(), [](const Json& a, const Json& b) {
      return a.value("track", 0) < b.value("track", 0);
    });
    item_.stamp();  // For the record, even if no face was found.
    if (fused_ == 0) record_.status = Record::Status::ok;
    return clip->damage();
  }

 private:
  struct HeldShot {
    Shot shot;
    /// Its place among the record's faces.
    std::size_t entry;
    int number;
  };

  std::unique_ptr<Clip> open() const {
    const Input& input = item_.input();
    if (input.kind == Input::Kind::stills)
      return std::make_unique<Stills>(input.stills, job_.files.clip);
    return item_.batch().video().open(input.path, job_.files.clip);
  }

  /// Sets the stamp for a face's picture, and says where that goes.
  fs::path prepare(int number, int count = 0) {
    item_.set_stamp({provenance_, number, count});
    return single_ ? item_.output() : item_.numbered(number);
  }

  bool is_finished() {
    if (item_.is_done(prepare(0, 1))) return true;
    if (single_) return false;
    int count = 0;
    while (fs::exists(item_.numbered(count))) ++count;
    bool complete = false;
    for (int number = 0; number < count; ++number) {
      if (item_.is_done(prepare(number))) continue;
      if (!item_.is_done(prepare(number, count))) return false;
      complete = true;
    }
    return complete;
  }

  void hold(Shot shot) {
    if (single_ && !record_.faces.empty()) {
      fail(ErrorCode::bad_picture,
           "it shows several faces; give a folder to -o, or pick one with --frame and --box");
    }
    const int number = shot.track.value("track", static_cast<int>(record_.faces.size()));
    Json& face = record_.faces.emplace_back(shot.track);
    face.update(json_of(shot.face));
    const Rect& area = shot.area;
    face.update({{"frame", shot.takes[shot.reference].frame},
                 {"area", {area.x, area.y, area.width, area.height}}});
    if (job_.boxes.empty() && std::max(area.width, area.height) > FusionRequest::kLargestSide) {
      face["status"] = to_string(FaceStatus::too_large);
      return record_.note("a face is too large to gain from fusion, and was left out");
    }
    if (held_) fuse_held(/*completes=*/false);
    held_ = {std::move(shot), record_.faces.size() - 1, single_ ? 0 : number};
  }

  void fuse_held(bool completes) {
    ++fused_;
    const fs::path path = prepare(held_->number, completes ? fused_ : 0);
    const bool wanted = item_.needs_writing(path);
    Json& face = record_.faces[held_->entry];
    if (wanted || report_ != nullptr) {
      fuse(held_->shot, face, path, wanted);
    } else {
      face.update({{"status", "skipped"},
                   {"output", path.string()},
                   {"output_sha256", sha256_of_file(path)}});
    }
    record_.output = job_.files.output;
  }

  void fuse(const Shot& shot, Json& face, const fs::path& path, bool wanted) {
    const std::vector<ImageView> frames(std::from_range,
                                        shot.takes | std::views::transform(&Shot::Take::image));
    const Shot::Take& reference = shot.takes[shot.reference];
    const Rect within = relative_to(reference.crop, shot.area);
    const Fusion fusion =
        fuse_frames(fuser_, frames, {shot.reference, within}, item_.workers.reporting_to({}));
    if (wanted) item_.write(fusion.image, job_.scale, path);
    // A box that the user drew is taken to hold the face as a crop does.
    const bool too_small = is_too_small_to_trust(
        job_.boxes.empty() ? shot.face : Face{face_in_crop(size_of(shot.area))});
    face.update({{"status", fusion.frames_helped ? "fused" : "single-frame"},
                 {"output", path.string()},
                 {"output_sha256", sha256_of_file(path)},
                 {"blur", rounded(fusion.blur, 2)},
                 {"noise", rounded(fusion.noise, 2)},
                 {"fused_frames", frames_of(shot, fusion)}});
    if (!fusion.frames_helped && job_.length > 1)
      record_.note(fmt::format("the other frames added nothing to {}", path.string()));
    if (report_ == nullptr) return;
    report_->section(0)(fusion_section(item_.batch().private_folders().removed_from(face),
                                       {shot.scene->image, shot.area, fusion.image, too_small}));
  }

  const FusionJob& job_;
  bool single_;
  Batch::Item& item_;
  Record& record_;
  ReportFile* report_;
  Fuser fuser_;
  Json provenance_;
  std::optional<HeldShot> held_;
  int fused_ = 0;
};

}  // namespace

void fuse_clip(const FusionJob& job, const Workers& workers, const Listener& listener) {
  check_min_score(job.min_score);
  check_scale(job.scale);
  const fs::path& output = job.files.output;
  require(output != "-" && !has_video_name(output),
          "fuse writes pictures: give a folder or a picture's name to -o");
  const bool single = output_is_file(job.files, JobShape::Reads::one_clip);
  require(!single || job.boxes.size() <= 1, "{} is one picture, but there are several boxes",
          output.string());
  const Batch batch(job.files,
                    {.command = "fuse",
                     .reads = JobShape::Reads::one_clip,
                     .main_result = single,
                     .numbered = single ? fs::path() : output,
                     .report = job.report},
                    listener);
  require(!job.files.clip.deinterlace || batch.inputs()[0].kind == Input::Kind::clip,
          "--deinterlace is for videos, but {} is not one", job.files.inputs[0].string());

  const auto fuse_one = [&](Batch::Item& item) {
    std::optional<ReportFile> report;
    if (!job.report.empty()) report.emplace(job.report, job.files.overwrite);
    const std::string damage = FusionRun(job, single, item, report ? &*report : nullptr).run();
    if (report) {
      Json facts = json_of(item.record);
      if (!damage.empty()) facts["damage"] = damage;
      finish_fusion_report(*report, batch.private_folders().removed_from(std::move(facts)));
    }
    report_damage(damage);
  };
  batch.run(fuse_one, 1, workers, listener);
}

}  // namespace facesr
