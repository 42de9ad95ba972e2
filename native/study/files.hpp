#pragma once

#include <string>

#include "data_options.hpp"
#include "federate/study.hpp"

// What the study commands share: the clock, and the files that they are given.
namespace varfed::native {

federate::Time time_now();

federate::Study open_study(const std::string& path);

/// From $VARFED_PASSPHRASE, or else typed at the terminal, twice if it is `new_one`.
std::string ask_passphrase(const std::string& key_path, bool new_one);
/// Needs no passphrase.
federate::PublicIdentity open_public_half(const std::string& key_path);
/// Asks for the passphrase if there is one. Refuses a plain key that others can read.
federate::Identity open_key(const std::string& path);

/// A site's rows, with the study's features. Checks the pack first, and says how they were read.
dataset::Labelled read_site_data(const federate::Study& study, DataOptions options);

/// Says what the site may expect, and throws if it should not take part.
void say_findings(const federate::StudyLearning& learning);

/// `path` without its extension, and then `ending`.
std::string beside(const std::string& path, std::string_view ending);
/// For files that cannot be made again.
void refuse_existing(const std::string& path);

}  // namespace varfed::native
