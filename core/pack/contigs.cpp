#include "pack/contigs.hpp"

#include <array>
#include <optional>

#include "base/strings.hpp"

namespace varfed::pack {
namespace {

constexpr std::array<std::string_view, 4> builds = {"GRCh38", "GRCh37", "NCBI36", "T2T-CHM13"};

struct Chromosome {
  std::string_view name;
  int64_t grch38_version;  ///< of its RefSeq accession; each earlier build's is one less
  std::array<int64_t, builds.size()> lengths;
};

constexpr std::array<Chromosome, 24> chromosomes = {{
    {"1", 11, {248956422, 249250621, 247249719, 248387328}},
    {"2", 12, {242193529, 243199373, 242951149, 242696752}},
    {"3", 12, {198295559, 198022430, 199501827, 201105948}},
    {"4", 12, {190214555, 191154276, 191273063, 193574945}},
    {"5", 10, {181538259, 180915260, 180857866, 182045439}},
    {"6", 12, {170805979, 171115067, 170899992, 172126628}},
    {"7", 14, {159345973, 159138663, 158821424, 160567428}},
    {"8", 11, {145138636, 146364022, 146274826, 146259331}},
    {"9", 12, {138394717, 141213431, 140273252, 150617247}},
    {"10", 11, {133797422, 135534747, 135374737, 134758134}},
    {"11", 10, {135086622, 135006516, 134452384, 135127769}},
    {"12", 12, {133275309, 133851895, 132349534, 133324548}},
    {"13", 11, {114364328, 115169878, 114142980, 113566686}},
    {"14", 9, {107043718, 107349540, 106368585, 101161492}},
    {"15", 10, {101991189, 102531392, 100338915, 99753195}},
    {"16", 10, {90338345, 90354753, 88827254, 96330374}},
    {"17", 11, {83257441, 81195210, 78774742, 84276897}},
    {"18", 10, {80373285, 78077248, 76117153, 80542538}},
    {"19", 10, {58617616, 59128983, 63811651, 61707364}},
    {"20", 11, {64444167, 63025520, 62435964, 66210255}},
    {"21", 9, {46709983, 48129895, 46944323, 45090682}},
    {"22", 11, {50818468, 51304566, 49691432, 51324926}},
    {"X", 11, {156040895, 155270560, 154913754, 154259566}},
    {"Y", 10, {57227415, 59373566, 57772954, 62460029}},
}};

/// The number in a RefSeq accession such as NC_000017.11; 0 for any other name.
int64_t accession_number(std::string_view name) {
  if (!name.starts_with("NC_")) return 0;
  name.remove_prefix(3);
  return parse_integer(take_until(name, '.')).value_or(0);
}

}  // namespace

std::string_view canonical_contig(std::string_view name) {
  constexpr int64_t mitochondrion = 12920;
  const int64_t accession = accession_number(name);
  if (accession == mitochondrion) return "MT";
  if (accession >= 1 && accession <= std::ssize(chromosomes)) {
    return chromosomes[static_cast<size_t>(accession - 1)].name;
  }
  if (name.size() > 3 && equal_ignoring_case(name.substr(0, 3), "chr")) name.remove_prefix(3);
  // A column of numbers with a gap in it leaves pandas as "17.0".
  if (name.size() <= 4 && name.ends_with(".0") && is_digit(name.front())) name.remove_suffix(2);
  if (name == "x") return "X";
  if (name == "y") return "Y";
  if (equal_ignoring_case(name, "M") || equal_ignoring_case(name, "MT")) return "MT";
  return name;
}

std::string_view build_of_contig(std::string_view name, int64_t length) {
  const std::string_view canonical = canonical_contig(name);
  for (const Chromosome& chromosome : chromosomes) {
    if (chromosome.name != canonical) continue;
    for (size_t build = 0; build < builds.size(); ++build) {
      if (chromosome.lengths[build] == length) return builds[build];
    }
    if (length != 0 || accession_number(name) == 0) break;
    take_until(name, '.');
    const int64_t age = chromosome.grch38_version - parse_integer(name).value_or(0);
    if (age >= 0 && age <= 2) return builds[static_cast<size_t>(age)];
  }
  return {};
}

}  // namespace varfed::pack
