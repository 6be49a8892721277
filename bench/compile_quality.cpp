// The machine code that ptxas makes of Gridkiln's PTX and of nvcc's, for sm_90.

#include "compile_suite.h"
#include "support/files.h"

#include <array>
#include <future>
#include <map>
#include <regex>
#include <set>
#include <sstream>

namespace fs = std::filesystem;

namespace gridkiln::bench {
namespace {

constexpr std::array measures = {"registers", "stack bytes", "spill bytes", "instructions", "loads", "stores"};
using Counts = std::map<std::string, double>;

std::string disassembler() {
  return fs::exists(cudaHome() / "bin/nvdisasm") ? cudaHome() / "bin/nvdisasm" : "nvdisasm";
}

bool canDisassemble() {
  try {
    runPipeline({{disassembler(), "--version"}});
    return true;
  } catch (const std::system_error &) {
    return false;
  }
}

Counts assembleAndCount(const std::string &ptxFile, bool disassemble) {
  const std::string cubin = ptxFile + ".cubin";
  const std::string log = runPipeline({{cudaHome() / "bin/ptxas", "-v", "-arch=sm_90", ptxFile, "-o", cubin}}).output;
  const auto figure = [&](const std::string &unit) {
    std::smatch match;
    return std::regex_search(log, match, std::regex("([0-9]+) " + unit)) ? std::stod(match[1]) : 0;
  };
  Counts counts = {{"registers", figure("registers")},
                   {"stack bytes", figure("bytes stack")},
                   {"spill bytes", figure("bytes spill stores")}};
  if (!disassemble) return counts;

  const std::regex instruction(R"(^\s*/\*[0-9a-f]+\*/\s+(?:@\S+\s+)?([A-Z0-9]+))"), access("(LD|ST)[GSL]?");
  std::istringstream lines(runPipeline({{disassembler(), "-c", cubin}}).output);
  counts["loads"] = counts["stores"] = 0;
  for (std::string line; std::getline(lines, line);) {
    std::smatch match;
    if (!std::regex_search(line, match, instruction) || match[1] == "NOP") continue;
    ++counts["instructions"];
    if (const std::string opcode = match[1]; std::regex_match(opcode, access))
      ++counts[opcode[0] == 'L' ? "loads" : "stores"];
  }
  return counts;
}

} // namespace

void measureQuality(Report &report) {
  if (!fs::exists(cudaHome() / "bin/nvcc")) return Report::skip("code quality", "the toolkit has no nvcc");
  const bool disassemble = !report.quick && canDisassemble();
  if (!disassemble) Report::skip("instruction counts", report.quick ? "a quick run" : "nvdisasm is not on the PATH");
  const std::set<std::string> core(coreKernels.begin(), coreKernels.end());
  std::set<std::string> names = core;
  if (!report.quick)
    for (const auto &entry : fs::directory_iterator(kernelFile("")))
      if (entry.path().extension() == ".cu") names.insert(entry.path().stem());

  std::map<std::string, std::vector<double>> ratios;
  int worse = 0;
  for (const std::string &name : names) {
    auto peer = std::async(std::launch::async, [&] {
      const std::string file = scratchFolder() / "nvcc.ptx";
      runPipeline({{cudaHome() / "bin/nvcc", "-arch=sm_90", "-ptx", kernelFile(name + ".cu"), "-o", file}});
      return assembleAndCount(file, disassemble);
    });
    const std::string file = scratchFolder() / "gridkiln.ptx";
    support::writeFile(file, compile({.source = Source::fromFile(kernelFile(name + ".cu")), .target = "sm_90"}).code);
    const Counts ours = assembleAndCount(file, disassemble), theirs = peer.get();
    for (const std::string measure : measures) {
      if (!ours.contains(measure)) continue;
      report.add("quality/" + name + "/" + measure + "/gridkiln", "", ours.at(measure));
      report.add("quality/" + name + "/" + measure + "/nvcc", "", theirs.at(measure));
      if (measure.ends_with("bytes") || ours.at(measure) * theirs.at(measure) == 0) continue;
      const double ratio = ours.at(measure) / theirs.at(measure);
      if (core.contains(name)) ratios[measure + " over nvcc's, core kernels"].push_back(ratio);
      if (names != core) ratios[measure + " over nvcc's, all kernels"].push_back(ratio);
    }
    worse += ours.at("stack bytes") > theirs.at("stack bytes") || ours.at("spill bytes") > theirs.at("spill bytes");
  }
  for (const auto &[name, values] : ratios) report.add("quality/" + name, "x", geometricMean(values));
  report.add("quality/kernels with more stack or spills than nvcc's", "", worse);
}

} // namespace gridkiln::bench
