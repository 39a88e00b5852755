#include "server/job.hpp"

#include "server/refusal.hpp"

namespace facesr::server {
namespace {

constexpr std::array<std::string_view, 5> kStates{"queued", "running", "done", "failed",
                                                  "cancelled"};
/// Often enough for a smooth progress bar.
constexpr std::chrono::milliseconds kProgressInterval{150};

}  // namespace

Job::Job(std::shared_ptr<const Upload> upload, Order order, Json request)
    : upload_(std::move(upload)),
      order_(std::move(order)),
      fields_{{"request", std::move(request)},
              {"command", order_.command_line(*upload_, order_.saving)}} {}

void Job::announce() {
  ++revision_;
  announced_ = std::chrono::steady_clock::now();
  changed_.notify_all();
}

void Job::run(const Workers& workers) {
  const auto move_on = [&](State from, State to, const Json& fields) {
    const std::lock_guard lock(mutex_);
    if (state_ != from) return false;
    state_ = to;
    fields_.update(fields);
    announce();
    return true;
  };
  if (!move_on(State::queued, State::running, Json::object())) return;
  try {
    work(workers.reporting_to(std::bind_front(&Job::hear, this)));
    move_on(State::running, State::done, {{"fraction", 1}});
    tidy_up();
  } catch (const std::exception& error) {
    // If only the tidying failed, the result is still there.
    move_on(State::running, State::failed,
            {{"error", upload_->in_own_name(facesr::describe(error))}});
  }
}

bool Job::hear(std::string_view stage, double fraction) {
  const std::lock_guard lock(mutex_);
  fields_["stage"] = stage;
  fields_["fraction"] = rounded(fraction, 3);
  if (std::chrono::steady_clock::now() - announced_ > kProgressInterval) announce();
  return state_ == State::running;
}

void Job::publish(const Json& fields) {
  const std::lock_guard lock(mutex_);
  fields_.update(fields);
  announce();
}

void Job::cancel() {
  const std::lock_guard lock(mutex_);
  state_ = State::cancelled;
  announce();
}

bool Job::has_ended() const {
  const std::lock_guard lock(mutex_);
  return state_ > State::running;
}

bool Job::is_done() const {
  const std::lock_guard lock(mutex_);
  return state_ == State::done;
}

void Job::check_done() const {
  const std::lock_guard lock(mutex_);
  if (state_ == State::failed)
    refuse(Status::not_ready, "the job failed: {}", fields_["error"].get<std::string>());
  if (state_ != State::done)
    refuse(Status::not_ready, "the job is {}", kStates[static_cast<int>(state_)]);
}

void Job::wait(std::chrono::duration<double> longest, std::optional<int> revision) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest,
                    [&] { return state_ > State::running || (revision && revision_ > *revision); });
}

Json Job::describe() const {
  const std::lock_guard lock(mutex_);
  Json json{{"state", kStates[static_cast<int>(state_)]}, {"revision", revision_}};
  json.update(fields_);
  return json;
}

std::string Job::command_line(const Saving& /*how*/) const {
  return order_.command_line(*upload_, order_.saving);
}

Preview Job::view(const Viewport& /*viewport*/) const {
  refuse(Status::not_found, "only an enlarged picture has pixels to look at");
}

Preview Job::view_face(int /*face*/, int longest_side) const {
  return Job::view({std::nullopt, longest_side});
}

Record Job::record_of(const std::function<void(const Listener&)>& job) {
  Record record;
  job([&](const Record& heard) { record = heard; });
  return record;
}

}  // namespace facesr::server
