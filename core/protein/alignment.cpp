#include "protein/alignment.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/random.hpp"

namespace varfed::protein {
namespace {

constexpr size_t word_size = sizeof(uint64_t);
/// A run in a new place must be too long for chance. One that resumes after a difference need not.
constexpr size_t shortest_new_run = 10;
constexpr size_t shortest_resumed_run = 4;
/// Bounds the work in a repeat.
constexpr size_t most_places_tried = 16;

uint64_t word_at(std::string_view sequence, size_t place) {
  uint64_t word = 0;
  std::memcpy(&word, &sequence[place], word_size);
  return word;
}

Run run_from(std::string_view query, size_t from, std::string_view subject, size_t place) {
  const std::string_view rest = query.substr(std::min(from, query.size()));
  const auto end = std::ranges::mismatch(rest, subject.substr(std::min(place, subject.size()))).in1;
  return {from, place, static_cast<size_t>(end - rest.begin())};
}

/// Where each word of a sequence lies.
class WordIndex {
 public:
  explicit WordIndex(std::string_view subject) : subject_(subject) {}

  /// The longest run from `from`. Among equals, the first at or after `expected`.
  Run longest_run(std::string_view query, size_t from, size_t expected) {
    if (from + word_size > query.size()) return {};
    if (words_.empty()) index_words();
    const uint64_t word = word_at(query, from);
    const auto same = std::ranges::equal_range(words_, word, {}, &Entry::first);
    const auto first = static_cast<size_t>(
        std::ranges::lower_bound(same, expected, {}, &Entry::second) - same.begin());
    Run best;
    for (size_t tried = 0; tried < std::min(same.size(), most_places_tried); ++tried) {
      const Run run = run_from(query, from, subject_, same[(first + tried) % same.size()].second);
      if (run.length > best.length) best = run;
    }
    return best;
  }

 private:
  using Entry = std::pair<uint64_t, size_t>;

  void index_words() {
    for (size_t place = 0; place + word_size <= subject_.size(); ++place) {
      words_.emplace_back(word_at(subject_, place), place);
    }
    std::ranges::sort(words_);
  }

  std::string_view subject_;
  std::vector<Entry> words_;
};

}  // namespace

std::vector<Run> shared_runs(std::string_view query, std::string_view subject) {
  if (query == subject) return {{0, 0, query.size()}};
  WordIndex index(subject);
  std::vector<Run> runs;
  Run last;
  for (size_t from = 0; from < query.size();) {
    const size_t skipped = from - (last.query + last.length);
    Run run = run_from(query, from, subject, last.subject + last.length + skipped);
    const bool resumes_next =
        run_from(query, from + run.length + 1, subject, run.subject + run.length + 1).length >=
        shortest_new_run;
    if (skipped > 1 || (run.length < shortest_new_run && !resumes_next)) {
      const Run elsewhere = index.longest_run(query, from, last.subject + last.length);
      if (elsewhere.length > run.length && elsewhere.length >= shortest_new_run) run = elsewhere;
    }
    if (run.length < (skipped > 1 ? shortest_new_run : shortest_resumed_run)) {
      ++from;
      continue;
    }
    last = runs.emplace_back(run);
    from += run.length;
  }
  return runs;
}

std::vector<uint32_t> sketch(std::string_view sequence, size_t count) {
  std::vector<uint32_t> hashes;
  for (size_t place = 0; place + word_size <= sequence.size(); ++place) {
    const auto hash = static_cast<uint32_t>(mix(word_at(sequence, place)));
    if (hashes.size() == count && hash >= hashes.back()) continue;
    const auto above = std::ranges::lower_bound(hashes, hash);
    if (above == hashes.end() || *above != hash) hashes.insert(above, hash);
    if (hashes.size() > count) hashes.pop_back();
  }
  return hashes;
}

}  // namespace varfed::protein
