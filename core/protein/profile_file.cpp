#include "protein/profile_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/checksum.hpp"

namespace varfed::protein {
namespace {

constexpr std::string_view magic = "VFPROF\r\n";
constexpr uint32_t version = 1;
constexpr size_t preamble_size = magic.size() + 3 * sizeof(uint32_t);
constexpr size_t words_per_protein = 3;

static_assert(std::has_unique_object_representations_v<Column> &&
                  std::has_unique_object_representations_v<Index::Protein> &&
                  std::has_unique_object_representations_v<Stretch>,
              "stored structs have no padding");

size_t padded(size_t length) {
  return (length + region_length - 1) / region_length * region_length;
}

std::span<uint8_t> bytes_of(std::vector<uint16_t>& codes) {
  return {reinterpret_cast<uint8_t*>(codes.data()), codes.size() * sizeof(uint16_t)};
}

ExonMatch match_of(const FittedProfiles::Isoform& isoform, const FittedProfiles& fitted) {
  const Profile& profile = fitted.proteins.at(isoform.protein);
  if (isoform.sequence.find_first_not_of('X') != std::string::npos) {
    return {shared_runs(isoform.sequence, profile.sequence)};
  }
  std::vector<bool> lacks_mammals;
  for (const uint16_t code : profile.codes) {
    lacks_mammals.push_back(fitted.columns.at(code).mammal_depth == 0);
  }
  return match_exons({isoform.sequence.size(), isoform.junctions},
                     {profile.size(), junctions_from_gaps(lacks_mammals)});
}

std::vector<Stretch> stretches_of(const FittedProfiles& fitted) {
  std::vector<Stretch> stretches;
  for (const FittedProfiles::Isoform& isoform : fitted.isoforms) {
    const auto add = [&](const Run& run, uint16_t guessed) {
      stretches.push_back({.gene = gene_key(isoform.gene),
                           .transcript = transcript_key(isoform.transcript),
                           .protein = static_cast<uint16_t>(isoform.protein),
                           .isoform_length = static_cast<uint16_t>(isoform.sequence.size()),
                           .in_isoform = static_cast<uint16_t>(run.query),
                           .in_protein = static_cast<uint16_t>(run.subject),
                           .length = static_cast<uint16_t>(run.length),
                           .guessed = guessed});
    };
    const ExonMatch match = match_of(isoform, fitted);
    for (const Run& run : match.sure) add(run, 0);
    for (const Run& run : match.guessed) add(run, 1);
  }
  std::ranges::stable_sort(stretches, {}, &Stretch::gene);
  return stretches;
}

void add_words(const std::vector<Profile>& profiles, Index& index) {
  std::vector<std::pair<uint32_t, uint16_t>> words;
  for (size_t protein = 0; protein < profiles.size(); ++protein) {
    for (const uint32_t word : sketch(profiles[protein].sequence, words_per_protein)) {
      words.emplace_back(word, protein);
    }
  }
  std::ranges::sort(words);
  for (const auto& [word, protein] : words) {
    index.words.push_back(word);
    index.word_sources.push_back(protein);
  }
}

void check(const Index& index, uint64_t code_count, const ByteReader& in) {
  if (index.columns.size() > most_columns || index.regions.size() > most_regions ||
      index.proteins.size() > most_proteins) {
    in.fail("it is over its limits");
  }
  for (const Index::Protein& protein : index.proteins) {
    if (uint64_t{protein.first_code} + padded(protein.length) > code_count)
      in.fail("it is cut short");
  }
  const auto is_protein = [&](size_t protein) { return protein < index.proteins.size(); };
  const auto fits = [&](const Stretch& stretch) {
    return is_protein(stretch.protein) &&
           uint64_t{stretch.in_protein} + stretch.length <= index.proteins[stretch.protein].length;
  };
  if (index.exchanges.size() != residue_count * residue_count ||
      !std::ranges::all_of(index.stretches, fits) ||
      !std::ranges::is_sorted(index.stretches, {}, &Stretch::gene) ||
      !std::ranges::all_of(index.word_sources, is_protein) ||
      !std::ranges::is_sorted(index.words) || index.words.size() != index.word_sources.size()) {
    in.fail("its index does not fit its proteins");
  }
}

}  // namespace

uint32_t gene_key(std::string_view symbol) {
  return static_cast<uint32_t>(hash_text(to_lower(symbol)));
}

uint32_t transcript_key(std::string_view accession) { return gene_key(take_until(accession, '.')); }

Bytes save_profiles(const FittedProfiles& fitted) {
  Index index;
  ByteWriter body;
  for (const Profile& profile : fitted.proteins) {
    std::vector<uint16_t> codes = profile.codes;
    codes.resize(padded(codes.size()));
    for (size_t place = 0; place < codes.size(); ++place) {
      const uint8_t region = profile.region_codes.at(place / region_length);
      codes[place] |= (region >> place % region_length & 1) * most_columns;
    }
    index.proteins.push_back({static_cast<uint32_t>(body.bytes().size() / sizeof(uint16_t)),
                              io::crc_of(bytes_of(codes)), static_cast<uint16_t>(profile.size()),
                              profile.summary});
    body.put_raw(bytes_of(codes));
  }
  add_words(fitted.proteins, index);

  ByteWriter head;
  head.put_array(fitted.columns);
  head.put_array(fitted.regions);
  head.put_array(fitted.exchanges);
  head.put_array(index.proteins);
  head.put_array(stretches_of(fitted));
  head.put_array(index.words);
  head.put_array(index.word_sources);

  ByteWriter out;
  out.put_raw(as_bytes(magic));
  out.put(version);
  out.put(static_cast<uint32_t>(head.bytes().size()));
  out.put(io::crc_of(head.bytes()));
  out.put_raw(head.bytes());
  out.put_raw(body.bytes());
  return out.take();
}

ProfileFile::ProfileFile(std::unique_ptr<io::RangeSource> source) : source_(std::move(source)) {
  const std::string& name = source_->name();
  std::array<uint8_t, preamble_size> preamble{};
  if (source_->size() >= preamble_size) source_->read_at(0, preamble);
  ByteReader start(preamble, name);
  if (as_text(start.get_raw(magic.size())) != magic) {
    throw Error("{} is not a file of protein profiles", name);
  }
  if (const auto found = start.get<uint32_t>(); found != version) {
    throw Error("{} is of version {}, and this varfed reads version {}", name, found, version);
  }
  codes_start_ = uint64_t{preamble_size} + start.get<uint32_t>();
  if (codes_start_ > source_->size()) start.fail("it is cut short");

  // Each array is read straight into its place, since a command that scores one variant waits.
  uint64_t offset = preamble_size;
  uint32_t checksum = 0;
  const auto read_bytes = [&](void* into, size_t size) {
    const std::span bytes(static_cast<uint8_t*>(into), size);
    source_->read_at(offset, bytes);
    checksum = io::crc_of(bytes, checksum);
    offset += size;
  };
  const auto read_array = [&]<class T>(std::vector<T>& array) {
    uint32_t count = 0;
    if (codes_start_ - offset < sizeof count) start.fail("its head is cut short");
    read_bytes(&count, sizeof count);
    if (count > (codes_start_ - offset) / sizeof(T)) start.fail("its head is cut short");
    array.resize(count);
    if (count > 0) read_bytes(array.data(), count * sizeof(T));
  };
  read_array(index_.columns);
  read_array(index_.regions);
  read_array(index_.exchanges);
  read_array(index_.proteins);
  read_array(index_.stretches);
  read_array(index_.words);
  read_array(index_.word_sources);
  if (offset != codes_start_ || checksum != start.get<uint32_t>()) {
    start.fail("its checksum is wrong");
  }
  check(index_, (source_->size() - codes_start_) / sizeof(uint16_t), start);
  for (const Column& column : index_.columns) residues_ += column.residue;
}

void ProfileFile::read(size_t protein, Profile& profile) const {
  const Index::Protein& stored = index_.proteins.at(protein);
  std::vector<uint16_t>& codes = profile.codes;
  codes.resize(padded(stored.length));
  source_->read_at(codes_start_ + uint64_t{stored.first_code} * sizeof(uint16_t), bytes_of(codes));
  bool sound = io::crc_of(bytes_of(codes)) == stored.checksum;
  profile.region_codes.resize(codes.size() / region_length);
  const uint16_t* code = codes.data();
  for (uint8_t& region : profile.region_codes) {
    size_t bits = 0;
#pragma GCC unroll 8
    for (size_t bit = 0; bit < region_length; ++bit) bits |= *code++ / most_columns << bit;
    region = static_cast<uint8_t>(bits);
    sound &= bits < index_.regions.size();
  }
  uint16_t highest = 0;
  for (uint16_t& each : codes) highest = std::max(highest, each %= most_columns);
  sound &= codes.empty() || highest < residues_.size();
  if (!sound) throw Error("{} is damaged: a protein's checksum is wrong", source_->name());
  codes.resize(stored.length);
  profile.sequence.resize(stored.length);
  std::ranges::transform(codes, profile.sequence.begin(),
                         [residues = residues_.data()](uint16_t each) { return residues[each]; });
  profile.summary = stored.summary;
  profile.number = protein;
  profile.columns = index_.columns;
  profile.regions = index_.regions;
  profile.exchanges = index_.exchanges;
}

const ProfileFile& shipped_file() {
  static const ProfileFile file(open_shipped_bytes());
  return file;
}

}  // namespace varfed::protein
