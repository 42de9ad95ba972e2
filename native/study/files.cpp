#include "study/files.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "console.hpp"
#include "federate/membership.hpp"
#include "io/file.hpp"
#include "pack/pack.hpp"

namespace varfed::native {

namespace fs = std::filesystem;

federate::Time time_now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

federate::Study open_study(const std::string& path) {
  return federate::read_study(as_text(io::read_file(path, federate::largest_study_file)), path);
}

std::string ask_passphrase(const std::string& key_path, bool new_one) {
  if (const char* given = std::getenv("VARFED_PASSPHRASE")) return given;
  if (isatty(STDIN_FILENO) == 0) {
    throw Error("{} needs a passphrase: run at a terminal, or set VARFED_PASSPHRASE", key_path);
  }
  const auto ask = [](const std::string& prompt) {
    const char* typed = getpass(prompt.c_str());
    return std::string(typed != nullptr ? typed : "");
  };
  std::string passphrase = ask(text("Passphrase for {}: ", key_path));
  if (new_one && ask("Again: ") != passphrase) throw Error("the two passphrases differ");
  return passphrase;
}

federate::PublicIdentity open_public_half(const std::string& key_path) {
  const Bytes file = io::read_file(key_path, federate::largest_key_file);
  return federate::summarise_key_file(as_text(file), key_path).owner;
}

federate::Identity open_key(const std::string& path) {
  Bytes file = io::read_file(path, federate::largest_key_file);
  const bool locked = federate::summarise_key_file(as_text(file), path).needs_passphrase;
  const fs::perms others = fs::perms::group_read | fs::perms::others_read;
  if (!locked && fs::is_regular_file(path) &&
      (fs::status(path).permissions() & others) != fs::perms::none) {
    throw Error("other users can read the secret key {}; run chmod 600 on it", path);
  }
  federate::Identity identity =
      federate::read_key_file(as_text(file), locked ? ask_passphrase(path, false) : "", path);
  privacy::wipe(file);
  return identity;
}

dataset::Labelled read_site_data(const federate::Study& study, DataOptions options) {
  std::optional<federate::StudyPack> held;
  if (!options.pack_path.empty()) {
    const pack::Pack pack = pack::open_pack(options.pack_path);
    held = {pack.build(), pack.reference_fingerprint()};
  }
  federate::check_pack(study, held);
  options.labelled = federate::reading_for(study, std::move(options.labelled));
  dataset::Labelled rows = options.read();
  for (const std::string& line : federate::describe_rows(study, rows).lines) say(line);
  return rows;
}

void say_findings(const federate::StudyLearning& learning) {
  const std::vector<federate::Finding> findings = learning.findings();
  federate::check_findings(findings);
  for (const auto& [sentence, level] : findings) {
    say(level == federate::Finding::Level::note ? sentence : "warning: " + sentence);
  }
}

std::string beside(const std::string& path, std::string_view ending) {
  return text("{}{}", fs::path(path).replace_extension().string(), ending);
}

void refuse_existing(const std::string& path) {
  if (fs::is_regular_file(path)) {
    throw Error("{} already exists, and could not be made again; name another file with -o", path);
  }
}

}  // namespace varfed::native
