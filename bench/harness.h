// What every suite shares: the report, clocks, child processes and the places of files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace gridkiln::bench {

struct Figure {
  std::string name;
  std::string unit;
  double value;
};

class Report {
public:
  explicit Report(bool quick) : quick(quick) {}

  void add(const std::string &name, const std::string &unit, double value);
  static void skip(const std::string &what, const std::string &reason);

  const bool quick;
  std::vector<Figure> figures;
};

void compileSuite(Report &report);
void runtimeSuite(Report &report);
void jitSuite(Report &report);

double geometricMean(const std::vector<double> &values);

/// The median wall time of each task, in milliseconds. The tasks take turns, so that they share the machine's moods.
/// Each runs once before it is timed. Slow tasks get fewer rounds: a quarter of a second is allowed for each.
std::vector<double> race(int rounds, const std::vector<std::function<void()>> &tasks);

struct Finished {
  std::string output; ///< Standard output and error.
  double peakMegabytes;
};

/// Runs the commands as a pipeline, with no shell. Throws if any fails.
Finished runPipeline(const std::vector<std::vector<std::string>> &commands);

/// A file of the installation that this program is part of, such as "bin/gridkiln".
std::filesystem::path installed(const std::string &file);

/// `CUDA_HOME`, else /usr/local/cuda.
std::filesystem::path cudaHome();

/// Removed, with all that is in it, when the program ends.
std::filesystem::path scratchFolder();

} // namespace gridkiln::bench
