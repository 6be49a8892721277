// How memory grows with the number of jobs, and time with the size of a module.

#include "compile_suite.h"

#include <unistd.h>

#include <fstream>

namespace gridkiln::bench {
namespace {

double residentMegabytes() {
  std::size_t size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return double(resident) * getpagesize() * 1e-6;
}

/// `text` once for each number below `count`, with `#` standing for the number and `^` for the next one.
std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i)
    for (const char c : text)
      result += c == '#' ? std::to_string(i) : c == '^' ? std::to_string(i + 1) : std::string(1, c);
  return result;
}

std::string manyKernels(int count) {
  return repeated(R"(
define ptx_kernel void @k#(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr inbounds float, ptr %p, i32 %i
  %x = load float, ptr %at
  %y = fmul float %x, #.5
  store float %y, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
})",
                  count);
}

std::string oneKernel(const std::string &body, int count) {
  return "define ptx_kernel void @k(ptr noalias %p, ptr noalias %q, float %v0) {\n" + repeated(body, count) +
         "store float %v" + std::to_string(count) + ", ptr %p\nret void\n}\n";
}

std::string longBlock(int count) {
  return oneKernel(R"(
  %from# = getelementptr inbounds float, ptr %p, i64 #
  %x# = load float, ptr %from#
  %y# = fmul float %x#, %v#
  %v^ = fadd float %y#, #.5
  %to# = getelementptr inbounds float, ptr %q, i64 #
  store float %v^, ptr %to#
)",
                   count);
}

std::string manyBranches(int count) {
  return oneKernel(R"(
  %at# = getelementptr inbounds float, ptr %p, i64 #
  %x# = load float, ptr %at#
  %v^ = fadd float %x#, %v#
  %c# = fcmp ogt float %v^, #.5
  br i1 %c#, label %then#, label %join#
then#:
  %to# = getelementptr inbounds float, ptr %q, i64 #
  store float %v^, ptr %to#
  br label %join#
join#:
)",
                   count);
}

std::string callChain(int count) {
  return repeated(R"(
define internal float @f#(float %x) {
  %y = fmul float %x, #.5
  %z = call float @f^(float %y)
  %w = fadd float %z, 1.0
  ret float %w
})",
                  count) +
         "define internal float @f" + std::to_string(count) + "(float %x) { ret float %x }\n" +
         oneKernel("%v1 = call float @f0(float %v0)\n", 1);
}

} // namespace

void measureMemory(Report &report) {
  // First of all, since a child's peak starts at its parent's size.
  const std::string file = kernelFile("saxpy.ll");
  report.add("memory/peak of a whole process", "MB",
             runPipeline({{installed("bin/gridkiln"), "compile", file, "-t", "sm_90"}}).peakMegabytes);

  const int jobs = report.quick ? 500 : 10000, warmUp = 100;
  const std::string text = Source::fromFile(file).bytes;
  double before = 0;
  for (int i = 0; i < warmUp + jobs; ++i) {
    if (i == warmUp) before = residentMegabytes();
    std::string renamed = text;
    renamed.insert(text.find("@saxpy(") + 6, std::to_string(i));
    compile({.source = {"saxpy", renamed}, .target = "sm_90"});
  }
  report.add("memory/growth over " + std::to_string(jobs) + " different jobs", "MB", residentMegabytes() - before);
}

void measureScaling(Report &report) {
  const std::tuple<const char *, std::string (*)(int), int> shapes[] = {{"many kernels", manyKernels, 20},
                                                                        {"one long block", longBlock, 400},
                                                                        {"many branches", manyBranches, 200},
                                                                        {"a call chain", callChain, 400}};
  for (const auto &[name, make, count] : shapes) {
    const int size = report.quick ? count / 2 : count;
    const Job small{.source = {name, make(size)}, .target = "sm_90"},
        large{.source = {name, make(10 * size)}, .target = "sm_90"};
    const auto times = race(report.quick ? 1 : 15, {[&] { compile(small); }, [&] { compile(large); }});
    report.add(std::string("scaling/time of ten times the module, ") + name, "x", times[1] / times[0]);
  }
}

} // namespace gridkiln::bench
