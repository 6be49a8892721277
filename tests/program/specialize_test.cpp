#include "cache/cache_test.h"
#include "program_test.h"

#include <cstring>
#include <random>
#include <thread>

namespace gridkiln {
namespace {

template <class... Values>
std::string ptxFor(const Launcher &kernel, const LaunchConfig &config, const Values &...values) {
  return kernel.reflect(config, values...).code("asm", "sm_90");
}

/// Runs the IR that the PTX pipeline makes of this launch's variant.
template <class... Values> void launchAfterPtx(const Device &device, const Launcher &kernel, const Values &...values) {
  const Source ir = {"variant.ll", kernel.reflect({}, values...).code("llvm", "sm_75")};
  Program(device, {.source = ir, .options = {.optimizationLevel = 0}}).kernel()({}, values...);
}

constexpr std::string_view divide = R"(
  __device__ __noinline__ unsigned width() { return blockDim.x; }
  __global__ void __launch_bounds__(64) divide(unsigned *out, unsigned by) {
    out[threadIdx.y * width() + threadIdx.x] = (100 * threadIdx.y + 10 * threadIdx.x) / by;
  })";

TEST_P(ProgramTest, RunsTheVariantThatFitsEachLaunch) {
  const Launcher kernel = Program(device, divide).kernel().specialize({.values = {"by"}, .block = true});
  const Buffer out = zeros<unsigned>(4);
  const JobCounts jobs;
  for (int round = 0; round < 2; ++round) {
    kernel({.block = 4}, out, 2U);
    EXPECT_THAT(out.read<unsigned>(), ElementsAre(0, 5, 10, 15));
    kernel({.block = 4}, out, 5U);
    EXPECT_THAT(out.read<unsigned>(), ElementsAre(0, 2, 4, 6));
    kernel({.block = {2, 2}}, out, 5U);
    EXPECT_THAT(out.read<unsigned>(), ElementsAre(0, 2, 20, 22));
  }
  EXPECT_EQ(kernel.variantCount(), 3);
  EXPECT_EQ(jobs.backEnd, 3);
  EXPECT_EQ(jobs.frontEnd, 0);
  EXPECT_ERROR(Usage, "do not suit", kernel.reflect({.block = 0}, out, 5U));
  EXPECT_ERROR(Usage, "launch bounds", kernel({.block = 128}, out, 5U));

  EXPECT_THAT(kernel.reflect().code("asm", "sm_90"), AllOf(HasSubstr("div.u32"), HasSubstr("%ntid")));
  EXPECT_THAT(ptxFor(kernel, {.block = 4}, out, 5U), AllOf(Not(HasSubstr("div.u32")), Not(HasSubstr("%ntid")),
                                                           Not(HasSubstr("%tid.y")), HasSubstr("reqntid")));
}

TEST_P(ProgramTest, WidensLoadsOnlyOfAlignedPointers) {
  const Launcher kernel = Program(device, R"(
    struct View { int length; const float *data; };
    __global__ void sum(float *out, const float *a, View b) {
      out[0] = a[0] + a[1] + a[2] + a[3] + b.data[0] + b.data[1] + b.data[2] + b.data[3];
    })")
                              .kernel()
                              .specialize({.alignment = true});
  struct View {
    int length;
    void *data;
  };
  const Buffer out = zeros<float>(1), x = Buffer::from(device, std::vector<float>{1, 2, 3, 4, 5});
  for (const std::size_t a : {0, 1})
    for (const std::size_t b : {0, 1}) {
      const Buffer first = x.slice(4 * a, 16);
      const View second = {4, x.slice(4 * b, 16).data()};
      kernel({}, out, first, second);
      EXPECT_THAT(out.read<float>(), ElementsAre(20 + 4 * (a + b)));
      const std::string ptx = ptxFor(kernel, {}, out, first, second);
      std::size_t scalarLoads = 0;
      for (std::size_t at = 0; (at = ptx.find("ld.global.b32", at + 1)) != std::string::npos;) ++scalarLoads;
      EXPECT_EQ(scalarLoads, 4 * (a + b)) << ptx;
    }
}

struct Filter {
  char tag;
  double weights[3];
  int taps;
  const double *input;
};

constexpr std::string_view filters = R"(
  struct Filter { char tag; double weights[3]; int taps; const double *input; };
  __device__ double apply(const Filter &f) {
    double sum = f.tag;
    for (int i = 0; i < f.taps; ++i) sum += f.weights[i] * f.input[i];
    return sum;
  }
  __global__ void reads(double *out, const __grid_constant__ Filter f) { *out = apply(f); }
  __global__ void copies(double *out, Filter f) { *out = [f] { return apply(f); }(); }
  __global__ void changes(double *out, Filter f) { f.taps -= 1; f.tag += f.weights[f.taps] * f.input[f.taps]; *out = apply(f); }
  __global__ void changesCopy(double *out, Filter f) {
    Filter g = f;
    g.weights[int(f.input[0]) % 3] = 0;
    *out = apply(g) + f.weights[int(f.input[0]) % 3] * f.input[int(f.input[0]) % 3];
  }
)";

