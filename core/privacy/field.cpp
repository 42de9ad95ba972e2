#include "privacy/field.hpp"

#include <sodium.h>

#include <algorithm>

#include "base/processors.hpp"

namespace varfed::privacy::field {
namespace {

// A word's low 61 bits may equal `prime`, which `add`, `subtract` and `multiply` all take as zero.
FOR_EACH_PROCESSOR void add_words(std::span<const uint64_t> words, Residue* values) {
  for (size_t at = 0; at < words.size(); ++at) values[at] = add(values[at], words[at] & prime);
}

FOR_EACH_PROCESSOR void subtract_words(std::span<const uint64_t> words, Residue* values) {
  for (size_t at = 0; at < words.size(); ++at) values[at] = subtract(values[at], words[at] & prime);
}

/// Calls use(index of the first, words) for each block of the stream's first `count` words.
template <class Use>
void for_stream(size_t count, const Secret& seed, const Use& use) {
  std::array<uint64_t, 1024> block;
  // libsodium makes this many words at once, in less time than it takes over a part of them.
  const auto rounded = [](size_t words) { return (words + 63) / 64 * 64; };
  for (size_t start = 0; start < count; start += block.size()) {
    const size_t size = std::min(block.size(), count - start);
    const uint64_t nonce = start;
    crypto_stream_chacha20(reinterpret_cast<uint8_t*>(block.data()),
                           rounded(size) * sizeof(uint64_t), bytes_of(nonce).data(), seed.data());
    use(start, std::span(block).first(size));
  }
  sodium_memzero(block.data(), rounded(std::min(block.size(), count)) * sizeof(uint64_t));
}

}  // namespace

Residue inverse(Residue a) {
  Residue result = 1;
  for (uint64_t exponent = prime - 2; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = multiply(result, a);
    a = multiply(a, a);
  }
  return result;
}

bool contains(std::span<const Residue> values) {
  return std::ranges::all_of(values, [](Residue value) { return value < prime; });
}

Residue draw(SecureRandom& random) { return add(random.next() & prime, 0); }

void add_stream(std::span<Residue> values, const Secret& seed) {
  for_stream(values.size(), seed,
             [values](size_t start, auto words) { add_words(words, &values[start]); });
}

void subtract_stream(std::span<Residue> values, const Secret& seed) {
  for_stream(values.size(), seed,
             [values](size_t start, auto words) { subtract_words(words, &values[start]); });
}

Residue dot_with_stream(std::span<const Residue> values, const Secret& seed) {
  Residue sum = 0;
  for_stream(values.size(), seed, [&](size_t at, auto words) {
    for (const uint64_t word : words) sum = add(sum, multiply(values[at++], word & prime));
  });
  return sum;
}

}  // namespace varfed::privacy::field
