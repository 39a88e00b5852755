#include "server/serve.hpp"

#include <glib.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "server/api.hpp"

namespace facesr::server {
namespace {

using namespace std::chrono_literals;

/// Most of them only wait: for a job, for a turn to work, or on a browser's spare connection.
constexpr std::size_t kConnections = 48;

sigset_t stopping_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&signals, number);
  // Under nohup, a hang-up is ignored.
  struct sigaction hang_up{};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  return signals;
}

/// Returns the port.
int listen_on_loopback(httplib::Server& http, int port) {
  http.new_task_queue = [] { return new httplib::ThreadPool(kConnections); };
  // One request to a connection: the unread body of a refused one must not pass for the next.
  http.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_tcp_nodelay(true);
  // A browser stops reading a download while it asks where to save it.
  http.set_read_timeout(10s).set_write_timeout(60s);
  socket_t listening = INVALID_SOCKET;
  // The library's own choice, SO_REUSEPORT, would let two servers share a port unawares.
  http.set_socket_options([&listening](socket_t socket) {
    const int yes = 1;
    ::setsockopt(listening = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const int bound = port == 0                            ? http.bind_to_any_port(kLoopback)
                    : http.bind_to_port(kLoopback, port) ? port
                                                         : -1;
  if (bound < 0) {
    fail(ErrorCode::file, "cannot listen on port {}: {}; choose another with --port", port,
         std::generic_category().message(errno));
  }
  // The library's backlog of 5 would make the sixth of a page's requests wait for a second.
  ::listen(listening, SOMAXCONN);
  return bound;
}

void open_in_browser(std::string address, const ServeEvents& events) {
  std::string program = "xdg-open";
  std::array<char*, 3> words{program.data(), address.data(), nullptr};
  // The browser must outlive a Ctrl-C here, and hear its own signals.
  const auto detach = [](gpointer) {
    ::setsid();
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
  };
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                                              G_SPAWN_STDERR_TO_DEV_NULL);
  if (g_spawn_async(nullptr, words.data(), nullptr, flags, detach, nullptr, nullptr, nullptr) == 0)
    events.note("xdg-open is not installed, so open the address in a browser yourself");
}

void wait_for_the_end(const sigset_t& signals, const ServeOptions& options, const Guard& guard,
                      const Desk& desk) {
  using Minutes = std::chrono::duration<double, std::ratio<60>>;
  constexpr timespec kSecond{1, 0};
  auto last_work = std::chrono::steady_clock::now();
  while (::sigtimedwait(&signals, nullptr, options.idle_minutes ? &kSecond : nullptr) < 0) {
    const auto now = std::chrono::steady_clock::now();
    last_work = desk.is_busy() ? now : std::max(last_work, guard.last_admitted());
    if (options.idle_minutes && now - last_work > Minutes(*options.idle_minutes)) return;
  }
}

void serve(const ServeOptions& options, int threads, const VideoSupport* video,
           const ServeEvents& events) {
  // Otherwise each of the many threads would hold on to memory of its own.
  mallopt(M_ARENA_MAX, 2);
  const sigset_t signals = stopping_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  Storage storage(static_cast<std::int64_t>(options.gigabytes * 1e9));
  Desk desk(storage, threads, video);
  httplib::Server http;
  Guard guard(listen_on_loopback(http, options.port));
  add_routes(http, guard, desk, [] { ::kill(::getpid(), SIGTERM); });
  const std::jthread listener([&] { http.listen_after_bind(); });
  while (!http.is_running()) std::this_thread::yield();
  events.ready(guard.address());
  if (!options.no_open) open_in_browser(guard.launch_address(), events);

  wait_for_the_end(signals, options, guard, desk);
  // A second Ctrl-C need not wait for slow clients.
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  desk.close();
  http.stop();
}

}  // namespace
}  // namespace facesr::server

void facesr::facesr_serve(const ServeOptions& options, int threads, const VideoSupport* video,
                          const ServeEvents& events) {
  server::serve(options, threads, video, events);
}
