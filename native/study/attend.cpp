#include "study/attend.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/format.hpp"
#include "console.hpp"
#include "study/files.hpp"
#include "study/sockets.hpp"

namespace varfed::native {
namespace {

/// Says each change once, and keeps a line of progress.
class Commentary {
 public:
  Commentary(const federate::Study& study, size_t planned_sums)
      : study_(study), planned_(planned_sums) {}

  void tell(const std::string& message) {
    if (std::exchange(message_, message) != message) say(message);
  }

  void follow(const federate::SiteStatus& status) {
    if (std::exchange(notice_, status.notice) != status.notice) say(status.notice);
    if (status.phase == federate::SitePhase::connecting ||
        status.phase >= federate::SitePhase::finished)
      return;
    tell(status.message);
    show_progress(text("Round {} of at most {}; {} of {} members online{}", status.round, planned_,
                       status.online.size(), study_.members.size(),
                       study_.budget ? text("; ε spent {:.2f}", status.epsilon_spent) : ""));
  }

 private:
  const federate::Study& study_;
  size_t planned_;
  std::string message_;
  std::string notice_;
};

/// Runs one connection to its end.
void converse(federate::StudySite& site, SocketClient& socket, SiteStore& store,
              Commentary& commentary) {
  // This thread lets go of the socket only while the site computes, which is when silence is ours.
  std::mutex socket_mutex;
  const std::jthread heart([&](const std::stop_token& stop) {
    std::mutex idle_mutex;
    std::unique_lock idle(idle_mutex);
    std::condition_variable_any never;
    const auto stopping = [&stop] { return stop.stop_requested(); };
    while (!never.wait_for(idle, stop, std::chrono::milliseconds(federate::heartbeat_interval),
                           stopping)) {
      const std::unique_lock lock(socket_mutex, std::try_to_lock);
      if (lock) socket.send({});
    }
  });
  std::unique_lock lock(socket_mutex);
  while (const std::optional<std::string> message = socket.read()) {
    if (message->empty()) continue;
    lock.unlock();
    const federate::SiteStep step = site.receive(as_bytes(*message), time_now());
    if (!step.store.empty()) store.store(step.store);
    lock.lock();
    for (const Bytes& bytes : step.send) {
      if (!socket.send(bytes)) return;
    }
    commentary.follow(site.status());
    if (step.hang_up || site.over()) return;
  }
}

}  // namespace

void attend(federate::StudySite& site, const federate::Study& study, size_t planned_sums,
            SiteStore& store, const std::string& authorities) {
  Commentary commentary(study, planned_sums);
  commentary.tell(site.status().message);
  while (!site.over()) {
    std::string cause;
    {
      SocketClient socket(federate::parse_address(study.aggregator), authorities);
      if (socket.connect()) {
        converse(site, socket, store, commentary);
      } else {
        cause = text(" ({})", socket.diagnose());
      }
    }
    const federate::Time wait = site.disconnected(time_now());
    if (!site.over()) commentary.tell(site.status().message + cause);
    std::this_thread::sleep_for(std::chrono::milliseconds(wait));
  }
}

}  // namespace varfed::native
