// Kernels that were compiled ahead of time for several targets, in one file. Loading needs only the runtime.
//
//   Function scale = Bundle::fromFile("kernels.gkb").load(Device::best()).function("scale");
#pragma once

#include "gridkiln/module.h"

#include <filesystem>

namespace gridkiln {

struct GRIDKILN_API Bundle {
  /// The same kernels, for different targets or in different formats.
  std::vector<Artifact> variants = {};

  /// These throw an `Input` error with the cause if the bundle is damaged, or needs a newer release.
  static Bundle fromFile(const std::filesystem::path &path);
  /// `name` is for messages.
  static Bundle fromBytes(std::string_view bytes, const std::string &name = {});
  /// Whether the bytes start as a bundle does.
  static bool isBundle(std::string_view bytes);

  std::string toBytes() const;
  /// Replaces the file in one step.
  void save(const std::filesystem::path &path) const;

  /// Loads the best variant that the device accepts. Throws an `Input` error if there is none.
  Module load(Device device) const;

  bool operator==(const Bundle &) const = default;
};

} // namespace gridkiln
