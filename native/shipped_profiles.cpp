// The protein profiles, inside the command. The system reads only the pages that are used.
#include <algorithm>

#include "protein/profile_file.hpp"

// The compiler would take many seconds over so large an array, and the assembler takes none.
asm(".pushsection .rodata\n"
    "profiles_start: .incbin \"human.vfprofiles\"\n"
    "profiles_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const uint8_t profiles_start[], profiles_end[];

namespace varfed::protein {
namespace {

class EmbeddedSource : public io::RangeSource {
 public:
  EmbeddedSource() : RangeSource("this program's copy of the protein profiles") {}
  uint64_t size() const override { return bytes_.size(); }
  void read_at(uint64_t offset, std::span<uint8_t> buffer) const override {
    std::ranges::copy(bytes_.subspan(offset, buffer.size()), buffer.begin());
  }

 private:
  ByteView bytes_{profiles_start, profiles_end};
};

}  // namespace

std::unique_ptr<io::RangeSource> open_shipped_bytes() { return std::make_unique<EmbeddedSource>(); }

}  // namespace varfed::protein
