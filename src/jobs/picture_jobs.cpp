#include "jobs/picture_jobs.hpp"

#include "base/fail.hpp"
#include "base/files.hpp"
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

void write_crops(Batch::Item& item, const std::vector<Image>& crops, const fs::path& folder,
                 double zoom) {
  for (int i = 0; i < std::ssize(crops); ++i) {
    const fs::path path = item.numbered(folder, i);
    if (item.needs_writing(path)) item.write(crops[i], zoom, path);
    item.record["faces"][i]["output"] = path.string();
  }
}

}  // namespace

void upscale_files(const UpscaleJob& job, const Engine& engine, const Workers& workers,
                   const Listener& listener) {
  require(!job.aligned || job.boxes.empty(),
          "an aligned picture is one face, so it takes no boxes");
  const int scale = engine.options().scale;
  const bool reported = !job.report.empty();
  const bool full = job.full_records || reported;
  const Request request{.aligned = job.aligned,
                        .boxes = job.boxes,
                        .picture = job.faces.empty() || !job.files.output.empty(),
                        .crops = !job.faces.empty() || reported,
                        .list_faces = full};
  InputRules rules{.videos = true};
  if (!job.faces.empty()) rules.outputs.push_back(job.faces);
  const Batch batch(job.files, fmt::format("_{}x", scale), rules);
  if (reported) batch.check_writable(job.report);
  const Json provenance = provenance_of(engine, request);
  std::vector<Json> records;
  std::vector<std::string> sections(reported ? batch.inputs().size() : 0);

  const auto upscale_one = [&](Batch::Item& item) {
    if (full) item.record.update(provenance);
    if (item.input().video) return upscale_clip(item, job, engine, provenance);
    const Size size = item.picture().size();
    if (request.picture) {
      check_enlargeable(size, item.picture().bytes_per_pixel(), scale);
      check_fits(size * scale, batch.format());
    }
    item.stamp(provenance);
    const fs::path output = request.picture ? item.output() : fs::path();
    const bool wanted = request.picture && item.needs_writing(output);
    item.record["status"] = "skipped";  // Until something is written.
    if (wanted || request.crops) {
      const Image image = item.picture().decode();
      const Result result = engine.run(image, request, item.workers);
      item.record["faces"] = json_of(result.faces);
      if (!request.picture && result.faces.empty()) item.record["status"] = "ok";
      if (!job.faces.empty()) write_crops(item, result.crops, job.faces, scale);
      if (wanted) item.write(result.image, scale, output);
      if (reported && item.index < kReportedPictures)
        sections[item.index] = picture_section(item.index, image, result, engine);
    }
    if (request.picture) item.record["output"] = output.string();
    if (request.picture && full && output != "-")
      item.record["output_sha256"] = sha256_of_file(output);
  };
  std::map<std::string, Json> by_input;
  batch.run(upscale_one, request.picture ? 1 + scale * scale : 2, workers, [&](const Json& record) {
    if (reported) by_input[record["input"]] = record;
    listener(record);
  });

  if (!reported) return;
  for (const Input& input : batch.inputs()) records.push_back(by_input[input.path.string()]);
  write_file(job.report, upscale_report(provenance, records, sections), job.files.overwrite);
}

void detect_in_files(const FileOptions& files, const Workers& workers, const Listener& listener) {
  const auto detect_one = [](Batch::Item& item) {
    item.record["detector"] = detector_name();
    if (item.input().video) return list_tracks(item);
    item.record["faces"] = json_of(find_faces(item.picture().decode(), item.workers));
  };
  Batch(files, std::nullopt, {.videos = true}).run(detect_one, 2, workers, listener);
}

std::uint64_t seed_for(const fs::path& path, std::uint64_t seed) {
  return seed ^ std::stoull(sha256(path.stem().string()).substr(0, 16), nullptr, 16);
}

void degrade_files(const DegradeJob& job, const Workers& workers, const Listener& listener) {
  check_scale(job.scale);
  typical_degradation(job.degradation);
  const Batch batch(job.files, "_" + job.degradation);
  const auto degrade_one = [&](Batch::Item& item) {
    const std::uint64_t seed = seed_for(item.input().path, job.seed);
    item.stamp({version(), job.degradation, job.scale, seed});
    item.record.update({{"output", item.output().string()}, {"status", "skipped"}});
    if (item.needs_writing(item.output())) {
      item.write(degrade(item.picture().decode(), job.degradation, job.scale, seed),
                 1.0 / job.scale, item.output());
    }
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
    item.stamp({version(), detector_name(), frame.width, frame.height});
    const Image image = item.picture().decode();
    std::vector<Image> crops;
    for (const Face& face : find_faces(image, item.workers, FaceSizes::large)) {
      const Rect area = intersect(enclose(expand(face.box, 3)), whole(image.size()));
      const Landmarks points = landmarks_of(relative_to(area, face));
      const Similarity to_frame = Similarity::fit(points, standard_landmarks(frame), 3);
      if (turn_of(points) > kFrontalTurn || to_frame.zoom() > 1) continue;
      crops.push_back(
          to_image(map_planes(read_colour(image.view().crop(area)),
                              [&](const Plane& plane) { return warp(plane, to_frame, frame); }),
                   image.depth()));
      item.record["faces"].push_back(json_of(face));
    }
    if (crops.empty())
      item.record["notes"].push_back("it has no frontal face large enough to fill the frame");
    item.record["status"] = "skipped";
    write_crops(item, crops, files.output, 0);
  };
  Batch(files, "").run(align_one, 2, workers, listener);
}

}  // namespace facesr
