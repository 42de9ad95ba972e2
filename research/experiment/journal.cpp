#include "research/experiment/journal.hpp"

#include "base/error.hpp"
#include "base/random.hpp"

namespace varfed::research {
namespace {

constexpr std::string_view magic = "varfed tasks";
constexpr uint32_t format_version = 1;

struct RecordHead {
  uint32_t task;
  uint32_t size;
  uint64_t checksum;
};

}  // namespace

Bytes journal_record(size_t task, ByteView result) {
  ByteWriter out;
  out.put(RecordHead{static_cast<uint32_t>(task), static_cast<uint32_t>(result.size()),
                     hash_text(as_text(result), task)});
  out.put_raw(result);
  return out.take();
}

Bytes save_journal(uint64_t fingerprint, const TaskResults& results) {
  ByteWriter out;
  out.put_raw(as_bytes(magic));
  out.put(format_version);
  out.put(fingerprint);
  for (const auto& [task, result] : results) out.put_raw(journal_record(task, result));
  return out.take();
}

Journal load_journal(ByteView file, const std::string& name) {
  if (!as_text(file).starts_with(magic)) throw Error("{} holds no results of tasks", name);
  ByteReader in(file.subspan(magic.size()), name);
  if (in.get<uint32_t>() != format_version) throw Error("{} is from a later release", name);
  Journal journal{.fingerprint = in.get<uint64_t>(), .whole = false};
  while (in.remaining() >= sizeof(RecordHead)) {
    const auto head = in.get<RecordHead>();
    if (head.size > in.remaining()) return journal;
    const ByteView result = in.get_raw(head.size);
    if (hash_text(as_text(result), head.task) != head.checksum) return journal;
    journal.results[head.task].assign(result.begin(), result.end());
  }
  journal.whole = in.remaining() == 0;
  return journal;
}

}  // namespace varfed::research