TEST_P(ProgramTest, FoldsTheNumbersInAStruct) {
  const Program program(device, filters);
  const Buffer out = zeros<double>(1), x = Buffer::from(device, std::vector<double>{1, 2, 3, 4});
  for (const char *name : {"reads", "copies", "changes", "changesCopy"}) {
    SCOPED_TRACE(name);
    const Launcher whole = program.kernel(name).specialize({.values = {"f"}});
    const Launcher taps = program.kernel(name).specialize({.values = {{"f", &Filter::taps}}});
    Filter filter;
    for (const int round : {0, 1, 2}) {
      // Neither the padding nor the pointer makes a new variant.
      std::memset(&filter, round, sizeof filter);
      filter.tag = 1;
      filter.taps = 3;
      filter.input = static_cast<const double *>(x.data()) + round % 2;
      std::ranges::copy(std::array{2.0, 3.0, round == 2 ? 8.0 : 5.0}, filter.weights);
      for (const Launcher &kernel : {whole, taps}) {
        kernel({}, out, filter);
        EXPECT_THAT(out.read<double>(), ElementsAre(std::array{24, 34, 33}[round]));
        out.write(std::array{0.0});
        launchAfterPtx(device, kernel, out, filter);
        EXPECT_THAT(out.read<double>(), ElementsAre(std::array{24, 34, 33}[round]));
      }
    }
    EXPECT_EQ(whole.variantCount(), 2);
    EXPECT_EQ(taps.variantCount(), 1);
    if (name == std::string_view("changesCopy")) continue;
    EXPECT_THAT(ptxFor(taps, {}, out, filter), Not(HasSubstr("bra")));
    EXPECT_THAT(ptxFor(whole, {}, out, filter), HasSubstr("0d4008000000000000"));
  }
}

TEST_P(ProgramTest, FoldsAnyBytesHoweverAStructIsPassed) {
  const std::string record = "{ i16, half, float, <2 x i32>, [2 x double] }";
  const std::string read = "%v = load <4 x i64>, ptr %p, align 8\n store <4 x i64> %v, ptr %out, align 8";
  const std::pair<std::string, std::string> styles[] = {
      {record, "store " + record + " %p, ptr %out"},
      {"[4 x i64]", "store [4 x i64] %p, ptr %out"},
      {"ptr byval(" + record + ") align 8", read},
      {"ptr byval(" + record + ") align 8", "store ptr %p, ptr %out\n fence seq_cst\n" + read},
  };
  std::mt19937 random(1);
  const Buffer out = zeros<std::uint8_t>(32);
  for (const auto &[type, body] : styles)
    for (const int level : {0, 2, 2}) {
      const std::string ir = "define ptx_kernel void @k(i8 %c, " + type + " %p, ptr %out) {\n" + body + "\nret void }";
      const std::size_t offset = random() % 32, size = 1 + random() % (32 - offset);
      SCOPED_TRACE(ir + "\n" + std::to_string(size) + " bytes at " + std::to_string(offset));
      const Launcher kernel = Program(device, {.source = {"k.ll", ir}, .options = {.optimizationLevel = level}})
                                  .kernel()
                                  .specialize({.values = {{1, offset, size}}});
      std::array<std::uint8_t, 32> bytes = {};
      for (const int round : {0, 1, 2}) {
        for (std::size_t i = 0; i < bytes.size(); ++i)
          if (round != 1 || i < offset || i >= offset + size) bytes[i] = random() % 40 + 40 * round;
        kernel({}, 'c', bytes, out);
        EXPECT_THAT(out.read<std::uint8_t>(), testing::ElementsAreArray(bytes));
        out.write(std::array<char, 32>{});
        launchAfterPtx(device, kernel, 'c', bytes, out);
        EXPECT_THAT(out.read<std::uint8_t>(), testing::ElementsAreArray(bytes));
      }
      EXPECT_EQ(kernel.variantCount(), 2);
    }
}

struct Array {
  void *data;
  std::int64_t length;
};

