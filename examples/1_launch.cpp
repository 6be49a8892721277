// A kernel in a string, launched on the first GPU, or on the CPU if there is none.

#include <gridkiln/program.h>

#include <iostream>

using namespace gridkiln;

int main() {
  const Device device = Device::best();
  const Program program(device, "__global__ void scale(float *x, float a) { x[threadIdx.x] *= a; }");
  const Buffer x = Buffer::from(device, std::vector{1.f, 2.f, 3.f});
  program.kernel("scale")({.grid = 1, .block = 3}, x, 10.f);
  for (const float value : x.read<float>()) std::cout << value << '\n';

  // Every launch is checked against the kernel's parameters. This one passes a double.
  try {
    program.kernel("scale")({.block = 3}, x, 10.0);
  } catch (const Error &error) {
    std::cout << error.diagnostics().front().message << '\n';
  }
}

// Prints:
// 10
// 20
// 30
// cannot launch 'scale(float*, float)': parameter 1 'a' is float (4 bytes), but was given a float of 8 bytes
