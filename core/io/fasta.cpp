#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "io/lines.hpp"
#include "io/sequences.hpp"

namespace varfed::io {
namespace {

bool is_base(char letter) {
  static constexpr auto table = [] {
    std::array<bool, 256> known{};
    for (const char code : std::string_view("ACGTNRYKMSWBDHVX")) {
      known[uint8_t(code)] = known[uint8_t(to_lower(code))] = true;
    }
    return known;
  }();
  return table[uint8_t(letter)];
}

}  // namespace

void read_fasta(Source& source, const SequenceVisitor& visitor) {
  LineReader lines(source);
  bool named = false;
  for (std::string_view line; lines.next(line);) {
    if (named && is_all_n(line)) {
      visitor.append(line);
      continue;
    }
    line = trim(line);
    if (line.empty() || line.front() == ';') continue;
    if (line.front() == '>') {
      line = trim(line.substr(1));
      if (line.empty()) lines.fail("a sequence has no name");
      visitor.begin(line.substr(0, line.find_first_of(" \t")));
      named = true;
      continue;
    }
    if (!named) lines.fail("this is neither FASTA, which starts with '>', nor 2bit");
    const auto stray = std::ranges::find_if_not(line, is_base);
    if (stray != line.end()) lines.fail("{} is not a base", quote({&*stray, 1}));
    visitor.append(line);
  }
}

}  // namespace varfed::io
