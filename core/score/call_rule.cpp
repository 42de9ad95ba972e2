#include "score/call_rule.hpp"

namespace varfed::score {

void overrule(Result& result) {
  model::Verdict& verdict = result.verdict;
  // The deletion models learnt from single copies, so they clear recessive genes such as SMN1.
  if (result.deletes_coding_sequence && verdict.likelihood_ratio < 1) {
    verdict.likelihood_ratio = 1;
    verdict.evidence = model::Evidence::none;
  }
  if (result.deletes_coding_sequence && verdict.call == model::Call::tolerated) {
    verdict.call = model::Call::uncertain;
    verdict.high_confidence = false;
    result.note = "it deletes coding sequence, which may matter when both copies are affected";
  }
}

}  // namespace varfed::score
