// Trains the bundled detector, for rebuild.sh. Users cannot load another, so it is not installed.

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "face/boxes.hpp"
#include "io/picture_reader.hpp"
#include "methods/method.hpp"
#include "trainer/detection_task.hpp"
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
    for (int column = 5; Point & point : face.landmarks.emplace()) {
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

int train_detector(int argc, char** argv) {
  CLI::App app("Trains the face detector");
  fs::path photos, portraits, output, from;
  ModelInfo info{.method = "detector", .min_face = 8, .max_face = 26, .degradation = "wild"};
  Settings::Values options;
  std::uint64_t seed = 0;
  bool resume = false;
  app.add_option("photos", photos, "The table that label.py writes")->required();
  app.add_option("portraits", portraits, "A table of the same form")->required();
  app.add_option("-o", output, "The model file")->required();
  for (const char* name : {"steps", "rate"})
    app.add_option(fmt::format("--{}", name), options[name])->required();
  app.add_option("--from", from, "A model to start from");
  app.add_flag("--resume", resume, "Go on from the output's checkpoint");
  app.add_option("--seed", seed);
  app.add_option("--data", info.data, "Credit for the photos");
  app.add_option("--licence", info.licence);
  CLI11_PARSE(app, argc, argv);

  const Workers workers(0);
  std::vector<LabelledPicture> pictures;
  read_pictures(photos, true, workers, pictures);
  read_pictures(portraits, false, workers, pictures);
  const fs::path checkpoint = fs::path(output) += ".checkpoint";
  std::optional<Model> start;
  if (resume || !from.empty()) start = Model::load(resume ? checkpoint : from);
  info.options = options;
  info.command = "models/rebuild.sh detector";
  const auto keep = [&](ModelFile& file, const NetTrainingStatus& status) {
    write_file(checkpoint, file.serialize(), true);
    fmt::print(stderr, "step {}, {:.1f} core-minutes: {}\n", status.steps, status.core_minutes,
               status.validation);
  };
  const NetTraining training{.info = info,
                             .settings = Settings(find_method("net").options, options),
                             .seed = seed,
                             .start = start ? &start->file() : nullptr,
                             .resume = resume,
                             .on_checkpoint = keep};
  write_file(
      output,
      train_network(DetectionTask(pictures, training.settings), training, workers).serialize(),
      true);
  fs::remove(checkpoint);
  return 0;
}

}  // namespace
}  // namespace facesr

int main(int argc, char** argv) try {
  return facesr::train_detector(argc, argv);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", facesr::describe(error));
  return 1;
}
