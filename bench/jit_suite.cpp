// What specialization gains, and what the program interface costs.
#include "gridkiln/program.h"
#include "harness.h"

#include <algorithm>
#include <random>

namespace gridkiln::bench {
namespace {

using Floats = std::vector<float>;

constexpr std::string_view kernels = R"(
#define FOR_EACH(i, n) for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

struct Layout { unsigned rank, extents[6], strides[6]; };
__global__ void permute(float *out, const float *in, unsigned n, Layout layout) {
  FOR_EACH(i, n) {
    unsigned rest = i, from = 0;
    for (unsigned axis = 0; axis < layout.rank; ++axis) {
      from += rest % layout.extents[axis] * layout.strides[axis];
      rest /= layout.extents[axis];
    }
    out[i] = in[from];
  }
}

struct Filter { int size; float weights[49]; };
__global__ void convolve(float *out, const float *in, unsigned n, int width, Filter filter) {
  FOR_EACH(i, n) {
    float sum = 0;
    for (int y = 0; y < filter.size; ++y)
      for (int x = 0; x < filter.size; ++x) sum += filter.weights[y * filter.size + x] * (in + i)[y * width + x];
    out[i] = sum;
  }
}

__global__ void smallProducts(float *out, const float *in, unsigned n, unsigned size) {
  FOR_EACH(i, n) {
    const float *matrix = in + i / (size * size) * size * size;
    float sum = 0;
    for (unsigned k = 0; k < size; ++k) sum += matrix[i / size % size * size + k] * matrix[k * size + i % size];
    out[i] = sum;
  }
}

struct Formula { int length; char operations[16]; float operands[16]; };
__global__ void interpret(float *out, const float *in, unsigned n, Formula formula) {
  FOR_EACH(i, n) {
    float x = in[i];
    for (int step = 0; step < formula.length; ++step)
      switch (const float operand = formula.operands[step]; formula.operations[step]) {
      case '+': x += operand; break;
      case '*': x *= operand; break;
      case '<': x = fminf(x, operand); break;
      case '>': x = fmaxf(x, operand); break;
      default: x = fabsf(x);
      }
    out[i] = x;
  }
}

__global__ void scale(float *out, const float *in, unsigned n, float factor) { FOR_EACH(i, n) out[i] = factor * in[i]; }
)";

struct Layout {
  unsigned rank, extents[6], strides[6];
};

struct Filter {
  int size;
  float weights[49];
};

struct Formula {
  int length;
  char operations[16];
  float operands[16];
};

/// Kernels that each write `count` floats, from small whole numbers, so that their results are exact.
class Gains {
public:
  Gains(Report &report, Device device) : report(report), program(device, kernels) {
    std::mt19937 random(1);
    for (float &value : in) value = static_cast<float>(random() % 19) - 9;
  }

  void measure() {
    const Layout layout = {4, {12, 20, 60, 72}, {1200, 1, 20, 14400}};
    compare("permute", [&](unsigned i) { return in[i % 12 * 1200 + i / 12 % 1200 + i / 14400 * 14400]; }, layout);

    const Filter filter = {3, {1, 2, 1, 2, 4, 2, 1, 2, 1}};
    const auto convolved = [&](unsigned i) {
      float sum = 0;
      for (int k = 0; k < 9; ++k) sum += filter.weights[k] * in[i + k / 3 * width + k % 3];
      return sum;
    };
    compare("convolve", convolved, width, filter);

    const auto squared = [&](unsigned i) {
      float sum = 0;
      for (unsigned k = 0; k < 6; ++k) sum += in[i - i % 6 + k] * in[i - i % 36 + 6 * k + i % 6];
      return sum;
    };
    compare("smallProducts", squared, 6U);

    const Formula formula = {8, "+*|+<*>+", {3, 2, 0, -5, 12, -3, -30, 1}};
    compare(
        "interpret",
        [&](unsigned i) { return std::max(std::min(std::abs((in[i] + 3) * 2) - 5, 12.f) * -3, -30.f) + 1; }, formula);

    compare("scale", [&](unsigned i) { return 3 * in[i]; }, 3.f);
    report.add("specialized speed-up, geometric mean", "x", geometricMean(gains));
  }

private:
  template <class... Values>
  void compare(const std::string &name, const std::function<float(unsigned)> &reference, const Values &...values) {
    const Launcher generic = program.kernel(name);
    Specialization specialization = {.block = true, .alignment = true};
    for (int index = 0; index < int{sizeof...(Values)}; ++index) specialization.values.emplace_back(3 + index);

    const Device device = program.device();
    const LaunchConfig config = {.grid = count / 256 / 8, .block = 256};
    const Buffer input = Buffer::from(device, in);
    std::vector<Buffer> outputs;
    std::vector<std::function<void()>> tasks;
    for (const Launcher &kernel : {generic, generic.specialize(specialization)})
      tasks.emplace_back([&, kernel, out = outputs.emplace_back(Buffer::from(device, Floats(count)))] {
        kernel(config, out, input, count, values...);
        device.synchronize();
      });
    const std::vector<double> times = race(report.quick ? 11 : 101, tasks);

    Floats expected(count);
    for (unsigned i = 0; i < count; ++i) expected[i] = reference(i);
    for (const Buffer &out : outputs)
      if (out.read<float>() != expected) throw std::runtime_error("wrong result from " + name);
    report.add(name + ", generic", "ms", times[0]);
    report.add(name + ", specialized", "ms", times[1]);
    report.add(name + ", speed-up", "x", gains.emplace_back(times[0] / times[1]));
  }

