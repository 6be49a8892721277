// Time from CUDA C++ to PTX and to a cubin, beside NVRTC.

#include "compile_suite.h"

#include <dlfcn.h>

#include <algorithm>

namespace gridkiln::bench {
namespace {

constexpr const char *cubReduction = R"(#include <cub/block/block_reduce.cuh>

extern "C" __global__ void block_sum(const float *in, float *out) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  float items[4];
  for (int i = 0; i < 4; ++i) items[i] = in[(blockIdx.x * 4 + i) * 256 + threadIdx.x];
  const float sum = Reduce(storage).Sum(items);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
)";

class Nvrtc {
public:
  Nvrtc() {
    for (const std::string version : {"13", "12"})
      if (!library) library = dlopen((cudaHome() / ("lib64/libnvrtc.so." + version)).c_str(), RTLD_NOW);
  }

  bool isPresent() const { return library; }

  std::string compile(const Job &job, std::vector<std::string> flags) const {
    const bool isCubin = job.options.format == Format::Object;
    flags.push_back((isCubin ? "-arch=sm_" : "-arch=compute_") + job.target.substr(3));
    std::vector<const char *> options(flags.size());
    std::ranges::transform(flags, options.begin(), &std::string::c_str);
    void *program = nullptr;
    call("nvrtcCreateProgram", &program, job.source.bytes.c_str(), job.source.name.c_str(), 0, nullptr, nullptr);
    const bool compiled = call("nvrtcCompileProgram", program, int(options.size()), options.data()) == 0;
    const std::string what = !compiled ? "nvrtcGetProgramLog" : isCubin ? "nvrtcGetCUBIN" : "nvrtcGetPTX";
    std::size_t size = 0;
    call(what + "Size", program, &size);
    std::string result(size, '\0');
    call(what, program, result.data());
    call("nvrtcDestroyProgram", &program);
    if (!compiled) throw std::runtime_error("NVRTC refused " + job.source.name + ":\n" + result);
    if (!isCubin) result.pop_back();
    return result;
  }

private:
  template <typename... Arguments> int call(const std::string &name, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name.c_str()))(arguments...);
  }

  void *library = nullptr;
};

/// Returns the speedup.
double raceNvrtc(Report &report, const Nvrtc &nvrtc, const std::string &row, Job job, std::vector<std::string> flags) {
  // A fresh constant each time, so that no cache of results, theirs included, can answer.
  const std::string source = job.source.bytes;
  int round = 0;
  const auto renew = [&] { job.source.bytes = source + "constexpr int round_" + std::to_string(++round) + " = 0;\n"; };
  std::string ours, theirs;
  const int rounds = report.quick ? 3 : job.options.format == Format::Object ? 5 : 21;
  const auto times =
      race(rounds, {[&] { renew(), ours = compile(job).code; }, [&] { renew(), theirs = nvrtc.compile(job, flags); }});
  for (const std::string &code : {ours, theirs})
    if (job.options.format == Format::Assembly)
      checkAssembles(code, job.target);
    else if (!code.starts_with("\177ELF"))
      throw std::runtime_error("no cubin for " + job.source.name);
  report.add(row + "/gridkiln", "ms", times[0]);
  report.add(row + "/nvrtc", "ms", times[1]);
  return times[1] / times[0];
}

} // namespace

void measureCuda(Report &report) {
  // With a GPU's driver present, NVRTC keeps results in that driver's cache.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const Nvrtc nvrtc;
  if (!nvrtc.isPresent()) return Report::skip("CUDA C++", "the toolkit has no NVRTC");
  for (const Format format : {Format::Assembly, Format::Object}) {
    const std::string group = format == Format::Assembly ? "cuda to ptx/" : "cuda to cubin/";
    std::vector<double> ratios;
    for (const std::string &name : timedKernels(report)) {
      const Job job = {
          .source = Source::fromFile(kernelFile(name + ".cu")), .target = "sm_90", .options = {.format = format}};
      ratios.push_back(raceNvrtc(report, nvrtc, group + name, job, {}));
    }
    report.add(group + "speedup over nvrtc", "x", geometricMean(ratios));
  }

  const std::filesystem::path headers = cudaHome() / "include";
  if (!std::filesystem::exists(headers / "cccl/cub")) return Report::skip("CUB", "it needs CUDA 13");
  report.add("cuda to ptx/cub speedup over nvrtc -pch", "x",
             raceNvrtc(report, nvrtc, "cuda to ptx/cub", {.source = {"block_sum.cu", cubReduction}, .target = "sm_90"},
                       {"-I" + headers.string(), "-I" + (headers / "cccl").string(), "-pch",
                        "-pch-dir=" + scratchFolder().string()}));
}

} // namespace gridkiln::bench
