// What the CPU device costs besides its kernels' own work: threads, launches, compiling and memory.
#include "cpu_suite.h"
#include "gridkiln/jit.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

namespace gridkiln::bench {
namespace {

/// The device reads its number of threads once, so each number needs a process.
nlohmann::json timesWithThreads(unsigned threads, const std::vector<std::string> &kernels, bool quick) {
  const std::string file = scratchFolder() / "threads.json";
  std::vector<std::string> command = {"env",
                                      "GRIDKILN_THREADS=" + std::to_string(threads),
                                      installed("bin/gridkiln-bench"),
                                      "--suite=cpu",
                                      "--alone",
                                      "--json=" + file};
  if (quick) command.emplace_back("--quick");
  for (const std::string &kernel : kernels) command.push_back("--kernel=" + kernel);
  runPipeline({command});
  return nlohmann::json::parse(std::ifstream(file));
}

void measureTwoThreads(Report &report) {
  if (threadCount() < 2) return Report::skip("two threads against one", "the device has one thread");
  const std::vector<std::string> kernels = {"matmul", "nbody", "blackscholes", "mandelbrot"};
  const nlohmann::json one = timesWithThreads(1, kernels, report.quick),
                       two = timesWithThreads(2, kernels, report.quick);
  for (std::size_t i = 0; i < kernels.size(); ++i)
    report.add(kernels[i] + "/two threads over one", "x",
               one[i]["value"].get<double>() / two[i]["value"].get<double>());
}

/// From IR, since Clang's time would hide the difference.
void measureCompiles(Report &report) {
  std::vector<double> ratios;
  for (const Benchmark &benchmark : cpuBenchmarks()) {
    if (report.quick && !benchmark.inQuickRun) continue;
    Job cuda = jobFor(benchmark.name),
        job = {.source = {"k.ll"}, .target = "cpu", .options = {.format = Format::Object}};
    cuda.target = "cpu";
    cuda.hooks.afterStage = [&](std::string_view, const std::function<std::string()> &ir) {
      if (job.source.bytes.empty()) job.source.bytes = ir();
    };
    const Run vector = [&] { compile(job); }, scalar = [&] { ScalarPath(), compile(job); };
    ScalarPath(), compile(cuda);
    const std::vector<double> times = race(report.quick ? 1 : 7, {vector, scalar}, /*quantile=*/0);
    report.add(benchmark.name + "/compile", "ms", times[0]);
    report.add(benchmark.name + "/compile time over scalar", "x", ratios.emplace_back(times[0] / times[1]));
  }
  report.add("compile time over scalar, geometric mean", "x", geometricMean(ratios));
  report.add("compile time over scalar, highest", "x", std::ranges::max(ratios));
}

Function load(const std::string &source) {
  return compileAndLoad(Device("cpu"), {.source = {"k.cu", source}}).function();
}

void measureLaunchCosts(Report &report) {
  constexpr int calls = 500;
  const Device device("cpu");
  const Stream stream(device);
  const Function empty = load("__global__ void empty(int *) {}");
  const Function count = load(R"(__global__ void count(int *totals) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1024; i += gridDim.x * blockDim.x) ++totals[i]; })");
  const Buffer totals = Buffer::from(device, std::vector<int>(1024));
  int counted = 0;
  const auto repeated = [&](const Function &kernel, unsigned blocks, unsigned threads) -> Run {
    return [&, blocks, threads] {
      for (int call = 0; call < calls; ++call) {
        stream.launch(kernel, {.grid = blocks, .block = threads}, totals);
        stream.synchronize();
      }
      if (&kernel == &count) counted += calls;
    };
  };
  const std::vector<double> times =
      race(report.quick ? 11 : 101, {repeated(empty, 1, 1), repeated(empty, 4, 256), repeated(count, 4, 256)});
  if (totals.read<int>() != std::vector<int>(1024, counted))
    throw std::runtime_error("wrong result: launches were lost");
  const char *const names[] = {"empty, 1 thread", "empty, 4 blocks of 256", "1024 additions"};
  for (std::size_t i = 0; i < times.size(); ++i)
    report.add(std::string("launch and synchronize/") + names[i], "us", times[i] * 1000 / calls);
}

/// How far the task takes the process's resident memory above where it was.
double kibibytesAddedBy(const Run &task) {
  const auto peak = [] {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;)
      if (word == "VmHWM:" && status >> kibibytes) return kibibytes;
    throw std::runtime_error("cannot read the peak of resident memory");
  };
  std::ofstream("/proc/self/clear_refs") << 5; // Lowers the peak to the present size.
  const double before = peak();
  task();
  return std::max(peak() - before, 0.0);
}

void measureGridMemory(Report &report) {
  const Function kernel = load(R"(__global__ void exchange(unsigned *total) {
    __shared__ unsigned ranks[64];
    ranks[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(total, ranks[1]); })");
  const Buffer total = Buffer::from(Device("cpu"), std::array{0U});
  unsigned expected = 0;
  for (const unsigned blocks : {1U << 10, 1U << 18}) {
    expected += blocks;
    report.add("memory added by a grid of " + std::to_string(blocks) + " blocks", "KiB", kibibytesAddedBy([&] {
                 kernel({.grid = blocks, .block = 64}, total);
                 if (total.read<unsigned>()[0] != expected) throw std::runtime_error("wrong result: blocks were lost");
               }));
  }
}

} // namespace

void measureCpuCosts(Report &report) {
  measureTwoThreads(report);
  measureLaunchCosts(report);
  measureCompiles(report);
  measureGridMemory(report);
}

} // namespace gridkiln::bench
