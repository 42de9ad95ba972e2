#include "io/big_wig_checks.hpp"

#include <array>
#include <set>

#include "base/error.hpp"
#include "io/big_wig.hpp"

namespace varfed::io {
namespace {

// Where the header keeps each field.
constexpr uint64_t version_at = 4, zoom_count_at = 6, contigs_at = 8, index_at = 24,
                   summary_at = 44, buffer_size_at = 52, header_size = 64;

/// One part of the file, whose name goes into the refusal.
struct Part {
  const RangeSource& file;
  std::string_view name;

  void require(bool sound) const {
    if (!sound) throw Error("{} is damaged: its {} cannot be read", file.name(), name);
  }
  void require_inside(uint64_t offset, uint64_t size) const {
    require(offset <= file.size() && size <= file.size() - offset);
  }
  Bytes read(uint64_t offset, uint64_t size) const {
    require_inside(offset, size);
    Bytes bytes(static_cast<size_t>(size));
    file.read_at(offset, bytes);
    return bytes;
  }
  template <Plain T>
  T at(uint64_t offset) const {
    return ByteReader(read(offset, sizeof(T)), file.name()).get<T>();
  }

  /// The contigs and the index are both trees. An entry is a key and then a child's offset or, in a
  /// leaf, a value, which `visit` reads.
  void walk(uint64_t root, size_t key_size, size_t value_size,
            const std::function<void(ByteReader&)>& visit) const {
    uint64_t walked = 0;
    for (std::vector<std::pair<uint64_t, int>> waiting{{root, 0}}; !waiting.empty();) {
      const auto [node, depth] = waiting.back();
      waiting.pop_back();
      const bool is_leaf = at<uint8_t>(node) != 0;
      const uint64_t entry_size = key_size + (is_leaf ? value_size : sizeof node);
      const Bytes entries = read(node + 4, at<uint16_t>(node + 2) * entry_size);
      walked += entries.size();
      require(depth < 32 && walked <= file.size());
      for (ByteReader in(entries, file.name()); in.remaining() > 0;) {
        in.get_raw(key_size);
        if (is_leaf) {
          visit(in);
        } else {
          waiting.emplace_back(in.get<uint64_t>(), depth + 1);
          require(waiting.back().first != 0);  // the library would go back to the root
        }
      }
    }
  }
};

/// A whole file ends with the number that it starts with. The library would not see a cut that
/// takes only the zoom levels.
void check_header(const Part& header) {
  const RangeSource& file = header.file;
  if (file.size() < header_size) {
    throw Error("{} is truncated, or is a pipe: bigWig needs a file", file.name());
  }
  const bool has_end_mark = header.at<uint16_t>(version_at) >= 4;
  if (has_end_mark && header.at<uint32_t>(file.size() - 4) != big_wig_magic) {
    throw Error("{} is truncated", file.name());
  }
  constexpr uint64_t zoom_size = 24, summary_size = 40;
  header.require_inside(header_size, header.at<uint16_t>(zoom_count_at) * zoom_size);
  header.require_inside(header.at<uint64_t>(summary_at), summary_size);
}

void check_contigs(const Part& contigs) {
  const auto tree = contigs.at<uint64_t>(contigs_at);
  contigs.require(contigs.at<uint32_t>(tree) == 0x78ca8c91);
  const auto name_size = contigs.at<uint32_t>(tree + 8);
  const auto count = contigs.at<uint64_t>(tree + 16);
  contigs.require(name_size <= 4096);
  std::set<uint32_t> numbers;
  contigs.walk(tree + 32, name_size, 8, [&](ByteReader& entry) {
    const auto [number, length] = entry.get<std::array<uint32_t, 2>>();
    contigs.require(number < count && numbers.insert(number).second);
  });
  contigs.require(numbers.size() == count);
}

/// zlib's checksum and `largest_big_wig_block` do this job for compressed blocks.
void check_plain_block(const Part& values, uint64_t offset, uint64_t size) {
  constexpr std::array<uint64_t, 4> record_sizes{0, 12, 8, 4};
  const auto type = values.at<uint8_t>(offset + 20);
  values.require(type > 0 && type < record_sizes.size() &&
                 24 + values.at<uint16_t>(offset + 22) * record_sizes[type] <= size);
}

void check_index(const Part& index) {
  const auto tree = index.at<uint64_t>(index_at);
  index.require(index.at<uint32_t>(tree) == 0x2468ace0);
  const bool compressed = index.at<uint32_t>(buffer_size_at) > 0;
  index.walk(tree + 48, 16, 16, [&](ByteReader& entry) {
    const auto [offset, size] = entry.get<std::array<uint64_t, 2>>();
    index.require_inside(offset, size);
    if (!compressed) check_plain_block({index.file, "values"}, offset, size);
  });
}

}  // namespace

void check_big_wig(const RangeSource& file) {
  check_header({file, "header"});
  check_contigs({file, "list of contigs"});
  check_index({file, "index"});
}

}  // namespace varfed::io
