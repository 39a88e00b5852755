#include "commands.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "context.hpp"

namespace facesr::cli {
namespace {

/// Otherwise a result's file could be given a closed stream's number, and messages be printed into
/// it. They are opened for reading, so printing still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace

void become(const Arguments& arguments, const char* program) {
  std::vector<char*> argv;
  argv.reserve(arguments.words.size() + 1);
  for (const std::string& word : arguments.words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  ::execv(std::filesystem::read_symlink("/proc/self/exe").replace_filename(program).c_str(),
          argv.data());
}

int run(int argc, char** argv, const Parts& parts) try {
  occupy_closed_streams();
  const auto parsed = parse_arguments(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& arguments = std::get<Arguments>(parsed);
  Console console(arguments.json, arguments.quiet);
  require(!arguments.json || arguments.output != "-",
          "--json and `-o -` both need standard output");
  const std::map<std::string_view, void (*)(const Context&)> commands{
      {"upscale", upscale}, {"detect", detect}, {"fuse", fuse},   {"degrade", degrade},
      {"align", align},     {"eval", eval},     {"score", score}, {"train", train},
      {"info", info},       {"serve", serve}};
  commands.at(arguments.command)(
      {arguments, console, Workers(arguments.threads, console.progress()), parts});
  return console.finish();
} catch (const std::exception& error) {
  Console(false, false).error(describe(error));
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr && ours->code() == ErrorCode::invalid_argument ? 2 : 1;
}

}  // namespace facesr::cli
