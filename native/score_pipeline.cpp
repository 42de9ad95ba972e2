#include "score_pipeline.hpp"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "console.hpp"
#include "threads.hpp"

namespace varfed::native {
namespace {

/// Every thread reads a chunk, scores it, and hands it in. Whichever holds the next chunk due
/// writes it and any that wait behind it, so no thread idles while there is work.
class Pipeline {
 public:
  Pipeline(io::VariantReader& reader, const score::ScoreJob& job, score::OutputFormat format,
           int64_t threads, OutputFile& output)
      : reader_(reader),
        job_(job),
        format_(format),
        most_waiting_(4 * static_cast<size_t>(threads)),
        output_(output) {}

  void work() {
    score::Scorer scorer(job_);
    score::ResultWriter writer(job_, format_);
    io::Chunk chunk;
    Done done;
    for (size_t number = 0; read(chunk, number, done.failure); hand_in(number, done)) {
      if (done.failure) continue;
      try {
        const score::ScoredChunk& scored = scorer.score(chunk);
        writer.write(scored, done.text);
        done.tally = scored.tally;
      } catch (...) {
        done.failure = std::current_exception();
      }
      if (!writer.undeclared().empty()) declare(writer.undeclared());
    }
  }

  score::Tally finish() {
    if (failure_) std::rethrow_exception(failure_);
    if (!started_) start_output();
    score::ResultWriter writer(job_, format_);
    output_.write(as_bytes(writer.end()));
    if (!output_.is_stream() && undeclared_.size() > declared_at_start_) {
      output_.replace_start(start_size_, as_bytes(writer.start(undeclared_)));
    }
    return tally_;
  }

 private:
  struct Done {
    QuickText text;
    score::Tally tally;
    std::exception_ptr failure;
  };

  bool read(io::Chunk& chunk, size_t& number, std::exception_ptr& failure) {
    const std::scoped_lock lock(reading_);
    if (input_ended_) return false;
    try {
      input_ended_ = stopped_ || !reader_.next_chunk(chunk);
      if (input_ended_) return false;
    } catch (...) {
      failure = std::current_exception();
      input_ended_ = true;
    }
    number = chunks_read_++;
    return true;
  }

  void declare(const score::Declarations& more) {
    const std::scoped_lock lock(declaring_);
    undeclared_.insert(more.begin(), more.end());
  }

  void hand_in(size_t number, Done& done) {
    std::unique_lock lock(ordering_);
    progressed_.wait(lock, [&] { return number < next_due_ + most_waiting_; });
    waiting_.emplace(number, std::exchange(done, {}));
    while (auto due = waiting_.extract(next_due_)) {
      lock.unlock();
      try {
        if (!stopped_) write(due.mapped());
      } catch (...) {
        failure_ = std::current_exception();
        stopped_ = true;
      }
      lock.lock();
      spare_texts_.push_back(std::move(due.mapped().text));
      ++next_due_;
      progressed_.notify_all();
    }
    if (spare_texts_.empty()) return;
    done.text = std::move(spare_texts_.back());
    spare_texts_.pop_back();
  }

  void write(const Done& done) {
    if (done.failure) std::rethrow_exception(done.failure);
    tally_.add(done.tally);
    if (job_.pack != nullptr) tally_.check_build(job_.input_name, *job_.pack);
    if (next_due_ % 64 == 63) show_progress(text("{} alleles", tally_.alleles()));
    if (started_) {
      output_.write(as_bytes(done.text.view()));
      return;
    }
    // A stream cannot take back scores that turn out to be of the wrong build, or of a short file
    // that turns out to be malformed.
    constexpr size_t least_held = size_t{1} << 20;
    constexpr size_t most_held = size_t{64} << 20;
    held_ += done.text.view();
    const bool settled = job_.pack == nullptr || tally_.settles_build();
    if (!output_.is_stream() || held_.size() > (settled ? least_held : most_held)) start_output();
  }

  void start_output() {
    std::unique_lock lock(declaring_);
    const std::string start = score::ResultWriter(job_, format_).start(undeclared_);
    declared_at_start_ = undeclared_.size();
    lock.unlock();
    start_size_ = start.size();
    output_.write(as_bytes(start));
    output_.write(as_bytes(std::exchange(held_, {})));
    started_ = true;
  }

  io::VariantReader& reader_;
  const score::ScoreJob& job_;
  score::OutputFormat format_;
  size_t most_waiting_;
  OutputFile& output_;
  std::atomic<bool> stopped_ = false;

  std::mutex reading_;
  size_t chunks_read_ = 0;
  bool input_ended_ = false;

  std::mutex declaring_;
  score::Declarations undeclared_;

  std::mutex ordering_;
  std::condition_variable progressed_;
  std::map<size_t, Done> waiting_;
  std::vector<QuickText> spare_texts_;
  size_t next_due_ = 0;

  // Touched only by the thread that holds the chunk due.
  score::Tally tally_;
  std::string held_;
  bool started_ = false;
  size_t start_size_ = 0;
  size_t declared_at_start_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

score::Tally score_stream(io::VariantReader& reader, const score::ScoreJob& job,
                          score::OutputFormat format, int64_t threads, OutputFile& output) {
  Pipeline pipeline(reader, job, format, threads, output);
  thread_pool(threads)(static_cast<size_t>(threads), [&](size_t) { pipeline.work(); });
  return pipeline.finish();
}

}  // namespace varfed::native
