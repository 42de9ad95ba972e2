#include "score_pipeline.hpp"

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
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
  Pipeline(io::VariantReader& reader, int64_t threads, const score::RunTotal& total,
           const Release& release)
      : reader_(reader),
        most_waiting_(4 * static_cast<size_t>(threads)),
        total_(total),
        release_(release) {}

  void work(const score::ScoreJob& job, const ChunkStep& step) {
    score::Scorer scorer(job);
    io::Chunk chunk;
    Done done;
    for (size_t number = 0; read(chunk, number, done.failure); hand_in(number, done)) {
      if (done.failure) continue;
      try {
        const score::ScoredChunk& scored = scorer.score(chunk);
        step(scored, done.text);
        done.tally = scored.tally;
      } catch (...) {
        done.failure = std::current_exception();
      }
    }
  }

  score::Tally finish() {
    if (failure_) std::rethrow_exception(failure_);
    release_held();
    return total_.tally();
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
    const std::string_view part = done.text.view();
    if (total_.add(done.tally, part.size())) {
      release_held();
      release_(part);
    } else {
      held_.emplace_back(part);
    }
    if (next_due_ % 64 == 63) show_progress(text("{} alleles", total_.tally().alleles()));
  }

  void release_held() {
    for (const std::string& part : std::exchange(held_, {})) release_(part);
  }

  io::VariantReader& reader_;
  size_t most_waiting_;
  std::atomic<bool> stopped_ = false;

  std::mutex reading_;
  size_t chunks_read_ = 0;
  bool input_ended_ = false;

  std::mutex ordering_;
  std::condition_variable progressed_;
  std::map<size_t, Done> waiting_;
  std::vector<QuickText> spare_texts_;
  size_t next_due_ = 0;

  // Touched only by the thread that holds the chunk due.
  score::RunTotal total_;
  const Release& release_;
  std::vector<std::string> held_;
  std::exception_ptr failure_;
};

}  // namespace

score::Tally score_chunks(io::VariantReader& reader, const score::ScoreJob& job, int64_t threads,
                          const std::function<ChunkStep()>& make_step, const Release& release,
                          size_t least_held) {
  Pipeline pipeline(reader, threads, score::RunTotal(job.input, least_held), release);
  thread_pool(threads)(static_cast<size_t>(threads),
                       [&](size_t) { pipeline.work(job, make_step()); });
  return pipeline.finish();
}

score::Tally score_stream(io::VariantReader& reader, const score::ScoreJob& job,
                          score::OutputFormat format, int64_t threads, OutputFile& output) {
  std::mutex declaring;
  score::Declarations undeclared;
  const auto make_step = [&]() -> ChunkStep {
    return [&, writer = std::make_shared<score::ResultWriter>(job, format)](
               const score::ScoredChunk& scored, QuickText& out) {
      writer->write(scored, out);
      if (writer->undeclared().empty()) return;
      const std::scoped_lock lock(declaring);
      undeclared.insert(writer->undeclared().begin(), writer->undeclared().end());
    };
  };
  score::ResultWriter ends(job, format);
  std::string start;
  const auto write = [&](std::string_view part) {
    if (start.empty()) {
      const std::scoped_lock lock(declaring);
      output.write(as_bytes(start = ends.start(undeclared)));
    }
    output.write(as_bytes(part));
  };
  // A stream cannot take back the scores of a short file that turns out to be malformed.
  const size_t least_held = output.is_stream() ? size_t{1} << 20 : 0;
  const score::Tally tally = score_chunks(reader, job, threads, make_step, write, least_held);
  write(ends.end());
  if (const std::string whole = ends.start(undeclared); !output.is_stream() && whole != start) {
    output.replace_start(start.size(), as_bytes(whole));
  }
  return tally;
}

}  // namespace varfed::native
