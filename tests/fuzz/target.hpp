#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"

namespace varfed::fuzz {

/// One family of parsers, with what the product does next with whatever they accept.
struct Target {
  std::string_view name;
  /// May throw an Error, which is a refusal. Any other way of failing is a fault.
  void (*run)(std::string_view input);
  /// Generated inputs that `run` accepts, so that they follow the formats as those change.
  std::vector<std::string> (*seeds)();
};

extern const Target variants, names, gzip, tables, gene_models, pack_sources, big_wig, packs,
    models, profiles, experiments, study_files, logs, messages, ranking, pedigrees, term_lists,
    phenopackets, panels, ontologies, cases;

inline const std::vector<const Target*> targets{
    &variants,    &names,      &gzip,         &tables,      &gene_models, &pack_sources, &big_wig,
    &packs,       &models,     &profiles,     &study_files, &logs,        &messages,     &ranking,
    &pedigrees,   &term_lists, &phenopackets, &panels,      &ontologies,  &cases,
#ifndef __EMSCRIPTEN__
    &experiments,
#endif
};

/// For a promise that holds whatever the input.
inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// False if `action` refuses its input.
template <class Action>
bool accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// A target with several parsers has the first line of its input name one.
inline std::string_view take_kind(std::string_view& input) { return take_until(input, '\n'); }

inline std::string to_string(ByteView bytes) { return std::string(as_text(bytes)); }

}  // namespace varfed::fuzz
