#pragma once

#include <functional>

#include "federate/ledger.hpp"
#include "study/journal_file.hpp"

namespace varfed::native {

/// The folder in which a site keeps its ledger, and its record of each study. It holds one study's
/// record for as long as it lives, so that no second process can spend the same budget.
class SiteStore {
 public:
  /// Beside the key file, and named for the key, so that renaming the file forgets nothing.
  static std::string usual_folder(const std::string& key_path,
                                  const federate::PublicIdentity& owner);

  SiteStore(const std::string& folder, const federate::Study& study);

  federate::Ledger ledger() const;
  /// Reads, changes and stores the ledger, while any other process waits.
  federate::Ledger update_ledger(const std::function<void(federate::Ledger&)>& change) const;
  const std::string& ledger_path() const { return ledger_path_; }

  /// What `store` was last given before this run.
  const Bytes& stored() const { return stored_; }
  void store(ByteView record);

 private:
  std::string ledger_path_;
  JournalFile records_;
  Bytes stored_;
};

}  // namespace varfed::native
