#pragma once

#include "annotate/transcript_choice.hpp"

namespace varfed::annotate {

struct ListedTranscripts {
  std::vector<std::string> usable;
  std::vector<std::string> lacking;  ///< a message for each line whose transcript the pack lacks
};

/// As read_transcript_list, for a caller that goes on and shows the user what is lacking.
ListedTranscripts review_transcript_list(io::Source& source, const pack::Pack* pack);

}  // namespace varfed::annotate
