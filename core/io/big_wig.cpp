#include "io/big_wig.hpp"

#include <bigWig.h>

#include "base/error.hpp"
#include "io/file.hpp"

namespace varfed {
namespace {

/// libBigWig prints to standard error when it meets the end of a file, and never sees a cut that
/// takes only the summaries. A whole file ends with the number that it starts with.
void refuse_truncated(const std::string& path) {
  const FileRangeSource file(path);
  Bytes last(4);
  if (file.size() < 64) throw Error("{} is truncated, or is a pipe: bigWig needs a file", path);
  Bytes head(6);
  file.read_at(0, head);
  file.read_at(file.size() - last.size(), last);
  const bool has_end_mark = head[4] >= 4;
  if (has_end_mark && ByteReader(last, path).get<uint32_t>() != big_wig_magic) {
    throw Error("{} is truncated", path);
  }
}

}  // namespace

struct BigWig::File {
  std::unique_ptr<bigWigFile_t, decltype(&bwClose)> handle{nullptr, bwClose};
};

BigWig::BigWig(std::string path) : path_(std::move(path)), file_(std::make_unique<File>()) {
  refuse_truncated(path_);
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
