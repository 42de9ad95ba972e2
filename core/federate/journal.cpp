#include "federate/journal.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "federate/document.hpp"
#include "io/checksum.hpp"
#include "privacy/crypto.hpp"

namespace varfed::federate {
namespace {

/// With its own checksum, a damaged size cannot pass for a record that was cut short.
struct Header {
  uint32_t size = 0;
  uint32_t check = 0;
  bool sound() const {
    return check == io::crc_of(privacy::bytes_of(size)) && size <= largest_journal_record;
  }
};

/// Some file systems leave zeros where a write was under way.
bool only_zeros_from(const io::RangeSource& journal, uint64_t offset) {
  if (journal.size() - offset > 2 * largest_journal_record) return false;
  Bytes rest(journal.size() - offset);
  journal.read_at(offset, rest);
  return std::ranges::all_of(rest, [](uint8_t byte) { return byte == 0; });
}

}  // namespace

Bytes frame_record(ByteView record) {
  const auto size = static_cast<uint32_t>(record.size());
  Bytes framed;
  framed.reserve(sizeof(Header) + record.size() + sizeof(uint32_t));
  const auto append = [&](ByteView part) { framed.insert(framed.end(), part.begin(), part.end()); };
  append(privacy::bytes_of(Header{size, io::crc_of(privacy::bytes_of(size))}));
  append(record);
  append(privacy::bytes_of(io::crc_of(record)));
  return framed;
}

ByteView take_record(ByteReader& framed) {
  const auto header = framed.get<Header>();
  if (!header.sound()) framed.fail("a record's size is wrong");
  const ByteView record = framed.get_raw(header.size);
  if (framed.get<uint32_t>() != io::crc_of(record)) framed.fail("a record's checksum is wrong");
  return record;
}

uint64_t scan_journal(const io::RangeSource& journal,
                      const std::function<void(ByteView, uint64_t)>& use) {
  uint64_t offset = 0;
  const auto damaged = [&] {
    return Error("{} is damaged at byte {}, or is another kind of file", journal.name(), offset);
  };
  Bytes body;
  while (journal.size() - offset >= sizeof(Header)) {
    Header header;
    journal.read_at(offset, {reinterpret_cast<uint8_t*>(&header), sizeof header});
    if (!header.sound()) {
      if (only_zeros_from(journal, offset)) break;
      throw damaged();
    }
    const uint64_t end = offset + sizeof header + header.size + sizeof(uint32_t);
    if (end > journal.size()) break;
    body.resize(header.size + sizeof(uint32_t));
    journal.read_at(offset + sizeof header, body);
    ByteReader in(body, journal.name());
    const ByteView record = in.get_raw(header.size);
    const auto stated = in.get<uint32_t>();
    if (stated != io::crc_of(record)) {
      if (end == journal.size() && stated == 0) break;
      throw damaged();
    }
    use(record, end);
    offset = end;
  }
  return offset;
}

std::string_view irreplaceable_kind(std::string_view start) {
  if (start.size() >= sizeof(Header) && ByteReader(as_bytes(start), "").get<Header>().sound()) {
    return "a study's log or record";
  }
  const auto holds = [start](std::string_view words) {
    return start.find(words) != std::string_view::npos;
  };
  // An editor may have put a byte-order mark or spaces before the brace.
  const auto is = [&](Format format) {
    return start.find('{') < 8 && holds(text("\"{}\"", format.name));
  };
  if (is(key_format) || holds("PRIVATE KEY-----")) return "a secret key";
  if (is(ledger_format)) return "a privacy ledger";
  return is(study_format) ? "a study file" : "";
}

}  // namespace varfed::federate
