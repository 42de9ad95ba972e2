#include "annotate/annotator.hpp"
#include "base/format.hpp"
#include "features/groups.hpp"

// Both papers read the forward strand, whatever the gene's direction.
namespace varfed::features {
namespace {

/// The bases within `flank` of an SNV, with its REF in the middle.
std::span<char> read_window(const Locus& locus, int flank, std::span<char> storage) {
  const std::span<char> window = storage.first(2 * flank + 1);
  locus.cursor->read_bases(locus.annotator->contig(), locus.variant.start - flank, window);
  return window;
}

/// Counts every k-mer, shortest first and then in alphabetical order. Returns the next column.
float* count_kmers(std::span<const char> bases, int longest, float* counts) {
  for (int length = 1; length <= longest; ++length) {
    const int kinds = 1 << (2 * length);
    std::fill_n(counts, kinds, 0.0F);
    int code = 0;
    int known = 0;
    for (const char base : bases) {
      const int index = annotate::base_index(base);
      known = index == annotate::unknown_base ? 0 : known + 1;
      code = (code * 4 + index % 4) % kinds;
      if (known >= length) ++counts[code];
    }
    counts += kinds;
  }
  return counts;
}

void fill_base_window(const Locus& locus, float* values) {
  std::array<char, 5> storage{};
  const std::span<char> window = read_window(locus, 2, storage);
  std::fill_n(values, 25, 0.0F);
  for (size_t place = 0; place < window.size(); ++place) {
    values[place * 5 + annotate::base_index(window[place])] = 1;
  }
}

}  // namespace

Group spectrum_group(int longest_kmer, int flank) {
  FeatureGroup schema = {.name = text("spectrum_k{}_w{}", longest_kmer, flank)};
  for (const std::string_view side : {"ref", "alt"}) {
    for (int length = 1; length <= longest_kmer; ++length) {
      const int most = std::max((2 * flank + 1) >> (length - 1), 2);
      for (int code = 0; code < 1 << (2 * length); ++code) {
        std::string name = text("{}_k{}w{}_", side, longest_kmer, flank);
        for (int place = length - 1; place >= 0; --place)
          name += annotate::base_letters[code >> 2 * place & 3];
        schema.columns.push_back({name, 0, static_cast<float>(most)});
      }
    }
  }
  const auto fill = [longest_kmer, flank](const Locus& locus, float* values) {
    std::array<char, 2 * widest_spectrum_flank + 1> storage{};
    const std::span<char> window = read_window(locus, flank, storage);
    float* after = count_kmers(window, longest_kmer, values);
    window[flank] = locus.variant.alt[0];
    count_kmers(window, longest_kmer, after);
  };
  return {schema, snv_classes(), false, fill};
}

Group base_window_group() {
  FeatureGroup schema = {.name = "base_window"};
  for (const std::string_view place : window_places) {
    for (const char base : std::string_view("ACGTN")) {
      schema.columns.push_back({text("base_{}_{}", place, base), 0, 1});
    }
  }
  return {schema, snv_classes(), false, fill_base_window};
}

}  // namespace varfed::features
