#include "server/file_job.hpp"

#include "server/refusal.hpp"

namespace facesr::server {

FileJob::FileJob(Storage& storage, std::shared_ptr<const Upload> upload, Order order, Json request)
    : Job(std::move(upload), std::move(order), std::move(request)), storage_(storage) {}

void FileJob::work(const Workers& workers) {
  using enum Order::Command;
  const Saving& how = order().saving;
  const auto shelf = std::make_shared<Shelf>(storage_);
  const std::string name = order().result_name(upload(), how);
  const std::filesystem::path path = shelf->path() / ("result" + name.substr(name.rfind('.')));
  FileOptions files = upload().file_options(order().command == detect ? "" : path);
  files.clip = order().clip;
  files.keep_metadata = how.keep_metadata;
  Record record = record_of([&](const Listener& listener) {
    switch (order().command) {
      case upscale:
        return upscale_files(order().upscale_job(files), workers, listener);
      case detect:
        return detect_in_files(files, order().method.min_score, workers, listener);
      case fuse:
        return fuse_clip(order().fusion_job(files), workers, listener);
    }
  });

  if (record.status == Record::Status::failed) {
    // A damaged clip gives what it could, with an error that says so.
    if (record.output.empty() && !record.details.contains("frames"))
      fail(ErrorCode::bad_picture, "{}", record.error);
    record.note(record.error);
  }
  shelf->reserve_contents();
  for (std::string& note : record.notes)
    note = upload().in_own_name(with_name_for(path, name, note));
  for (Json& face : record.faces) face.erase("output");
  Json fields{{"faces", record.faces}, {"notes", record.notes}};
  for (const char* key : {"frames", "detail"}) {
    if (record.details.contains(key)) fields[key] = record.details[key];
  }
  if (order().command != detect) file_ = {shelf, path, name, command_line(how), record.notes};
  publish(fields);
}

SavedFile FileJob::save(const Saving& how, const Workers& /*workers*/) {
  check_done();
  if (!file_) refuse(Status::not_found, "detect makes no file");
  require(!how.face, "only an enlarged picture has faces to save");
  return *file_;
}

}  // namespace facesr::server
