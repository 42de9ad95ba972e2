#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "federate/site.hpp"
#include "study/journal_file.hpp"

namespace varfed::native {

/// The folder in which a site keeps its ledger, and its record and log of each study.
class SiteStore {
 public:
  Option folder_option();
  /// The limits, which `ledger` applies and `update_ledger` keeps.
  std::vector<Option> limit_options();
  bool sets_limits() const { return least_cohort_ || largest_epsilon_ || total_epsilon_; }
  /// Unless the option names it, the folder is beside the key file and named for the key, so that
  /// renaming the file forgets nothing.
  void open(const std::string& key_path, const federate::PublicIdentity& owner);

  federate::Ledger ledger() const;
  /// Reads, changes and stores the ledger, while any other process waits.
  federate::Ledger update_ledger(const std::function<void(federate::Ledger&)>& change) const;
  std::string ledger_path() const { return folder_ + "/ledger.json"; }
  /// Makes the folder if need be.
  std::string path_for(const federate::Study& study, std::string_view ending) const;

 private:
  void make_folder() const;

  std::string folder_;
  federate::PublicIdentity owner_;
  std::optional<int64_t> least_cohort_;
  std::optional<double> largest_epsilon_;
  std::optional<double> total_epsilon_;
};

/// One study's files in that folder. It locks them, so that no second process can spend the same
/// budget.
class StudyStore {
 public:
  StudyStore(const SiteStore& site, const federate::Study& study);

  /// The last that was kept before this run.
  const Bytes& record() const { return record_; }
  const io::RangeSource& log() const { return log_; }
  void keep(const federate::SiteStep& step);

 private:
  JournalFile records_;
  JournalFile log_;
  Bytes record_;
};

/// Reads a ledger's file, which must be `owner`'s.
federate::Ledger open_ledger(const std::string& path, const federate::PublicIdentity& owner);

}  // namespace varfed::native
