// Time, registers and scratch for AMD GPUs, beside `opt -O3 | llc`. Those tools know neither NVVM's dialect nor ROCm's
// libraries, so they start from what Gridkiln makes of each kernel at -O0, while Gridkiln starts from the kernel.

#include "compile_suite.h"
#include "support/files.h"

#include <algorithm>
#include <regex>

namespace gridkiln::bench {
namespace {

/// A number in the metadata of the assembly's one kernel.
double figure(const std::string &assembly, const std::string &key) {
  std::smatch match;
  const std::string metadata = assembly.substr(std::min(assembly.find(".amdgpu_metadata"), assembly.size()));
  if (!std::regex_search(metadata, match, std::regex("\\." + key + ": +([0-9]+)")))
    throw std::runtime_error("no kernel in the output:\n" + assembly.substr(0, 500));
  return std::stod(match[1]);
}

void measureTarget(Report &report, const std::string &target) {
  std::vector<double> speedups, registers;
  int moreScratch = 0;
  for (const std::string &name : timedKernels(report)) {
    const std::string file = kernelFile(name + ".ll"), lowered = scratchFolder() / "lowered.ll";
    support::writeFile(lowered, compile({.source = Source::fromFile(file),
                                         .target = target,
                                         .options = {.optimizationLevel = 0, .format = Format::Llvm}})
                                    .code);
    std::string ours, theirs;
    const auto times = race(
        report.quick ? 1 : 15,
        {[&] { ours = runPipeline({{installed("bin/gridkiln"), "compile", file, "-t", target, "--no-cache"}}).output; },
         [&] {
           theirs =
               runPipeline({{llvmTool("opt"), "-O3", "-mcpu=" + target, lowered}, {llvmTool("llc"), "-mcpu=" + target}})
                   .output;
         }});
    const auto add = [&](const std::string &measure, const std::string &unit, double own, double stock) {
      report.add(target + "/" + name + "/" + measure + "/gridkiln", unit, own);
      report.add(target + "/" + name + "/" + measure + "/llvm", unit, stock);
      return std::pair(own, stock);
    };
    add("time", "ms", times[0], times[1]);
    speedups.push_back(times[1] / times[0]);
    const auto [ownRegisters, stockRegisters] =
        add("registers", "", figure(ours, "vgpr_count"), figure(theirs, "vgpr_count"));
    registers.push_back(ownRegisters / stockRegisters);
    const auto [ownScratch, stockScratch] = add("scratch", "bytes", figure(ours, "private_segment_fixed_size"),
                                                figure(theirs, "private_segment_fixed_size"));
    moreScratch += ownScratch > stockScratch;
  }
  report.add(target + "/speedup over opt -O3 | llc", "x", geometricMean(speedups));
  report.add(target + "/registers over opt -O3 | llc", "x", geometricMean(registers));
  report.add(target + "/registers over opt -O3 | llc, worst kernel", "x", std::ranges::max(registers));
  report.add(target + "/kernels with more scratch than opt -O3 | llc", "", moreScratch);
}

} // namespace

void measureGcn(Report &report) {
  if (!std::filesystem::exists(llvmTool("llc"))) return Report::skip("AMD GPUs", "LLVM's tools are not installed");
  try {
    measureTarget(report, "gfx90a");
    if (!report.quick) measureTarget(report, "gfx1100");
  } catch (const Error &error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
    Report::skip("AMD GPUs", error.diagnostics().front().message);
  }
}

} // namespace gridkiln::bench
