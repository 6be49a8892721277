// Part of every test program, so that none touches the user's cache or takes a hit for a second compile.
#include <cstdlib>

namespace {

[[gnu::constructor(101)]] void turnCacheOff() {
  setenv("GRIDKILN_NO_CACHE", "1", 1);
  setenv("POCL_CACHE_DIR", POCL_CACHE, 0);
}

} // namespace
