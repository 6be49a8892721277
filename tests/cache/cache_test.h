#pragma once

#include "expect_error.h"

#include <unistd.h>

#include <filesystem>
#include <map>

namespace gridkiln {

/// Turns the cache on, in a folder that lasts for one test.
class CacheTest : public testing::Test {
protected:
  void SetUp() override {
    std::filesystem::create_directories(scratch);
    set("GRIDKILN_NO_CACHE", "0");
    set("GRIDKILN_CACHE_MIB", "");
    set("GRIDKILN_CACHE_DIR", folder);
  }

  void TearDown() override {
    for (const auto &[name, value] : before) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    std::filesystem::remove_all(scratch);
  }

  /// Sets an environment variable until the test ends.
  void set(const char *name, const std::string &value) {
    const char *const old = std::getenv(name);
    before.try_emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }

  /// Text that no other test has used, since the cache in memory outlasts a test.
  static std::string fresh() {
    static int serial = 0;
    return "fresh" + std::to_string(serial++);
  }

  const std::filesystem::path scratch = testing::TempDir() + "gridkiln cache é " + std::to_string(getpid());
  const std::filesystem::path folder = scratch / "cache";

private:
  std::map<std::string, std::optional<std::string>> before;
};

} // namespace gridkiln
