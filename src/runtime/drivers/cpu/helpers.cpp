#include "runtime/drivers/cpu/helpers.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace gridkiln::cpu {
namespace {

class Helpers {
public:
  void run(unsigned count, const std::function<void(unsigned)> &work) {
    Request request = {.work = work, .count = count};
    std::unique_lock lock(mutex);
    startThreads(count - 1);
    open.push_back(&request);
    lock.unlock();
    for (unsigned i = 1; i < count; ++i) posted.notify_one();
    work(0);
    lock.lock();
    std::erase(open, &request);
    finished.wait(lock, [&] { return request.running == 0; });
  }

private:
  struct Request {
    const std::function<void(unsigned)> &work;
    unsigned count;
    unsigned taken = 1;
    unsigned running = 0;
  };

  void startThreads(unsigned wanted) {
    try {
      for (; threadCount < wanted; ++threadCount) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error &) {
      return; // The caller does the work with those there are.
    }
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex);
    while (true) {
      posted.wait(lock, [&] { return !open.empty(); });
      Request &request = *open.front();
      const unsigned index = request.taken++;
      if (request.taken == request.count) open.erase(open.begin());
      ++request.running;
      lock.unlock();
      request.work(index);
      lock.lock();
      if (--request.running == 0) finished.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable posted, finished;
  std::vector<Request *> open;
  unsigned threadCount = 0;
};

} // namespace

unsigned workerLimit() {
  static const unsigned limit = [] {
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    const char *setting = std::getenv("GRIDKILN_THREADS");
    const long cap = setting ? std::strtol(setting, nullptr, 10) : 0;
    return static_cast<unsigned>(cap > 0 ? std::min(cap, cores) : cores);
  }();
  return limit;
}

void runWithHelpers(unsigned count, const std::function<void(unsigned)> &work) {
  if (count <= 1) return work(0);
  // Never destroyed: its threads outlive `main`, and after a fork there are none to join.
  static auto *const helpers = new Helpers;
  helpers->run(count, work);
}

} // namespace gridkiln::cpu
