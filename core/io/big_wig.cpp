#include "io/big_wig.hpp"

#include <bigWig.h>

#include "base/error.hpp"
#include "io/file.hpp"

namespace varfed {
namespace {

template <Plain T>
T value_at(const RangeSource& file, uint64_t offset) {
  T value{};
  file.read_at(offset, {reinterpret_cast<uint8_t*>(&value), sizeof value});
  return value;
}

/// libBigWig prints to standard error when it meets the end of a file, and never sees a cut that
/// takes only the summaries. A whole file ends with the number that it starts with.
void refuse_truncated(const RangeSource& file) {
  const std::string& path = file.name();
  if (file.size() < 64) throw Error("{} is truncated, or is a pipe: bigWig needs a file", path);
  const bool has_end_mark = value_at<uint16_t>(file, 4) >= 4;
  if (has_end_mark && value_at<uint32_t>(file, file.size() - 4) != big_wig_magic) {
    throw Error("{} is truncated", path);
  }
}

/// The tree of contigs has no checksum, and libBigWig indexes its arrays with the numbers in it.
void refuse_damaged_contigs(const RangeSource& file) {
  const auto require = [&](bool sound) {
    if (!sound) throw Error("{} is damaged: its list of contigs cannot be read", file.name());
  };
  const auto tree = value_at<uint64_t>(file, 8);
  require(tree < file.size());
  const uint64_t name_size = value_at<uint32_t>(file, tree + 8);
  const auto count = value_at<uint64_t>(file, tree + 16);
  require(name_size <= 4096 && count <= file.size() / (name_size + 8));
  std::vector<std::pair<uint64_t, int>> nodes_and_depths{{tree + 32, 0}};
  for (uint64_t entries = 0; !nodes_and_depths.empty();) {
    const auto [node, depth] = nodes_and_depths.back();
    nodes_and_depths.pop_back();
    require(node < file.size() && depth < 32);
    const bool is_leaf = value_at<uint8_t>(file, node) != 0;
    const uint64_t size = value_at<uint16_t>(file, node + 2);
    require((entries += size) <= 2 * count + 32);
    for (uint64_t entry = 0; entry < size; ++entry) {
      const uint64_t after_name = node + 4 + entry * (name_size + 8) + name_size;
      if (is_leaf) {
        require(value_at<uint32_t>(file, after_name) < count);
      } else {
        nodes_and_depths.emplace_back(value_at<uint64_t>(file, after_name), depth + 1);
      }
    }
  }
}

}  // namespace

struct BigWig::File {
  std::unique_ptr<bigWigFile_t, decltype(&bwClose)> handle{nullptr, bwClose};
};

BigWig::BigWig(std::string path) : path_(std::move(path)), file_(std::make_unique<File>()) {
  const FileRangeSource file(path_);
  refuse_truncated(file);
  refuse_damaged_contigs(file);
  file_->handle.reset(bwOpen(path_.c_str(), nullptr, "r"));
  if (!file_->handle) throw Error("{} is damaged: its bigWig header cannot be read", path_);
}

BigWig::~BigWig() = default;

std::vector<BigWig::Contig> BigWig::contigs() const {
  const chromList_t& list = *file_->handle->cl;
  std::vector<Contig> contigs;
  for (int64_t index = 0; index < list.nKeys; ++index) {
    if (list.chrom[index] == nullptr) throw Error("{} is damaged: a contig has no name", path_);
    contigs.push_back({list.chrom[index], list.len[index]});
  }
  return contigs;
}

uint64_t BigWig::bases_covered() const { return file_->handle->hdr->nBasesCovered; }

std::pair<float, float> BigWig::range() const {
  const bigWigHdr_t& header = *file_->handle->hdr;
  return {static_cast<float>(header.minVal), static_cast<float>(header.maxVal)};
}

void BigWig::read(const std::string& contig, Span span,
                  const std::function<void(const Values&)>& visit) {
  constexpr int64_t batch = 1 << 20;
  for (int64_t start = span.start; start < span.end; start += batch) {
    const auto end = static_cast<uint32_t>(std::min<int64_t>(start + batch, span.end));
    const std::unique_ptr<bwOverlappingIntervals_t, decltype(&bwDestroyOverlappingIntervals)> found(
        bwGetOverlappingIntervals(file_->handle.get(), contig.c_str(), start, end),
        bwDestroyOverlappingIntervals);
    if (!found) throw Error("{} is damaged in {}:{}-{}", path_, contig, start + 1, end);
    if (found->l == 0) continue;
    // A record that crosses the edge of a batch comes with both.
    found->start[0] = std::max<uint32_t>(found->start[0], start);
    found->end[found->l - 1] = std::min(found->end[found->l - 1], end);
    visit({{found->start, found->l}, {found->end, found->l}, {found->value, found->l}});
  }
}

}  // namespace varfed
