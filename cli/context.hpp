#pragma once

#include "commands.hpp"
#include "facesr/upscaler.hpp"

namespace facesr::cli {

/// What every command works with.
struct Context {
  const Arguments& arguments;
  Console& console;
  Workers workers;
  const Parts& parts;
};

// picture_commands.cpp
void upscale(const Context& context);
void detect(const Context& context);
void fuse(const Context& context);
void degrade(const Context& context);
void align(const Context& context);

// scoring_commands.cpp
void eval(const Context& context);
void score(const Context& context);

// model_commands.cpp
void train(const Context& context);
void info(const Context& context);

// serve_command.cpp
void serve(const Context& context);

/// Replaces this program by the one of that name beside it. Returns only if there is none.
void become(const Arguments& arguments, const char* program);

inline UpscalerOptions upscaler_options(const Arguments& arguments, const std::string& method,
                                        std::optional<Model> model = std::nullopt) {
  return {.method = method,
          .model = std::move(model),
          .scale = arguments.scale.value_or(4),
          .strength = arguments.strength,
          .levels = arguments.levels,
          .min_score = arguments.min_score};
}

/// A JSON value as it is shown to a person.
inline std::string text_of(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : to_line(value));
}

}  // namespace facesr::cli
