// The cost of a launch and of a synchronization. The CUDA half has run only against a test double of the driver.
#include "runtime/drivers/cuda/api.h"
#include "runtime_suite.h"

#include <dlfcn.h>

namespace gridkiln::bench {
namespace {

constexpr int callsPerRound = 500;

Job countingJob() {
  return {.source = {"count.ll", R"(
    target triple = "nvptx64-nvidia-cuda"
    define ptx_kernel void @count(ptr %total, i32 %step) {
      atomicrmw add ptr %total, i32 %step monotonic
      ret void
    })"}};
}

/// The kernel through Gridkiln.
class Checked {
public:
  explicit Checked(Device device)
      : function(compileAndLoad(device, countingJob()).function()), stream(device),
        total(Buffer::from(device, std::array{0})) {}

  void launch() {
    stream.launch(function, {}, total, 1);
    ++launches;
  }
  void synchronize() const { stream.synchronize(); }

  void expectTotal(int launchesByOthers) const {
    if (total.read<int>()[0] != launches + launchesByOthers)
      throw std::runtime_error("wrong result: launches were lost");
  }

  const Function function;
  const Stream stream;
  const Buffer total;
  int launches = 0;
};

/// The same kernel, stream and buffer through the driver alone.
class Bare {
public:
  explicit Bare(const Checked &peer) : total(peer.total.data()) {
    shape.stream = static_cast<CUstream_st *>(peer.stream.nativeHandle());
    const DeviceProperties &properties = peer.stream.device().properties();
    Job job = countingJob();
    job.target = properties.target;
    job.options.ptxVersion = properties.ptxVersion;
    CUctx_st *context = nullptr;
    CUmod_st *module = nullptr;
    check(find(names.streamGetCtx)(shape.stream, &context));
    check(find(names.ctxSetCurrent)(context));
    check(find(names.moduleLoadDataEx)(&module, compile(job).code.c_str(), 0, nullptr, nullptr));
    check(find(names.moduleGetFunction)(&function, module, "count"));
  }

  void launch() {
    int step = 1;
    void *arguments[] = {static_cast<void *>(&total), &step};
    check(launchKernel(&shape, function, arguments, nullptr));
    ++launches;
  }
  void synchronize() const { check(streamSynchronize(shape.stream)); }

  int launches = 0;

private:
  template <class Signature> Signature *find(const cuda::Entry<Signature> &entry) const {
    return reinterpret_cast<Signature *>(dlsym(library, entry.symbol));
  }
  static void check(cuda::Result result) {
    if (result != cuda::success) throw std::runtime_error("CUDA error " + std::to_string(result));
  }

  void *const library = dlopen("libcuda.so.1", RTLD_NOW);
  const cuda::Api names;
  const decltype(names.launchKernelEx.call) launchKernel = find(names.launchKernelEx);
  const decltype(names.streamSynchronize.call) streamSynchronize = find(names.streamSynchronize);
  void *total;
  CUfunc_st *function = nullptr;
  cuda::LaunchShape shape = {{1, 1, 1}, {1, 1, 1}, 0, nullptr, nullptr, 0};
};

struct Pattern {
  const char *name;
  bool launches;
  bool waits;
};

constexpr Pattern patterns[] = {
    {"launch", true, false}, {"launch and synchronize", true, true}, {"synchronize when idle", false, true}};

template <class Side> std::function<void()> roundOf(Side &side, Pattern pattern) {
  return [&side, pattern] {
    for (int call = 0; call < callsPerRound; ++call) {
      if (pattern.launches) side.launch();
      if (pattern.waits) side.synchronize();
    }
    side.synchronize();
  };
}

double microseconds(double millisecondsPerRound) { return millisecondsPerRound * 1000 / callsPerRound; }

} // namespace

void measureLaunches(Report &report) {
  const int rounds = report.quick ? 11 : 101;
  Checked cpu(Device("cpu"));
  for (const Pattern &pattern : patterns)
    report.add(std::string("cpu/") + pattern.name, "us", microseconds(race(rounds, {roundOf(cpu, pattern)})[0]));
  cpu.expectTotal(0);

  std::optional<Device> device;
  try {
    device.emplace("cuda");
  } catch (const Error &error) {
    return Report::skip("launches beside the bare driver", error.diagnostics().front().message);
  }
  Checked ours(*device);
  Bare theirs(ours);
  for (const Pattern &pattern : patterns) {
    const auto times = race(rounds, {roundOf(ours, pattern), roundOf(theirs, pattern)});
    const std::string row = std::string("cuda/") + pattern.name;
    report.add(row + "/gridkiln", "us", microseconds(times[0]));
    report.add(row + "/driver", "us", microseconds(times[1]));
    report.add(row + "/ratio", "x", times[0] / times[1]);
  }
  ours.expectTotal(theirs.launches);
}

} // namespace gridkiln::bench
