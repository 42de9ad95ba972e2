// `varfed aggregate`.
#include "base/error.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "federate/address.hpp"
#include "output_file.hpp"
#include "study/files.hpp"
#include "study/service.hpp"

namespace varfed::native {
namespace {

class Aggregate : public Command {
 public:
  std::vector<Option> options() override {
    const auto seconds = [](std::string name, std::optional<double>& target, std::string_view help,
                            federate::Time usual) {
      return Option{.names = std::move(name),
                    .target = &target,
                    .help = text("{} (default: {})", help, usual / 1000),
                    .value_name = "SECONDS",
                    .range = {{0, 1e8}}};
    };
    const federate::Waits usual;
    return {
        {"STUDY", &study_path_, "The study file", "", true},
        {"--listen", &listen_, "Where to listen (default: from the study's address)", "HOST:PORT"},
        {"--cert", &certificate_, "The TLS certificate chain, needed off loopback", "PEM"},
        {"--cert-key", &private_key_, "The certificate's private key", "PEM"},
        {"--log", &log_path_, "The study's log (default: beside the study file)", "FILE"},
        seconds("--wait", start_, "For members yet to come, at the start and the end", usual.start),
        seconds("--wait-slow", slow_, "For a connected site to answer", usual.slow),
        seconds("--wait-lost", lost_, "For a site whose link has dropped", usual.lost)};
  }

  void run() override {
    const federate::Study study = open_study(study_path_);
    const Listening where = listening(study);
    if (log_path_.empty()) {
      log_path_ = beside(study_path_, text("-{}.vflog", privacy::to_hex(study.hash).substr(0, 8)));
    }
    refuse_to_overwrite(log_path_, {study_path_, certificate_, private_key_});
    federate::Waits waits;
    if (start_) waits.start = static_cast<federate::Time>(*start_ * 1000);
    if (slow_)
      waits.slow = std::max<federate::Time>(100, static_cast<federate::Time>(*slow_ * 1000));
    if (lost_) waits.lost = static_cast<federate::Time>(*lost_ * 1000);
    run_aggregator(study, where, log_path_, waits);
  }

 private:
  Listening listening(const federate::Study& study) const {
    if (certificate_.empty() != private_key_.empty()) {
      throw UsageError("--cert and --cert-key go together");
    }
    const federate::Address address = federate::parse_address(study.aggregator);
    Listening where{federate::is_loopback(address.host) ? address.host : "0.0.0.0", address.port,
                    address.path, certificate_, private_key_};
    if (!listen_.empty()) std::tie(where.host, where.port) = parse_listen();
    if (!address.tls && !certificate_.empty()) {
      throw UsageError("the study's address, {}, has no TLS, so --cert cannot serve it",
                       study.aggregator);
    }
    if (certificate_.empty() &&
        (!federate::is_loopback(where.host) || (address.tls && listen_.empty()))) {
      throw UsageError(
          "TLS is required: give --cert and --cert-key, or put a reverse proxy in front and "
          "--listen on loopback, such as 127.0.0.1:8470");
    }
    return where;
  }

  std::pair<std::string, uint16_t> parse_listen() const {
    const size_t colon = listen_.rfind(':');
    const int64_t port = parse_integer(listen_.substr(colon + 1)).value_or(0);
    if (colon == std::string::npos || colon == 0 || port < 1 || port > UINT16_MAX) {
      throw UsageError("--listen: {} is not of the form HOST:PORT", quote(listen_));
    }
    std::string host = listen_.substr(0, colon);
    std::erase_if(host, [](char character) { return character == '[' || character == ']'; });
    return {host, static_cast<uint16_t>(port)};
  }

  std::string study_path_;
  std::string listen_;
  std::string certificate_;
  std::string private_key_;
  std::string log_path_;
  std::optional<double> start_;
  std::optional<double> slow_;
  std::optional<double> lost_;
};

const Listed<Aggregate> listed(90, "aggregate", "Run a study's aggregator");

}  // namespace
}  // namespace varfed::native