TEST_P(ProgramTest, SpecializesEveryFrontEndsIr) {
  const Buffer x = Buffer::from(device, std::vector<float>{1, 2, 3}), flag = zeros<int>(1);
  for (const std::string language : {"julia", "rust", "zig", "numba"}) {
    SCOPED_TRACE(language);
    const Launcher generic = Program(device, Source::fromFile("inputs/corpus/" + language + "_saxpy_ptx.ll")).kernel();
    const std::vector<Fold> values = language == "julia"   ? std::vector<Fold>{1, 2, {3, &Array::length}}
                                     : language == "numba" ? std::vector<Fold>{"arg.a", 6, 7, 13, 14}
                                                           : std::vector<Fold>{0, 3};
    const Launcher saxpy = generic.specialize({.values = values, .block = true, .alignment = true});
    for (const auto &[a, n] : {std::pair<float, std::int64_t>(3, 3), {5, 3}, {5, 2}}) {
      const Buffer y = Buffer::from(device, std::vector<float>{1, 1, 1});
      const std::int64_t stride = 4;
      const Array xs = {x.data(), n}, ys = {y.data(), n};
      const void *const none = nullptr;
      const auto arguments =
          language == "julia" ? std::vector<Argument>{flag, a, xs, ys}
          : language == "numba"
              ? std::vector<Argument>{a, none, none, n, stride, x, n, stride, none, none, n, stride, y, n, stride}
              : std::vector<Argument>{a, x, y, n};
      saxpy.launchWith({.block = 32}, arguments);
      EXPECT_THAT(y.read<float>(), ElementsAre(a + 1, 2 * a + 1, n == 3 ? 3 * a + 1 : 1));
      EXPECT_THAT(saxpy.reflectWith({.block = 32}, arguments).code("asm", "sm_90"),
                  AllOf(HasSubstr(a == 3 ? "0f40400000" : "0f40A00000"), Not(HasSubstr("%ntid"))));
    }
    EXPECT_EQ(saxpy.variantCount(), 3);
  }
}

TEST_P(ProgramTest, SpecializesEveryFrontEndsStructs) {
  struct Affine {
    bool enabled;
    double scale;
    float shift[3];
    std::int16_t cap;
  };
  const Buffer flag = zeros<int>(1);
  for (const std::string language : {"julia", "rust", "zig"}) {
    SCOPED_TRACE(language);
    const Launcher affine = Program(device, Source::fromFile("inputs/corpus/" + language + "_affine_ptx.ll"))
                                .kernel()
                                .specialize({.values = {{language == "julia" ? 1 : 0, &Affine::scale}}});
    for (const auto &[scale, shift] : {std::pair(3.0, 10.f), {3.0, 11.f}, {5.0, 11.f}}) {
      const Buffer y = Buffer::from(device, std::vector<float>{1, 2});
      const Affine p = {true, scale, {shift, 20, 30}, 1000};
      const Array ys = {y.data(), 2};
      const auto arguments =
          language == "julia" ? std::vector<Argument>{flag, p, ys} : std::vector<Argument>{p, y, ys.length};
      affine.launchWith({.block = 32}, arguments);
      EXPECT_THAT(y.read<float>(), ElementsAre(scale + shift, 2 * scale + 20));
      EXPECT_THAT(affine.reflectWith({}, arguments).code("asm", "sm_90"),
                  HasSubstr(scale == 3 ? "0f40400000" : "0f40A00000"));
    }
    EXPECT_EQ(affine.variantCount(), 2);
  }
}

TEST_P(ProgramTest, KeepsTheParameterLayout) {
  const Launcher generic = Program(device, filters).kernel("reads");
  std::vector<Parameter> parameters;
  const CompileObserver observer(
      [&](const CompileEvent &event) { parameters = event.artifact->kernels[0].parameters; });
  generic.specialize({.values = {"f"}, .block = true, .alignment = true})({}, zeros<double>(1), Filter{});
  EXPECT_EQ(parameters, generic.description().parameters);
}

TEST_P(ProgramTest, RunsTheGenericCodePastTheBound) {
  const Launcher kernel = Program(device, divide).kernel().specialize({.values = {1}, .maxVariants = 2});
  const Buffer out = zeros<unsigned>(2);
  const JobCounts jobs;
  for (unsigned by = 1; by <= 10; ++by) {
    kernel({.block = 2}, out, by);
    EXPECT_THAT(out.read<unsigned>(), ElementsAre(0, 10 / by));
  }
  EXPECT_EQ(jobs.backEnd, 2);
}

