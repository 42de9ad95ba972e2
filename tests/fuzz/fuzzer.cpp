// varfed_fuzz --target=NAME CORPUS [libFuzzer's options]. It first writes its seeds to CORPUS.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "target.hpp"

namespace {

const varfed::fuzz::Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::vector<std::string> words(*arguments, *arguments + *count);
  for (const auto* target : varfed::fuzz::targets) {
    if (words.size() > 2 && words[1] == varfed::text("--target={}", target->name)) chosen = target;
  }
  if (chosen == nullptr) {
    for (const auto* target : varfed::fuzz::targets) std::cout << target->name << '\n';
    std::cout.flush();
    std::_Exit(words.size() > 1 ? 2 : 0);
  }
  if (!std::filesystem::is_directory(words[2])) return 0;
  for (size_t number = 0; const std::string& seed : chosen->seeds()) {
    std::ofstream(varfed::text("{}/seed-{}", words[2], number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  varfed::fuzz::accepts([&] { chosen->run(varfed::as_text({data, size})); });
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
