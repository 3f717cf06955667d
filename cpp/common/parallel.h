#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace vseg {

// Calls task(i) for each i in [0, count) on at most `threads` threads, the caller's included.
// Tasks must write to separate outputs, which keeps results independent of the thread count.
// Starting a thread costs tens of microseconds, so this suits coarse tasks only.
template <class Task>
void parallel_for(int count, int threads, const Task& task) {
  std::atomic<int> next{0};
  const auto drain = [&] {
    for (int i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::future<void>> workers;
  for (int i = 1; i < std::min(threads, count); ++i) {
    workers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& worker : workers) worker.get();
}

}  // namespace vseg
