#include "video/tags.hpp"

#include <algorithm>

extern "C" {
#include <libavutil/timecode.h>
}

#include <fmt/format.h>

#include <array>

#include "io/location.hpp"

namespace facesr {
namespace {

using namespace std::chrono_literals;

constexpr const char* kAlwaysKept =
    "creation_time,date,artist,copyright,title,language,filename,mimetype";
/// These describe the source's own bytes, and would be wrong of the result.
constexpr const char* kNeverKept =
    "major_brand,minor_version,compatible_brands,encoder,software,vendor_id,duration,rotate,"
    "timecode,bps,number_of_frames,number_of_bytes";

template <class Visit>
void for_each_tag(const AVDictionary* tags, const Visit& visit) {
  const AVDictionaryEntry* tag = nullptr;
  while ((tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr)
    visit(tag->key, tag->value);
}

/// The container's tag, or else the first stream's that has one.
const char* find_tag(const AVFormatContext& container, const char* key) {
  const char* value = av::tag(container.metadata, key);
  for (const AVStream* stream : av::streams_of(container)) {
    if (value == nullptr) value = av::tag(stream->metadata, key);
  }
  return value;
}

}  // namespace

Tags::Tags(const VideoReader& source, AVFormatContext& result, bool keep_all)
    : source_(source), result_(result), keep_all_(keep_all) {
  copy(source.container().metadata, result.metadata);
  if (const char* comment = av::tag(result.metadata, "comment")) comment_ = comment;
  // This is the one place for a location that most containers have.
  for (const char* key : {"com.apple.quicktime.location.ISO6709", "location"}) {
    const char* location = find_tag(source.container(), key);
    if (keep_all && location != nullptr) av_dict_set(&result.metadata, "location", location, 0);
  }
  copy_chapters();
  copy_timecode();
  for_each_tag(result.metadata, [&](const char* key, const char*) { given_.insert(key); });
}

void Tags::copy(const AVStream& from, AVStream& to) { copy(from.metadata, to.metadata); }

void Tags::copy(const AVDictionary* from, AVDictionary*& to) {
  for_each_tag(from, [&](const char* key, const char* value) {
    if (av_match_name(key, kNeverKept) != 0) return;
    if (!keep_all_ && (names_location(key) || mentions_location(value))) {
      withheld_location_ = true;
    } else if (keep_all_ || av_match_name(key, kAlwaysKept) != 0) {
      av_dict_set(&to, key, value, 0);
    }
  });
}

void Tags::copy_chapters() {
  constexpr AVRational kMillisecond{1, 1000};
  const AVFormatContext& from = source_.container();
  for (const AVChapter* chapter : std::span(from.chapters, from.nb_chapters)) {
    const auto in_range = [&](std::int64_t ticks) {
      const Time time = av::time_of(ticks, chapter->time_base).value_or(0s);
      return av::ticks_of(std::clamp<Time>(time - source_.starting_clock(), 0s,
                                           source_.length().value_or(Time::max())),
                          kMillisecond);
    };
    const std::int64_t start = in_range(chapter->start);
    const std::int64_t end = in_range(chapter->end);
    if (end <= start) continue;
    auto* copied = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
    int count = static_cast<int>(result_.nb_chapters);
    av::check_write(av_dynarray_add_nofree(static_cast<void*>(&result_.chapters), &count, copied));
    result_.nb_chapters = count;
    *copied = {.id = count, .time_base = kMillisecond, .start = start, .end = end, .metadata = {}};
    copy(chapter->metadata, copied->metadata);
  }
}

void Tags::copy_timecode() {
  const char* stated = find_tag(source_.container(), "timecode");
  AVTimecode timecode;
  if (stated == nullptr ||
      av_timecode_init_from_string(&timecode, source_.decoder().demuxer().frame_rate(), stated,
                                   nullptr) < 0) {
    return;
  }
  timecode.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
  std::array<char, AV_TIMECODE_STR_SIZE> text{};
  av_dict_set(&result_.metadata, "timecode",
              av_timecode_make_string(&timecode, text.data(), source_.first_frame()), 0);
}

bool Tags::needs_key_table() const {
  return std::ranges::any_of(given_,
                             [](const std::string& key) { return key.starts_with("com."); });
}

std::vector<std::string> Tags::notes(const AVFormatContext* finished,
                                     std::string_view extension) const {
  std::vector<std::string> notes;
  if (withheld_location_)
    notes.emplace_back("the location in its tags was left out; --keep-metadata carries it over");
  std::vector<std::string> lost;
  if (result_.nb_chapters > 0 && (finished == nullptr || finished->nb_chapters == 0))
    lost.emplace_back("chapters");
  for (const std::string& key : given_) {
    if (finished == nullptr || find_tag(*finished, key.c_str()) == nullptr) lost.push_back(key);
  }
  if (!lost.empty())
    notes.push_back(fmt::format("{} has no place for its {}", extension, fmt::join(lost, ", ")));
  return notes;
}

}  // namespace facesr
