#include "study/attend.hpp"

#include <utility>

#include "base/format.hpp"
#include "console.hpp"
#include "study/connection.hpp"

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

}  // namespace

void attend(federate::StudySite& site, const federate::Study& study, size_t planned_sums,
            SiteStore& store, const std::string& authorities) {
  Commentary commentary(study, planned_sums);
  commentary.tell(site.status().message);
  const auto keep = [&](const federate::SiteStep& step) {
    if (!step.store.empty()) store.store(step.store);
  };
  const auto report = [&](std::string_view cause) {
    const federate::SiteStatus& status = site.status();
    commentary.follow(status);
    if (status.phase != federate::SitePhase::connecting) return;
    commentary.tell(cause.empty() ? status.message : text("{} ({})", status.message, cause));
  };
  run_site(site, study.aggregator, authorities, {keep, report});
}

}  // namespace varfed::native