  static constexpr int width = 1000;
  static constexpr unsigned count = 12 * 20 * 60 * 72;
  Report &report;
  const Program program;
  Floats in = Floats(count + 3 * width);
  std::vector<double> gains;
};

constexpr std::string_view counter = "__global__ void count(int *total, int step) { atomicAdd(total, step); }";

void requireTotal(const Buffer &total, int expected) {
  if (total.read<int>()[0] != expected) throw std::runtime_error("wrong result: launches were lost");
}

/// From nothing to the end of a launch. The other way to a variant is to compile the source again, with a macro.
void measureCompiles(Report &report, Device device) {
  const std::string source =
      std::string(kernels) + "__global__ void count(int *total, int step) { atomicAdd(total, STEP); }";
  const auto programFor = [&](const std::string &step) {
    return Program(device, {.source = {"k.cu", source}, .kernel = "count", .cuda = {.defines = {"STEP=" + step}}});
  };
  const Launcher variants = programFor("step").kernel().specialize({.values = {"step"}, .maxVariants = 1000});
  const Buffer total = Buffer::from(device, std::array{0});
  int step = 0;
  const auto finish = [&](const Launcher &kernel) {
    kernel({}, total, step);
    device.synchronize();
  };
  const std::vector<double> times =
      race(report.quick ? 11 : 101,
           {[&] { finish(programFor(std::to_string(++step)).kernel()); }, [&] { ++step, finish(variants); }});
  requireTotal(total, step * (step + 1) / 2);
  report.add("new value, by compiling the source with a macro", "ms", times[0]);
  report.add("new value, by a variant", "ms", times[1]);
}

void measureLaunches(Report &report, Device device) {
  constexpr int calls = 2000;
  const Function function = compileAndLoad(device, {.source = {"k.cu", std::string(counter)}}).function();
  const Program program(device, counter);
  const Launcher generic = program.kernel("count");
  const Launcher specialized = generic.specialize({.values = {"step"}, .block = true, .alignment = true});
  const Buffer total = Buffer::from(device, std::array{0});
  int launches = 0;
  const auto repeated = [&](const auto &launch) {
    return [&, launch] {
      for (int i = 0; i < calls; ++i) launch();
      launches += calls;
      device.synchronize();
    };
  };
  const std::vector<double> times =
      race(report.quick ? 11 : 101,
           {repeated([&] { function({}, total, 1); }), repeated([&] { generic({}, total, 1); }),
            repeated([&] { specialized({}, total, 1); }), repeated([&] { program.kernel("count")({}, total, 1); })});
  requireTotal(total, launches);
  const char *const names[] = {"of a Function", "of a Launcher", "of a variant", "with a look-up by name"};
  for (std::size_t i = 0; i < times.size(); ++i)
    report.add(std::string("launch ") + names[i], "ns", times[i] * 1e6 / calls);
}

} // namespace

void jitSuite(Report &report) {
  setenv("GRIDKILN_NO_CACHE", "1", 1);
  const Device device = Device::best();
  Gains(report, device).measure();
  measureCompiles(report, device);
  measureLaunches(report, device);
}

} // namespace gridkiln::bench
