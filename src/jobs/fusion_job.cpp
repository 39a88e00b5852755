#include "jobs/fusion_job.hpp"

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"
#include "facesr/facesr.hpp"
#include "io/picture_writer.hpp"
#include "jobs/shots.hpp"
#include "report/fusion_report.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// Stills carry no times, and tracking needs some.
constexpr double kStillsPerSecond = 25;

class Stills final : public Clip {
 public:
  explicit Stills(const std::vector<Input>& inputs) : inputs_(inputs) {}

  std::optional<Frame> next() override {
    if (next_ == inputs_.size()) return std::nullopt;
    const fs::path& path = inputs_[next_].path;
    Image image = naming(path.string(), [&] { return read_picture(path); });
    if (next_ == 0) size_ = image.size();
    if (image.size() != size_) {
      fail(ErrorCode::bad_picture, "{} is {}x{}, but the first still is {}x{}", path.string(),
           image.width(), image.height(), size_.width, size_.height);
    }
    const int number = static_cast<int>(next_++);
    return Frame{std::move(image), number / kStillsPerSecond, number};
  }

  double fraction_read() const override {
    return static_cast<double>(next_) / static_cast<double>(inputs_.size());
  }

 private:
  const std::vector<Input>& inputs_;
  std::size_t next_ = 0;
  Size size_;
};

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

class FusionRun {
 public:
  FusionRun(const FusionJob& job, const Workers& workers)
      : record{{"input", job.files.inputs[0].string()},
               {"output", nullptr},
               {"status", "skipped"},
               {"faces", Json::array()}},
        job_(job),
        workers_(workers),
        input_(job.files.inputs[0]),
        single_(format_of_name(job.files.output) != nullptr && !fs::is_directory(job.files.output)),
        folder_(single_ ? fs::absolute(job.files.output).parent_path() : job.files.output),
        batch_(job.files, std::nullopt,
               {.outputs = {folder_}, .videos = !fs::is_directory(input_)}),
        fuser_({job.prior, workers.threads()}) {
    require(!single_ || job.boxes.size() <= 1, "{} is one picture, but there are several boxes",
            job.files.output.string());
    if (!job.report.empty()) batch_.check_writable(job.report);
    if (!job.files.format.empty()) format_named(job.files.format);
  }

  Json record;

  void run() {
    const bool video = batch_.inputs()[0].video;
    const std::unique_ptr<Clip> clip = video ? batch_.video().open(input_, job_.files.clip)
                                             : std::make_unique<Stills>(batch_.inputs());
    describe_job();
    if (!video)
      metadata_ = naming(batch_.inputs()[0].path.string(),
                         [&] { return PictureReader(batch_.inputs()[0].path).metadata(); });
    if (clip->pixel_aspect() != 1) {
      add_notes(record,
                {fmt::format("its pixels are {:.3f} times as wide as high, and so are the results'",
                             clip->pixel_aspect())});
    }

    // One named picture is written only once it is known that there is exactly one face.
    std::optional<Shot> only;
    const auto take = [&](Shot shot) {
      if (!single_) return fuse(shot);
      if (only)
        fail(ErrorCode::bad_picture,
             "it shows several faces; give a folder to -o, or pick one with --frame and --box");
      only = std::move(shot);
    };
    if (job_.frame || !job_.boxes.empty()) {
      shots_at_frame(*clip, job_.frame.value_or(0), job_.boxes, job_.length, workers_, take);
    } else {
      shots_of_tracks(*clip, job_.length, workers_, take);
    }
    if (single_ && !only)
      fail(ErrorCode::bad_picture, "no face was found; point to one with --frame and --box");
    if (only) fuse(*only);
    if (record["faces"].empty()) record["status"] = "ok";
    if (!job_.report.empty())
      write_file(job_.report, fusion_report(record, sections_), job_.files.overwrite);
    report_damage(clip->damage());
  }

 private:
  void describe_job() {
    std::string hashes;
    for (const Input& input : batch_.inputs()) hashes += sha256_of_file(input.path);
    const auto& prior = fuser_.prior();
    record.update(
        {{"version", version()},
         {"options", {{"prior", job_.prior}, {"length", job_.length}}},
         {"detail",
          job_.prior ? "the recorded frames, joined with detail learned from other people's faces"
                     : "the recorded frames alone, with no learned detail"},
         {"detector", detector_name()},
         {"model_sha256", prior ? Json(sha256(prior->engine().main().model()->bytes())) : Json()},
         {"input_sha256", batch_.inputs().size() == 1 ? hashes : sha256(hashes)}});
    recipe_ = to_line({record["version"], record["options"], record["model_sha256"],
                       record["input_sha256"], job_.files.keep_metadata});
  }

  fs::path path_for(int number) const {
    if (single_) return job_.files.output;

    const std::string_view extension =
        format_named(job_.files.format.empty() ? "png" : job_.files.format).extensions[0];
    return folder_ / fmt::format("{}_{:02}{}", own_name(input_).stem().string(), number, extension);
  }

  void fuse(const Shot& shot) {
    const fs::path path = path_for(static_cast<int>(record["faces"].size()));
    Json& face = record["faces"].emplace_back(shot.face);
    const Shot::Take& reference = shot.takes[shot.reference];
    const Rect& area = shot.area;
    face.update({{"frame", reference.frame}, {"area", {area.x, area.y, area.width, area.height}}});
    if (job_.boxes.empty() && std::max(area.width, area.height) > FusionRequest::kLargestSide) {
      face["status"] = to_string(FaceStatus::too_large);
      return add_notes(record, {"a face is too large to gain from fusion, and was left out"});
    }

    std::vector<ImageView> frames;
    for (const Shot::Take& take : shot.takes) frames.push_back(take.image);
    const Rect within = relative_to(reference.crop, area);
    const Fusion fusion = fuser_(frames, {shot.reference, within});
    const std::string stamp = sha256(recipe_ + to_line(face));
    if (batch_.needs_writing(path, stamp)) {
      const Metadata metadata =
          metadata_for_result(metadata_, stamp, Fusion::kScale, job_.files.keep_metadata);
      add_notes(record, write_picture(fusion.image, metadata, *format_of_name(path), path,
                                      job_.files.overwrite, workers_));
      record["status"] = "ok";
    }
    face.update({{"status", fusion.frames_helped ? "fused" : "single-frame"},
                 {"output", path.string()},
                 {"output_sha256", sha256_of_file(path)},
                 {"blur", rounded(fusion.blur, 2)},
                 {"noise", rounded(fusion.noise, 2)},
                 {"fused_frames", frames_of(shot, fusion)}});
    record["output"] = job_.files.output.string();
    if (!fusion.frames_helped)
      add_notes(record, {fmt::format("the other frames added nothing to {}", path.string())});
    if (!job_.report.empty())
      sections_ += fusion_section(face, reference.image.view().crop(within), fusion.image);
  }

  const FusionJob& job_;
  const Workers& workers_;
  fs::path input_;
  bool single_;
  fs::path folder_;
  Batch batch_;
  Fuser fuser_;
  Metadata metadata_;
  std::string recipe_;
  std::string sections_;
};

}  // namespace

void fuse_clip(const FusionJob& job, const Workers& workers, const Listener& listener) {
  require(job.files.output != "-" && !has_video_name(job.files.output),
          "fuse writes pictures: give a folder or a picture's name to -o");
  FusionRun run(job, workers);
  try {
    run.run();
  } catch (const Error& error) {
    run.record.update({{"status", "failed"}, {"error", error.what()}});
  }
  listener(run.record);
}

}  // namespace facesr