TEST_P(ProgramTest, RunsTheGenericCodeUntilAVariantIsReady) {
  const Launcher kernel = Program(device, divide).kernel().specialize({.values = {"by"}, .background = true});
  const Buffer out = zeros<unsigned>(2);
  std::promise<void> started, release;
  const CompileObserver observer([&](const CompileEvent &) {
    started.set_value();
    release.get_future().wait();
  });
  kernel({.block = 2}, out, 2U);
  started.get_future().wait();
  kernel({.block = 2}, out, 2U);
  EXPECT_THAT(out.read<unsigned>(), ElementsAre(0, 5));
  EXPECT_EQ(kernel.variantCount(), 0);
  release.set_value();
  while (kernel.variantCount() == 0) std::this_thread::yield();
  out.write(std::array{9, 9});
  kernel({.block = 2}, out, 2U);
  EXPECT_THAT(out.read<unsigned>(), ElementsAre(0, 5));
}

TEST_P(ProgramTest, CapturesVariantsInAGraph) {
  const Program program(device,
                        "__device__ int sum; __constant__ int unit = 1; __global__ void k(int n) { sum += n * unit; }");
  const Launcher kernel = program.kernel().specialize({.values = {"n"}});
  const Stream stream(device);
  const Graph graph = stream.capture([&] {
    kernel.launch(stream, {}, 1);
    kernel.launch(stream, {}, 2);
  });
  stream.replay(graph);
  program.global("unit").write(std::array{100});
  stream.replay(graph);
  EXPECT_THAT(program.global("sum").read<int>(), ElementsAre(303));
}

TEST_P(ProgramTest, ReportsAVariantsFault) {
  const Launcher kernel = Program(device, "__global__ void k(int n) {\n assert(n < 5); }").kernel();
  kernel.specialize({.values = {"n"}})({}, 7);
  EXPECT_ERROR(Fault, "<source>:2", device.synchronize());
}

TEST_P(ProgramTest, RefusesWhatCannotBeFolded) {
  const Launcher kernel = Program(device, filters).kernel("reads");
  EXPECT_ERROR(Usage, "its parameters are 0 'out', 1 'f'", kernel.specialize({.values = {"g"}}));
  EXPECT_ERROR(Usage, "no parameter -1", kernel.specialize({.values = {-1}}));
  EXPECT_ERROR(Usage, "only the alignment", kernel.specialize({.values = {"out"}}));
  EXPECT_ERROR(Usage, "no number to fold", kernel.specialize({.values = {{"f", &Filter::input}}}));
  EXPECT_ERROR(Usage, "has only 48 bytes", kernel.specialize({.values = {{"f", 8, SIZE_MAX}}}));
}

TEST_F(CacheTest, KeepsEachVariant) {
  const Device device("cpu");
  const std::string source = "__global__ void " + fresh() + "(int *out, int n) { *out = n; }";
  const Buffer out(device, sizeof(int));
  const auto launchEach = [&](std::initializer_list<int> values) {
    const JobCounts jobs;
    const Launcher kernel = Program(device, source).kernel().specialize({.values = {"n"}});
    for (const int n : values) {
      kernel({}, out, n);
      EXPECT_THAT(out.read<int>(), ElementsAre(n));
    }
    return jobs.frontEnd + jobs.backEnd - jobs.cached;
  };
  EXPECT_EQ(launchEach({1, 2}), 4);
  EXPECT_EQ(launchEach({2, 1}), 0);
  const auto filesOnDisk = [&] {
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator(folder),
                                 [](const auto &entry) { return entry.is_regular_file(); });
  };
  const auto before = filesOnDisk();
  EXPECT_EQ(launchEach({1, 3}), 1);
  EXPECT_EQ(filesOnDisk(), before + 1);
}

TEST_F(CacheTest, KeepsNoVariantOfAJobWithUnkeyedHooks) {
  const Device device("cpu");
  const Buffer out(device, sizeof(int));
  for (const int answer : {1, 2}) {
    const auto resolve = [&](std::string_view) {
      return Source{"f.ll", "define i32 @f() { ret i32 " + std::to_string(answer) + " }"};
    };
    const Source source = {"k.cu", "extern \"C\" __device__ int f(); __global__ void k(int *out) { *out = f(); }"};
    Program(device, {.source = source, .hooks = {.resolve = resolve}}).kernel().specialize({.block = true})({}, out);
    EXPECT_THAT(out.read<int>(), ElementsAre(answer));
  }
}

} // namespace
} // namespace gridkiln
