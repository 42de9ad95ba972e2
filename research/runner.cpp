#include "research/runner.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "console.hpp"
#include "data_options.hpp"
#include "io/file.hpp"
#include "output_file.hpp"
#include "research/federated/parts.hpp"
#include "research/framework/experiment.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

namespace fs = std::filesystem;

constexpr size_t largest_journal = size_t{1} << 31;

/// A path of the experiment file's: from its own folder, or from a variable's, as in $DATA/a.tsv.
std::string resolve(std::string_view path, const fs::path& folder, const research::Spec& entry) {
  if (!path.starts_with('$')) return folder / path;
  const std::string name(take_until(path, '/').substr(1));
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) throw Error("{}: the variable {} is not set", entry.place(), quote(name));
  return path.empty() ? fs::path(value) : fs::path(value) / path;
}

/// The option --site-column is the key "site_column".
void read_option(const Option& option, research::Spec& entry) {
  std::string key = option.names.substr(2);
  std::ranges::replace(key, '-', '_');
  const auto [least, most] = option.range.value_or(std::pair(0, 1e9));
  std::visit(
      [&]<class T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
          *target = entry.flag(key, false);
        } else if constexpr (std::is_same_v<T, std::string>) {
          *target = entry.word(key, "");
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          *target = entry.words(key);
        } else if (const double value = entry.number(key, 0, least, most); entry.has(key)) {
          *target = value;
        }
      },
      option.target);
}

dataset::Labelled read_entry(research::Spec& entry,
                             const std::vector<dataset::ClassSchema>& schemas,
                             const fs::path& folder) {
  DataOptions data;
  for (const auto& options : {data.row_options(), data.filter_options(), data.feature_options()}) {
    for (const Option& option : options) read_option(option, entry);
  }
  data.labelled.compared_columns = entry.words("compare");
  data.labelled.schemas = schemas;
  if (schemas.size() == 1 && schemas[0].variant_class != features::VariantClass::any) {
    data.classes = {std::string(name_of(schemas[0].variant_class))};
  }
  for (const std::string& file : entry.words("files")) {
    data.paths.push_back(resolve(file, folder, entry));
  }
  entry.refuse_unread();
  if (data.paths.empty()) entry.refuse("files", "a list of at least one file");
  if (!data.pack_path.empty()) data.pack_path = resolve(data.pack_path, folder, entry);
  return data.read();
}

research::Spec read_spec(const std::string& path) {
  return research::parse_spec(as_text(io::read_file(path, research::longest_experiment_file)),
                              path);
}

/// With the "data" and "shared" of its "base".
research::Spec read_experiment(const std::string& path) {
  research::Spec file = read_spec(path);
  if (!file.has("base")) return file;
  research::Spec base = read_spec(resolve(file.word("base"), fs::path(path).parent_path(), file));
  for (const char* key : {"data", "shared"}) file.inherit_under(key, base);
  base.refuse_unread();
  return file;
}

/// Tasks are dealt out in turn, so each shard has its share of every part.
struct Shard {
  size_t index = 0;
  size_t count = 1;
};

Shard parse_shard(const std::string& given) {
  if (given.empty()) return {};
  std::string_view rest = given;
  const int64_t number = parse_integer(take_until(rest, '/')).value_or(0);
  const int64_t count = parse_integer(rest).value_or(0);
  if (number < 1 || number > count || count > 1'000'000) {
    throw UsageError("--shard: {} is not I/N, with I from 1 to N", quote(given));
  }
  return {static_cast<size_t>(number - 1), static_cast<size_t>(count)};
}

research::TaskResults merge_shards(const research::Experiment& experiment,
                                   const std::vector<std::string>& paths) {
  research::TaskResults results;
  for (const std::string& path : paths) {
    research::Journal shard = research::load_journal(io::read_file(path, largest_journal), path);
    if (!shard.whole) throw Error("{} is damaged or cut short", path);
    if (shard.fingerprint != experiment.fingerprint()) {
      throw Error("{} comes from another experiment file, other data or another release", path);
    }
    results.merge(shard.results);
  }
  for (size_t task = 0; task < experiment.task_count(); ++task) {
    if (!results.contains(task)) throw Error("a shard is missing: none holds task {}", task + 1);
  }
  return results;
}

research::TaskResults results_so_far(const research::Experiment& experiment,
                                     const std::string& path) {
  if (!fs::exists(path)) return {};
  research::Journal journal = research::load_journal(io::read_file(path, largest_journal), path);
  if (journal.fingerprint != experiment.fingerprint()) {
    throw Error(
        "{} holds unfinished work on another experiment file, other data or another "
        "release; delete it to start afresh, or name another output",
        path);
  }
  say(text("resuming: {} tasks are done already", journal.results.size()));
  return std::move(journal.results);
}

