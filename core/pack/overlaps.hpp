#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace varfed::pack {

/// Items in order of `start`, with what it takes to find those that overlap a range.
template <class Item>
class Overlaps {
 public:
  Overlaps() = default;
  explicit Overlaps(std::vector<Item> items) : items_(std::move(items)) {
    bounds_.reserve(items_.size());
    int32_t reach = 0;
    for (const Item& item : items_) {
      reach = std::max(reach, item.end);
      bounds_.push_back({item.start, item.end, reach});
    }
  }

  const std::vector<Item>& items() const { return items_; }

  void find(int64_t start, int64_t end, std::vector<const Item*>& found) const {
    found.clear();
    auto next = std::ranges::upper_bound(bounds_, start, {}, &Bounds::reach);
    for (; next != bounds_.end() && next->start < end; ++next) {
      if (next->end > start) found.push_back(&items_[next - bounds_.begin()]);
    }
  }

 private:
  /// Kept apart from the items, so that a search touches little memory.
  struct Bounds {
    int32_t start;
    int32_t end;
    int64_t reach;  ///< the greatest end so far
  };

  std::vector<Item> items_;
  std::vector<Bounds> bounds_;
};

}  // namespace varfed::pack
