// Looking at generated code: that of a kernel at hand, and that of whatever some other code compiles.

#include <gridkiln/program.h>

#include <iostream>

using namespace gridkiln;

namespace {

const char *divides(const std::string &ptx) { return ptx.find("div.u32") == std::string::npos ? "no" : "yes"; }

void someLibrary(Device device) {
  const Program program(device, Source::fromFile("saxpy.ll"));
  const Buffer x = Buffer::from(device, std::array{1.f});
  program.kernel("saxpy")({}, 1, 2.f, x, x);
}

} // namespace

int main() {
  const Device device = Device::best();
  const Launcher divide = Program(device, "__global__ void divide(unsigned *x, unsigned by) { *x /= by; }")
                              .kernel()
                              .specialize({.values = {"by"}});
  // Any target will do, whatever the device is. Try "source", "loop" or "llvm" in place of "asm".
  const Buffer x(device, sizeof(unsigned));
  std::cout << "generic code divides: " << divides(divide.reflect().code("asm", "sm_90")) << '\n';
  std::cout << "the variant for 10 divides: " << divides(divide.reflect({}, x, 10U).code("asm", "sm_90")) << '\n';

  const CompileObserver observer([](const CompileEvent &event) {
    const std::string ptx = event.reflection.code("asm", "sm_90");
    const std::size_t entry = ptx.find(".entry");
    std::cout << event.job.source.name << " has " << ptx.substr(entry, ptx.find('(', entry) - entry) << '\n';
  });
  someLibrary(device);
}

// Prints:
// generic code divides: yes
// the variant for 10 divides: no
// saxpy.ll has .entry saxpy
