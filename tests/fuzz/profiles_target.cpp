#include <cstring>

#include "io/checksum.hpp"
#include "protein/finder.hpp"
#include "support/generated_proteins.hpp"
#include "target.hpp"

namespace varfed::fuzz {
namespace {

/// So that the fuzzer gets past the checksums of the head and of each protein.
Bytes with_right_checksums(std::string_view input) {
  using Protein = protein::Index::Protein;
  constexpr size_t size_at = 12;
  constexpr size_t head_at = 20;
  Bytes file(input.begin(), input.end());
  if (file.size() < head_at) return file;
  ByteReader in(ByteView(file).subspan(size_at), "profiles");
  const auto size = in.get<uint32_t>();
  if (size > file.size() - head_at) return file;
  in.get<uint32_t>();
  in.get_array<protein::Column>();
  in.get_array<protein::Region>();
  in.get_array<protein::Exchange>();
  const ByteView codes = ByteView(file).subspan(head_at + size);
  for (size_t left = in.get_count(sizeof(Protein)); left > 0; --left) {
    const size_t place = file.size() - in.remaining();
    auto stored = in.get<Protein>();
    const size_t regions = (stored.length + protein::region_length - 1) / protein::region_length;
    const uint64_t first = uint64_t{stored.first_code} * sizeof(uint16_t);
    const size_t length = regions * protein::region_length * sizeof(uint16_t);
    if (first + length > codes.size()) continue;
    stored.checksum = io::crc_of(codes.subspan(static_cast<size_t>(first), length));
    std::memcpy(&file[place], &stored, sizeof stored);
  }
  const uint32_t checksum = io::crc_of(ByteView(file).subspan(head_at, size));
  std::memcpy(&file[size_at + sizeof size], &checksum, sizeof checksum);
  return file;
}

void use(const protein::ProfileFile& file) {
  protein::ProfileFinder finder(file);
  protein::Profile profile;
  for (size_t number = 0; number < file.index().proteins.size(); ++number) {
    file.read(number, profile);
    finder.protein_of("ONE", std::ssize(profile.sequence));
    const std::string isoform = "MA" + profile.sequence;
    for (int64_t position = 1; position <= std::ssize(isoform); ++position) {
      const char residue = isoform[position - 1];
      const auto check = [residue](protein::Place place) {
        if (!place) return;
        require(place.column().residue == residue, "a place has the residue that was asked for");
        require(place.profile->region_codes.at(place.index / protein::region_length) <
                    place.profile->regions.size(),
                "a place has a region");
      };
      check(finder.by_sequence("ONE", isoform, position));
      for (const int64_t length : {0, 40, 45}) {
        check(finder.by_name({"ONE", "T1", position, residue, length}));
        finder.residue_of("TWO", length, position);
      }
    }
  }
}

/// A file of profiles, or the texts that they are fitted to with a form feed after each.
void run_profiles(std::string_view input) {
  if (take_kind(input) == "file") return use(testing::open_profiles(with_right_checksums(input)));
  testing::FitTexts texts;
  for (std::string& content : texts) content = take_until(input, '\f');
  const Bytes file = protein::save_profiles(testing::fit_texts(texts));
  require(accepts([&] { use(testing::open_profiles(file)); }), "fitted profiles are sound");
}

std::vector<std::string> profile_seeds() {
  const testing::FitTexts texts = testing::generated_family();
  return {"file\n" + to_string(protein::save_profiles(testing::fit_texts(texts))),
          "sources\n" + join({texts.begin(), texts.end()}, "\f")};
}

}  // namespace

const Target profiles{"profiles", run_profiles, profile_seeds};

}  // namespace varfed::fuzz
