// Trains the bundled detector and fusion network, for rebuild.sh. Users cannot load others, so it
// is not installed.

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <sstream>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "face/boxes.hpp"
#include "h264.hpp"
#include "io/picture_reader.hpp"
#include "jobs/training_job.hpp"
#include "methods/method.hpp"
#include "trainer/detection_task.hpp"
#include "trainer/fusion_task.hpp"
#include "trainer/net_training.hpp"

namespace facesr {
namespace {

namespace fs = std::filesystem;

/// The faces of each picture, from rows of: file, box, five points and perhaps a score. A picture
/// without faces has a row with its file alone.
std::map<fs::path, std::vector<Face>> read_labels(const fs::path& table) {
  std::map<fs::path, std::vector<Face>> labels;
  std::istringstream rows(naming(table.string(), [&] { return read_file(table); }));
  std::string row;
  for (std::getline(rows, row); std::getline(rows, row);) {
    const std::vector<std::string> fields = CLI::detail::split(row, ',');
    std::vector<Face>& faces = labels[table.parent_path() / fields.at(0)];
    if (fields.size() == 1) continue;
    const auto number = [&](int column) { return std::stof(fields.at(column)); };
    Face& face = faces.emplace_back(Face{{number(1), number(2), number(3), number(4)}});
    for (int column = 5; Point& point : face.landmarks.emplace()) {
      point = {number(column), number(column + 1)};
      column += 2;
    }
    if (fields.size() > 15) face.score = number(15);
  }
  return labels;
}

void read_pictures(const fs::path& table, bool are_photos, const Workers& workers,
                   std::vector<LabelledPicture>& pictures) {
  const auto labels = read_labels(table);
  const std::vector<std::pair<fs::path, std::vector<Face>>> files(labels.begin(), labels.end());
  std::vector<Image> images(files.size());
  workers.for_each(files.size(), [&](int i) {
    images[i] = naming(files[i].first.string(), [&] { return read_picture(files[i].first); });
  });
  for (std::size_t i = 0; i < files.size(); ++i)
    pictures.emplace_back(std::move(images[i]), files[i].second, are_photos);
}

int train_bundled(int argc, char** argv) {
  CLI::App app("Trains the face detector or the fusion network");
  TrainingJob job{.inputs = {}, .output = {}, .options = {.method = "net"}, .overwrite = true};
  ModelInfo info{.method = {}, .degradation = "wild"};
  app.add_option("model", info.method)->required()->check(CLI::IsMember({"detector", "fusion"}));
  app.add_option("inputs", job.inputs,
                 "Folders of pictures; or for the detector, the table that label.py writes and "
                 "one of portraits in the same form")
      ->required();
  app.add_option("-o", job.output, "The model file")->required();
  const std::vector<OptionSpec>& specs = find_method("net").options;
  for (const OptionSpec& spec : specs) {
    const std::string name(spec.name);
    app.add_option_function<std::string>(
        "--" + name, [&, name](const std::string& value) { info.options[name] = value; });
  }
  app.add_option("--from", job.start_from, "A model to start from");
  app.add_flag("--resume", job.resume, "Go on from the output's checkpoint");
  app.add_option("--max-faces", job.max_faces);
  app.add_option("--seed", job.options.seed);
  app.add_option("--data", info.data, "Credit for the photos");
  app.add_option("--licence", info.licence);
  CLI11_PARSE(app, argc, argv);

  std::optional<Model> start;
  if (job.resume || !job.start_from.empty()) {
    start = Model::load(job.resume ? checkpoint_of(job) : fs::path(job.start_from));
    for (const auto& [name, value] : start->info().options) {
      if (std::ranges::contains(Restorer::kShapeOptions, name)) info.options.emplace(name, value);
    }
  }
  const Settings settings(specs, info.options);
  info.command = "models/rebuild.sh " + info.method;
  const Workers workers(0);
  const auto train = [&](const Task& task) {
    const auto keep = [&](ModelFile& file, const NetTrainingStatus& status) {
      write_file(checkpoint_of(job), file.serialize(), true);
      fmt::print(stderr, "step {}, {:.1f} core-minutes: {}\n", status.steps, status.core_minutes,
                 status.validation);
    };
    const NetTraining training{.info = info,
                               .settings = settings,
                               .seed = job.options.seed,
                               .start = start ? &start->file() : nullptr,
                               .resume = job.resume,
                               .on_checkpoint = keep};
    write_file(job.output, train_network(task, training, workers).serialize(), true);
    fs::remove(checkpoint_of(job));
  };

  if (info.method == "detector") {
    std::vector<LabelledPicture> pictures;
    read_pictures(job.inputs.at(0), true, workers, pictures);
    read_pictures(job.inputs.at(1), false, workers, pictures);
    info.min_face = 8;
    info.max_face = 26;
    train(DetectionTask(pictures, settings));
  } else {
    job.options.options = info.options;
    const TrainingSet set = read_training_set(job, workers, [](const Record&) {});
    info.min_face = set.info().min_face;
    info.max_face = set.info().max_face;
    train(FusionTask(set.faces(), set.info(), settings, through_h264));
  }
  return 0;
}

}  // namespace
}  // namespace facesr

int main(int argc, char** argv) try {
  return facesr::train_bundled(argc, argv);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", facesr::describe(error));
  return 1;
}
