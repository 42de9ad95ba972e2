#pragma once

#include <functional>

#include "io/source.hpp"

// Records appended to a file, so that a crash in mid-write loses at most the one being written.
// Each is: its size (u32), the CRC-32 of that size, its bytes, and their CRC-32.
namespace varfed::federate {

inline constexpr size_t largest_journal_record = 17 << 20;

Bytes frame_record(ByteView record);

/// The next record of some that frame_record made.
ByteView take_record(ByteReader& framed);

/// Calls use(record, offset of its end) for each, and returns the size that they take up. What
/// follows that is a torn write, to be cut off. Damage anywhere else throws.
uint64_t scan_journal(const io::RangeSource& journal,
                      const std::function<void(ByteView, uint64_t)>& use);

/// Such as "a secret key", if `start` is the first kilobyte of a file that a study cannot do
/// without. Otherwise empty.
std::string_view irreplaceable_kind(std::string_view start);

}  // namespace varfed::federate
