#include "runtime/drivers/cpu/mapping.h"

#include "gridkiln/error.h"

#include <sys/mman.h>

namespace gridkiln::cpu {

static constexpr std::size_t guardBytes = std::size_t{1} << 20;

Mapping::Mapping(std::size_t size) : length(roundUp(size, pageBytes)) {
  void *whole = mmap(nullptr, length + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (whole != MAP_FAILED) {
    first = static_cast<std::byte *>(whole) + guardBytes;
    if (mprotect(first, length, PROT_READ | PROT_WRITE) == 0) return;
    munmap(whole, length + 2 * guardBytes);
  }
  throw Error(ErrorKind::OutOfMemory, "the CPU device cannot map " + std::to_string(size) + " bytes");
}

Mapping::~Mapping() { munmap(first - guardBytes, length + 2 * guardBytes); }

} // namespace gridkiln::cpu
