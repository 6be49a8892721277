// Arguments that rarely change can become constants of the code: loops over them unroll, and divisions multiply.

#include <gridkiln/program.h>

#include <iostream>

using namespace gridkiln;

struct Polynomial {
  int degree;
  float coefficients[8];
};

constexpr std::string_view source = R"(
  struct Polynomial {
    int degree;
    float coefficients[8];
  };

  __global__ void evaluate(float *y, Polynomial p) {
    const float x = threadIdx.x;
    float sum = 0;
    for (int k = p.degree; k >= 0; --k) sum = sum * x + p.coefficients[k];
    y[threadIdx.x] = sum;
  })";

int main() {
  const Device device = Device::best();
  // Say what to fold, and not what its value is: each launch picks the variant that fits, and compiles it if it is new.
  // `.values = {"p"}` would fold the coefficients too.
  const Launcher evaluate =
      Program(device, source).kernel("evaluate").specialize({.values = {{"p", &Polynomial::degree}}, .block = true});

  const Buffer y(device, 4 * sizeof(float));
  for (const Polynomial &p : {Polynomial{1, {5, 2}}, Polynomial{1, {0, 7}}, Polynomial{3, {0, 0, 0, 1}}}) {
    evaluate({.block = 4}, y, p);
    for (const float value : y.read<float>()) std::cout << value << ' ';
    std::cout << "with " << evaluate.variantCount() << " compiled\n";
  }
}

// Prints:
// 5 7 9 11 with 1 compiled
// 0 7 14 21 with 1 compiled
// 0 1 8 27 with 2 compiled
