#include "server/desk.hpp"

#include "server/file_job.hpp"
#include "server/picture_job.hpp"
#include "server/refusal.hpp"

namespace facesr::server {
namespace {

template <class Entry>
Entry entry_in(const std::map<int, Entry>& entries, int id, std::string_view kind) {
  const auto found = entries.find(id);
  if (found == entries.end()) refuse(Status::not_found, "there is no {} {}", kind, id);
  return found->second;
}

template <class Entry>
Json list_of(const std::map<int, Entry>& entries) {
  Json list = Json::array();
  for (const auto& [id, entry] : entries) list.push_back(numbered(id, entry->describe()));
  return list;
}

}  // namespace

Json numbered(int id, const Json& description) {
  Json json{{"id", id}};
  json.update(description);
  return json;
}

Desk::Desk(Storage& storage, int threads, const VideoSupport* video)
    : storage_(storage),
      video_(video),
      workers_(Workers::for_turns(threads).reporting_to(
          [this](std::string_view, double) { return !closed_; })),
      // It takes the browser longer than this to open the page.
      quick_(workers_, std::bind_front(&Studio::prepare, &studio_)),
      tracking_(workers_),
      transcoding_(workers_) {}

Json Desk::describe() const {
  Json json = json_of_build(workers_.threads());
  json["video"] = video_ != nullptr;
  json["limits"] = {{"bytes", storage_.limit()},
                    {"files", kMostFiles},
                    {"jobs", kMostJobs},
                    {"waiting_jobs", Lane::kMostWaiting}};
  const std::lock_guard lock(mutex_);
  json["used"] = {{"bytes", storage_.used()}, {"files", files_.size()}, {"jobs", jobs_.size()}};
  return json;
}

bool Desk::is_busy() const {
  return quick_.is_busy() || tracking_.is_busy() || transcoding_.is_busy();
}

void Desk::close() {
  closed_ = true;
  drop_jobs([](int, const Job&) { return true; });
}

void Desk::check_open() const {
  if (closed_) refuse(Status::closing, "the server is stopping");
}

void Desk::check_room_for_file() const {
  if (std::ssize(files_) >= kMostFiles) {
    refuse(Status::too_many, "the server holds {} files; remove some, or use the command line",
           kMostFiles);
  }
}

Json Desk::add_file(std::string_view name, std::optional<int> page, const Upload::Source& source) {
  {
    const std::lock_guard lock(mutex_);
    check_room_for_file();
  }
  const auto upload = std::make_shared<Upload>(storage_, name, page, [&](const auto& take) {
    source([&](std::string_view bytes) {
      check_open();
      take(bytes);
    });
  });
  {
    const Workers::Turn turn(workers_);
    upload->open(video_);
  }
  const std::lock_guard lock(mutex_);
  check_room_for_file();
  files_.emplace(++last_id_, upload);
  return numbered(last_id_, upload->describe());
}

Lane& Desk::lane_for(const Job& job) {
  const Order::Command command = job.order().command;
  if (!job.upload().is_clip() || command == Order::Command::fuse) return quick_;
  return command == Order::Command::detect ? tracking_ : transcoding_;
}

Json Desk::add_job(const Json& request) {
  require(request.is_object() && request.contains("file") && request["file"].is_number_unsigned() &&
              request["file"] <= std::numeric_limits<int>::max(),
          "a job is a JSON object whose \"file\" is the id of an upload");
  const int file_id = request["file"];
  const std::shared_ptr<const Upload> upload = file(file_id);
  Order order = Order::parse(request, *upload);
  std::shared_ptr<Job> job;
  if (order.command == Order::Command::upscale && !upload->is_clip()) {
    job = std::make_shared<PictureJob>(storage_, studio_, upload, std::move(order), request);
  } else {
    job = std::make_shared<FileJob>(storage_, upload, std::move(order), request);
  }

  const std::lock_guard lock(mutex_);
  check_open();
  entry_in(files_, file_id, "file");  // It may have been removed meanwhile.
  if (std::ssize(jobs_) >= kMostJobs)
    refuse(Status::too_many, "the server keeps {} jobs and their results; remove some", kMostJobs);
  lane_for(*job).add(job);
  jobs_.emplace(++last_id_, job);
  return numbered(last_id_, job->describe());
}

std::shared_ptr<const Upload> Desk::file(int id) const {
  const std::lock_guard lock(mutex_);
  return entry_in(files_, id, "file");
}

std::shared_ptr<Job> Desk::job(int id) const {
  const std::lock_guard lock(mutex_);
  return entry_in(jobs_, id, "job");
}

void Desk::drop_jobs(const std::function<bool(int id, const Job& job)>& chosen) {
  // Their files are removed after the lock is let go.
  std::vector<std::shared_ptr<Job>> dropped;
  const std::lock_guard lock(mutex_);
  std::erase_if(jobs_, [&](const auto& entry) {
    if (!chosen(entry.first, *entry.second)) return false;
    dropped.emplace_back(entry.second)->cancel();
    return true;
  });
  for (Lane* lane : {&quick_, &tracking_, &transcoding_}) lane->sweep();
}

void Desk::remove_file(int id) {
  const std::shared_ptr<const Upload> upload = file(id);
  {
    const std::lock_guard lock(mutex_);
    files_.erase(id);
  }
  drop_jobs([&](int, const Job& job) { return &job.upload() == upload.get(); });
  frames_.forget(*upload);
}

void Desk::remove_job(int id) {
  job(id);
  drop_jobs([id](int other, const Job&) { return other == id; });
}

Json Desk::describe_files() const {
  const std::lock_guard lock(mutex_);
  return list_of(files_);
}

Json Desk::describe_jobs() const {
  const std::lock_guard lock(mutex_);
  return list_of(jobs_);
}

Frame Desk::frame(int file, int number, bool deinterlace) {
  const std::shared_ptr<const Upload> upload = this->file(file);
  try {
    return frames_.read(upload, number, deinterlace);
  } catch (const Error& error) {
    throw Error(error.code(), upload->in_own_name(error.what()));
  }
}

}  // namespace facesr::server