/// Runs the shard's tasks that the journal at `path` lacks, and appends each result to it.
research::TaskResults run_tasks(const research::Experiment& experiment, Shard shard,
                                const std::string& path, int64_t threads) {
  research::TaskResults results = results_so_far(experiment, path);
  write_file(path,
             research::save_journal(experiment.fingerprint(), results));  // without a cut record
  const io::FileHandle journal(std::fopen(path.c_str(), "ab"));
  std::vector<size_t> wanted;
  for (size_t task = shard.index; task < experiment.task_count(); task += shard.count) {
    if (!results.contains(task)) wanted.push_back(task);
  }
  std::mutex mutex;
  size_t done = 0;
  thread_pool(threads)(wanted.size(), [&](size_t place) {
    Bytes result = experiment.run_task(wanted[place]);
    const Bytes record = research::journal_record(wanted[place], result);
    const std::scoped_lock lock(mutex);
    if (!journal || std::fwrite(record.data(), record.size(), 1, journal.get()) != 1 ||
        std::fflush(journal.get()) != 0) {
      throw Error("cannot write {}: {}", path, std::generic_category().message(errno));
    }
    results[wanted[place]] = std::move(result);
    ++done;
    // A log gets a line for each tenth.
    const bool logged = isatty(STDERR_FILENO) == 0 && done * 10 % wanted.size() < 10;
    (logged ? say : show_progress)(text("{} of {} tasks done", done, wanted.size()));
  });
  return results;
}

std::string without_report_ending(const std::string& output) {
  const fs::path ending = fs::path(output).extension();
  return ending == ".html" || ending == ".json" ? fs::path(output).replace_extension().string()
                                                : output;
}

void write_report(const research::Experiment& experiment, research::TaskResults results,
                  const std::string& stem) {
  std::vector<Bytes> in_order(experiment.task_count());
  for (size_t task = 0; task < in_order.size(); ++task) in_order[task] = std::move(results[task]);
  const research::Findings findings = experiment.report(in_order);
  OutputFile json(stem + ".json");
  json.write(as_bytes(research::findings_json(findings)));
  write_file(stem + ".html", as_bytes(research::findings_html(findings)));
  json.commit();
  say(text("wrote {0}.html and {0}.json", stem));
}

}  // namespace

std::vector<Option> ExperimentRunner::options() {
  return {
      {"--experiment", &path, "Run this experiment file, and write OUT.html and OUT.json", "FILE"},
      {"--shard", &shard, "Run only the I-th of N shares of it, and write its results", "I/N"},
      {"--merge", &merged, "Report from these shards' results; give it once for each", "FILE"}};
}

bool ExperimentRunner::chosen(const std::vector<Option>& unwanted,
                              const std::vector<Option>& untouched) const {
  if (path.empty()) {
    if (shard.empty() && merged.empty()) return false;
    throw UsageError("--shard and --merge need --experiment");
  }
  for (size_t at = 0; at < unwanted.size(); ++at) {
    const auto differs = [&]<class T>(T* target) {
      return *target != *std::get<T*>(untouched[at].target);
    };
    if (std::visit(differs, unwanted[at].target)) {
      throw UsageError("{} does not go with --experiment, whose file says what to run on what",
                       unwanted[at].names);
    }
  }
  return true;
}

void ExperimentRunner::run(const std::string& output, int64_t threads) const {
  const Shard share = parse_shard(shard);
  if (!shard.empty() && !merged.empty()) throw UsageError("give --shard or --merge, not both");
  if (output.empty() || output == "-")
    throw UsageError("an experiment needs -o with a file's name");
  const std::string stem = shard.empty() ? without_report_ending(output) : output;
  std::vector<std::string> inputs = merged;
  inputs.push_back(path);
  for (const char* ending : {"", ".json", ".html"}) {
    if (shard.empty() == (*ending != '\0')) refuse_to_overwrite(stem + ending, inputs);
  }

  const research::Experiment experiment(
      read_experiment(path), research::all_part_kinds(),
      [&](research::Spec& entry, const std::vector<dataset::ClassSchema>& schemas) {
        return read_entry(entry, schemas, fs::path(path).parent_path());
      },
      [&](research::Spec& part, const std::string& key) {
        const std::string file = resolve(part.word(key), fs::path(path).parent_path(), part);
        return std::make_shared<const model::Model>(open_model(file));
      });
  if (!merged.empty()) {
    write_report(experiment, merge_shards(experiment, merged), stem);
    return;
  }
  const std::string progress = stem + ".progress";
  research::TaskResults results = run_tasks(experiment, share, progress, threads);
  if (shard.empty()) {
    write_report(experiment, std::move(results), stem);
  } else {
    write_file(output, research::save_journal(experiment.fingerprint(), results));
  }
  fs::remove(progress);
}

}  // namespace varfed::native
