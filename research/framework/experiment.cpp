#include "research/framework/experiment.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "io/table_layout.hpp"

namespace varfed::research {
namespace {

constexpr size_t most_tasks = 1'000'000;

uint64_t hash_values(const std::vector<float>& values, uint64_t hash) {
  for (const float value : values) hash = mix(hash + golden_gamma + std::bit_cast<uint32_t>(value));
  return hash;
}

uint64_t hash_rows(const dataset::Labelled& labelled, uint64_t hash) {
  for (const dataset::Dataset& data : labelled.datasets) {
    hash = hash_values(data.values, hash);
    for (size_t row = 0; row < data.size(); ++row) {
      const dataset::RowInfo& info = data.info[row];
      hash = mix(mix(hash_text(info.site, hash), info.identity), info.patient + data.labels[row]);
    }
  }
  for (const dataset::ComparedColumn& column : labelled.compared)
    hash = hash_values(column.scores, hash);
  return hash;
}

const PartKind& kind_of(Spec& part, std::span<const PartKind> kinds) {
  const std::string name = part.word("kind");
  std::vector<std::string> names;
  for (const PartKind& kind : kinds) {
    if (kind.name == name) return kind;
    names.emplace_back(kind.name);
  }
  part.refuse("kind", "one of " + join(names, ", "));
}

}  // namespace

const dataset::Dataset& chosen_class(Spec& spec, const dataset::Labelled& labelled) {
  const std::string wanted = spec.word("class", "");
  std::vector<std::string> names;
  for (const dataset::Dataset& data : labelled.datasets) {
    names.emplace_back(name_of(data.variant_class));
    if (io::same_name(names.back(), wanted) || (wanted.empty() && labelled.datasets.size() == 1))
      return data;
  }
  spec.refuse("class", "one that the data has: " + (names.empty() ? "none" : join(names, ", ")));
}

Experiment::Experiment(Spec file, std::span<const PartKind> kinds, const Reader& read,
                       const ModelReader& read_model)
    : heading_{file.word("title", "Experiment"), file.word("text", "")},
      fingerprint_(hash_text(file.json(), hash_text(VARFED_VERSION))) {
  if (file.number("version", 1, 1, 1e9) != 1) file.refuse("version", "1 for this release");
  Spec entries = file.object("data");
  Spec shared = file.object("shared");
  std::vector<Spec> parts = file.objects("parts");
  PartContext context{.seed = file.count("seed", 1, 0, UINT32_MAX)};
  file.refuse_unread();
  if (parts.empty()) file.refuse("parts", "a list of at least one part");

  context.data = [&](const std::string& name,
                     const std::vector<dataset::ClassSchema>& schemas) -> const dataset::Labelled& {
    for (const LoadedData& loaded : data_) {
      if (loaded.name == name && loaded.schemas == schemas) return *loaded.labelled;
    }
    if (!entries.has(name)) throw Error("{}: there is no entry {}", entries.place(), quote(name));
    Spec entry = entries.object(name);
    data_.push_back({name, schemas, std::make_unique<dataset::Labelled>(read(entry, schemas))});
    fingerprint_ = hash_rows(*data_.back().labelled, fingerprint_);
    return *data_.back().labelled;
  };
  context.model = [&](Spec& part, const std::string& key) {
    if (!read_model) part.refuse(key, "left out, since no model can be opened here");
    auto model = read_model(part, key);
    fingerprint_ = hash_text(model->hash, fingerprint_);
    return model;
  };
  for (Spec& part : parts) {
    for (const std::string& name : part.words("use")) {
      if (!shared.has(name)) throw Error("{}: \"shared\" has no {}", part.place(), quote(name));
      part.inherit(shared.object(name));
    }
    try {
      parts_.push_back({part.word("title", ""), kind_of(part, kinds).plan(part, context)});
    } catch (const UsageError& error) {  // a learner's, which does not know the place
      throw Error("{}: {}", part.place(), error.what());
    }
    part.refuse_unread();
    task_count_ += parts_.back().part.tasks;
    if (task_count_ > most_tasks) throw Error("{}: over {} tasks", file.place(), most_tasks);
  }
}

Bytes Experiment::run_task(size_t index) const {
  auto planned = parts_.begin();
  for (; index >= planned->part.tasks; ++planned) index -= planned->part.tasks;
  return planned->part.run(index);
}

Findings Experiment::report(std::span<const Bytes> results) const {
  Findings findings = heading_;
  for (const auto& [title, part] : parts_) {
    findings.sections.push_back(part.report(results.first(part.tasks)));
    if (!title.empty()) findings.sections.back().title = title;
    results = results.subspan(part.tasks);
  }
  return findings;
}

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
