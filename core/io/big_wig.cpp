#include "io/big_wig.hpp"

#include <bigWig.h>

#include "base/error.hpp"
#include "io/big_wig_checks.hpp"
#include "io/file.hpp"

namespace varfed::io {

struct BigWig::File {
  std::unique_ptr<bigWigFile_t, decltype(&bwClose)> handle{nullptr, bwClose};
};

BigWig::BigWig(std::string path) : path_(std::move(path)), file_(std::make_unique<File>()) {
  check_big_wig(FileRangeSource(path_));
  file_->handle.reset(bwOpen(path_.c_str(), nullptr, "r"));
  if (!file_->handle) throw Error("{} is damaged: its bigWig header cannot be read", path_);
  // The library reads as many records as a block claims, from a buffer of this size.
  if (uint32_t& size = file_->handle->hdr->bufSize; size > 0) size = largest_big_wig_block;
}

BigWig::~BigWig() = default;

std::vector<BigWig::Contig> BigWig::contigs() const {
  const chromList_t& list = *file_->handle->cl;
  std::vector<Contig> contigs;
  for (int64_t index = 0; index < list.nKeys; ++index) {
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

}  // namespace varfed::io
