#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "pack/genes.hpp"
#include "pack/known_layer.hpp"

namespace varfed::pack {

/// A layer's parts, each decoded by the first thread to need it and then shared.
template <class Part>
class LazyParts {
 public:
  explicit LazyParts(const Layer& layer) : layer_(layer), slots_(layer.parts.size()) {}

  const Layer& layer() const { return layer_; }

  /// `decode` makes a std::unique_ptr<Part> from the part's bytes.
  template <class Decode>
  const Part& get(const io::RangeSource& source, ContigId contig, const Decode& decode) const {
    Slot& slot = slots_[contig];
    if (!slot.ready.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!slot.part) slot.part = decode(read_extent(source, layer_.parts[contig]));
      slot.ready.store(true, std::memory_order_release);
    }
    return *slot.part;
  }

 private:
  struct Slot {
    std::atomic<bool> ready = false;
    std::unique_ptr<Part> part;
  };

  const Layer& layer_;
  mutable std::vector<Slot> slots_;
  mutable std::mutex mutex_;
};

struct Pack::State {
  std::unique_ptr<io::RangeSource> source;
  Directory directory;
  std::map<std::string_view, ContigId> contig_ids;
  std::vector<std::string> track_names;
  std::vector<std::string> interval_set_names;

  std::optional<LazyParts<std::vector<Run>>> sequence;
  std::optional<LazyParts<ContigGenes>> genes;
  std::optional<LazyParts<std::vector<io::Span>>> regions;
  std::optional<LazyParts<std::vector<FrequencyBlock>>> hashed_frequencies;
  std::optional<LazyParts<KnownIndex>> population;
  std::optional<LazyParts<KnownIndex>> clinvar;
  std::deque<LazyParts<std::vector<Run>>> tracks;
  std::deque<LazyParts<Overlaps<Interval>>> interval_sets;
};

}  // namespace varfed::pack
