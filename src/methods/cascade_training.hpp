#pragma once

#include "methods/cascade_stage.hpp"
#include "methods/method.hpp"

namespace facesr::cascade {

void train_stages(const Training& training);

/// Reads what `train_stages` stored for one stage.
Stage load_stage(const ModelFile& model, const Settings& settings, int index);

/// The name of one of a stage's arrays in the model file.
std::string array_name(int stage, std::string_view array);

}  // namespace facesr::cascade
