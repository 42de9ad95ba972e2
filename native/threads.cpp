#include "threads.hpp"

#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace varfed::native {
namespace {

class ThreadPool {
 public:
  explicit ThreadPool(int64_t threads) {
    for (int64_t helper = 1; helper < threads; ++helper) {
      helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
    }
  }

  void run(size_t count, const std::function<void(size_t)>& task) {
    if (count < 2 || busy_.exchange(true)) {
      run_in_order(count, task);
      return;
    }
    std::unique_lock lock(mutex_);
    task_ = &task;
    next_ = 0;
    count_ = count;
    work_waiting_.notify_all();
    work(lock);
    all_finished_.wait(lock, [this] { return running_ == 0; });
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    busy_ = false;
    if (failure) std::rethrow_exception(failure);
  }

 private:
  void help(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (work_waiting_.wait(lock, stop, [this] { return next_ < count_; })) work(lock);
  }

  void work(std::unique_lock<std::mutex>& lock) {
    while (next_ < count_) {
      const size_t index = next_++;
      ++running_;
      lock.unlock();
      std::exception_ptr failure;
      try {
        (*task_)(index);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (failure && !failure_) failure_ = failure;
      if (failure) next_ = count_;
      if (--running_ == 0) all_finished_.notify_one();
    }
  }

  std::atomic<bool> busy_ = false;
  std::mutex mutex_;
  std::condition_variable_any work_waiting_;
  std::condition_variable all_finished_;
  const std::function<void(size_t)>* task_ = nullptr;
  size_t next_ = 0;
  size_t count_ = 0;
  size_t running_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;  // last, so that they stop before the rest goes
};

}  // namespace

int64_t available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

Option threads_option(int64_t& threads) {
  return {.names = "-t,--threads",
          .target = &threads,
          .help = "Threads to use (default: all cores)",
          .value_name = "N",
          .range = {{1, 1024}}};
}

ParallelFor thread_pool(int64_t threads) {
  if (threads <= 1) return run_in_order;
  return [pool = std::make_shared<ThreadPool>(threads)](size_t count, const auto& task) {
    pool->run(count, task);
  };
}

}  // namespace varfed::native
