// What the cache saves: inside a process, and for a whole one.
#include "runtime_suite.h"

namespace gridkiln::bench {
namespace {

std::string saxpyFile() { return installed("share/gridkiln/kernels/saxpy.ll"); }

void require(bool holds, const std::string &what) {
  if (!holds) throw std::runtime_error("wrong result: " + what);
}

/// Reports the time and the allocations of one call of `hit`, which says whether its result is right.
template <class Hit> double measureHit(Report &report, const std::string &row, int calls, Hit hit) {
  std::size_t allocations = 0;
  bool right = true;
  const double milliseconds = race(report.quick ? 5 : 21, {[&] {
                                     const std::size_t before = allocationCount();
                                     for (int call = 0; call < calls; ++call) right &= hit();
                                     allocations = allocationCount() - before;
                                   }})[0];
  require(right, row);
  report.add(row, "ns", milliseconds * 1e6 / calls);
  report.add(row + ", allocations", "count", double(allocations) / calls);
  return double(allocations) / calls;
}

} // namespace

void measureMemoryHits(Report &report) {
  const Device device("cpu");
  const Job job = {.source = Source::fromFile(saxpyFile()), .target = "sm_90"};
  const JobHandle handle({.source = job.source});
  const Function *const function = &handle.function(device, "saxpy");
  require(function->kernel().name == "saxpy", "the handle's kernel");
  measureHit(report, "memory hit/by handle", 1'000'000, [&] { return &handle.function(device, "saxpy") == function; });

  Job uncached = job;
  uncached.cache = false;
  const Artifact expected = compile(uncached);
  const double allocations = measureHit(report, "memory hit/by job", 200, [&] { return compile(job) == expected; });
  require(allocations > 0, "the count does not see the library's allocations");
  measureHit(report, "memory hit/none, a compile", 2, [&] { return compile(uncached) == expected; });
}

void measureStartUp(Report &report) {
  using Words = std::vector<std::string>;
  const std::string program = installed("bin/gridkiln");
  const Words toPtx = {program, "compile", saxpyFile(), "-t", "sm_90"};
  const Words toResult = {program, "run",   saxpyFile(),  "-d",        "cpu",     "--block", "4",
                          "i32=4", "f32=2", "f32x4=iota", "f32x4=0.5", "--print", "3"};
  Words fromCuda = toResult;
  fromCuda[2] = installed("share/gridkiln/kernels/saxpy.cu");
  const auto uncached = [](Words command) {
    command.emplace_back("--no-cache");
    return command;
  };
  const auto expecting = [](const Words &command, const std::string &output) {
    return [=] { require(runPipeline({command}).output == output, "gridkiln " + command[1]); };
  };
  const std::string ptx = runPipeline({uncached(toPtx)}).output, values = "2.5\n4.5\n6.5\n8.5\n";

  const auto times =
      race(report.quick ? 15 : 101,
           {[&] { runPipeline({{program, "targets"}}); }, expecting(toPtx, ptx), expecting(uncached(toPtx), ptx),
            expecting(toResult, values), expecting(uncached(toResult), values), expecting(uncached(fromCuda), values)});
  report.add("process/bare start-up", "ms", times[0]);
  report.add("process/compile, disk hit", "ms", times[1]);
  report.add("process/compile, disk hit over bare start-up", "ms", times[1] - times[0]);
  report.add("process/compile, uncached", "ms", times[2]);
  report.add("process/first result on cpu, disk hit", "ms", times[3]);
  report.add("process/first result on cpu, disk hit over bare start-up", "ms", times[3] - times[0]);
  report.add("process/first result on cpu, uncached", "ms", times[4]);
  report.add("process/first result on cpu from CUDA C++, uncached", "ms", times[5]);
}

} // namespace gridkiln::bench
