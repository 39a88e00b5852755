#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "facesr/face.hpp"
#include "facesr/quality.hpp"
#include "io/clip.hpp"
#include "server/serve.hpp"

namespace facesr::cli {

/// The command line, parsed. Each command uses the fields that it has options for.
struct Arguments {
  using Path = std::filesystem::path;

  std::string command;
  std::vector<std::string> words;

  std::vector<Path> inputs;
  Path output;
  std::string format;
  std::optional<int> page;
  bool keep_metadata = false;
  Path faces;
  Path report;

  std::vector<std::string> methods;
  std::vector<Path> models;
  std::optional<int> scale;
  float strength = 1;
  bool levels = false;
  bool aligned = false;
  bool photos = false;
  std::vector<Box> boxes;
  float min_score = kUsualMinScore;

  ClipOptions clip;
  bool lossless = false;
  std::optional<int> frame;
  int length = 15;
  bool no_prior = false;

  std::vector<std::string> degradations;
  std::optional<Size> size;
  std::uint64_t seed = 0;
  Protocol protocol;
  std::vector<std::string> results;

  std::map<std::string, std::string> method_options;
  int max_faces = 0;
  std::string start_from;
  bool resume = false;
  std::string features;
  std::string data;
  std::string licence;

  ServeOptions serve;

  bool json = false;
  bool quiet = false;
  bool overwrite = false;
  int threads = 0;
};

/// The arguments; or, once help or a usage error has been printed, the exit code.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace facesr::cli
