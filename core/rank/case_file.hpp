#pragma once

#include <nlohmann/json_fwd.hpp>

#include "privacy/crypto.hpp"
#include "rank/ranking.hpp"

namespace varfed::rank {

inline constexpr size_t largest_case = size_t{256} << 20;

/// What a user saves of one patient: the family, terms, panel, shortlist and a ranking snapshot.
struct Case {
  std::string json;
  std::vector<Bytes> files;  ///< the patient's own, so that the case can be analysed again
};

Bytes seal_case(const Case& content, std::string_view passphrase, const privacy::Secret& entropy);
/// `name` is the file's, for messages.
Case open_case(ByteView file, const std::string& name, std::string_view passphrase);

/// What `list_changes` needs of a ranking: each allele's standing, and the shortlist's keys.
/// `versions` names what made it, each by a string.
nlohmann::json take_snapshot(const Ranking& ranking, const std::vector<std::string>& shortlist,
                             nlohmann::json versions);

/// How a ranking differs from an earlier snapshot of the same case, in sentences.
std::vector<std::string> list_changes(const nlohmann::json& snapshot, const Ranking& ranking,
                                      nlohmann::json versions);

}  // namespace varfed::rank
