// Compiling while the host does something else, and launching on a stream.

#include <gridkiln/program.h>

#include <iostream>

using namespace gridkiln;

int main() {
  const Device device = Device::best();
  const Program program(device, "__global__ void step(unsigned *x, unsigned m) { *x = (*x * 31 + 7) % m; }");
  std::future<Launcher> compiling = program.kernelAsync("step");

  const Stream stream(device);
  const Buffer x = Buffer::from(device, std::array{1U});

  // `get` throws if the source has errors. No launch below waits for the compiler: the first ones run the generic
  // code, and the variant takes over when it is ready.
  const Launcher step = compiling.get().specialize({.values = {"m"}, .background = true});
  for (int i = 0; i < 10000; ++i) step.launch(stream, {}, x, 1009U);
  std::cout << x.read<unsigned>()[0] << '\n';
}

// Prints:
// 34
