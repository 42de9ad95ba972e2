// `varfed key new` and `varfed key show`.
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
#include "study/files.hpp"

namespace varfed::native {
namespace {

std::string host_name() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

class KeyNew : public Command {
 public:
  std::vector<Option> options() override {
    return {
        {"--name", &name_, "Your institution, as others will see it (default: this host)", "NAME"},
        {"-o,--output", &output_, "The secret key (default: site.key)", "KEY"},
        {"--passphrase", &locked_, "Encrypt it with a passphrase, typed or in VARFED_PASSPHRASE"}};
  }

  void run() override {
    const std::string public_path = beside(output_, ".pub");
    if (output_ == "-" || output_ == public_path) {
      throw UsageError("-o names the secret key's file, such as site.key");
    }
    refuse_existing(output_);
    refuse_existing(public_path);
    const federate::Identity identity =
        federate::new_identity(trim(name_), privacy::system_entropy());
    const std::string passphrase = locked_ ? ask_passphrase(output_, true) : "";
    if (locked_) federate::check_passphrase(passphrase);
    const std::string line = federate::write_public_key(identity.public_half()) + "\n";
    write_file(output_,
               as_bytes(federate::write_key_file(identity, passphrase, privacy::system_entropy())),
               OutputFile::Care::secret);
    write_file(public_path, as_bytes(line));
    say(text(
        "Wrote the secret key of {} to {}. Keep a copy of it somewhere safe.\n"
        "Send {} to the study's creator. Its fingerprint is {}.",
        identity.name, output_, public_path, federate::fingerprint(identity.public_half().key)));
    print(line);
  }

 private:
  std::string name_ = host_name();
  std::string output_ = "site.key";
  bool locked_ = false;
};

class KeyShow : public Command {
 public:
  std::vector<Option> options() override { return {{"KEY", &path_, "A secret key", "", true}}; }

  void run() override {
    const federate::PublicIdentity owner =
        federate::summarise_key_file(as_text(io::read_file(path_, federate::largest_key_file)),
                                     path_)
            .owner;
    say(text("Fingerprint: {}", federate::fingerprint(owner.key)));
    print(federate::write_public_key(owner) + "\n");
  }

 private:
  std::string path_;
};

const Listed<KeyNew> key_new(70, "key new", "Make this institution's key for studies");
const Listed<KeyShow> key_show(71, "key show", "Print a key's public half");

}  // namespace
}  // namespace varfed::native
