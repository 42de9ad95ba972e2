#include "privacy/field.hpp"

#include <sodium.h>

#include <algorithm>

namespace varfed::privacy::field {
namespace {

/// Calls use(index, word) for the first `count` words of the stream. A word may equal `prime`,
/// which `add`, `subtract` and `multiply` all take as zero.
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
    for (size_t at = 0; at < size; ++at) use(start + at, block[at] & prime);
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
             [values](size_t at, Residue word) { values[at] = add(values[at], word); });
}

void subtract_stream(std::span<Residue> values, const Secret& seed) {
  for_stream(values.size(), seed,
             [values](size_t at, Residue word) { values[at] = subtract(values[at], word); });
}

Residue dot_with_stream(std::span<const Residue> values, const Secret& seed) {
  Residue sum = 0;
  for_stream(values.size(), seed,
             [&](size_t at, Residue word) { sum = add(sum, multiply(values[at], word)); });
  return sum;
}

}  // namespace varfed::privacy::field
