#pragma once

#include "jobs/picture_jobs.hpp"

/// What `upscale` and `detect` do with a video.
namespace facesr {

void upscale_clip(Batch::Item& item, const UpscaleJob& job, const Engine& engine,
                  const Json& provenance);
void list_tracks(Batch::Item& item, float min_score);

/// Boxes in the source's pixels, measured from the corner of the crop. Throws if one lies outside.
std::vector<Box> boxes_in_crop(std::vector<Box> boxes, const std::optional<Rect>& crop);

/// Throws if a clip was damaged, after what could be done with it has been.
void report_damage(const std::string& damage);

}  // namespace facesr
