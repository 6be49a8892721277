#include "frontend/frontend_test.h"
#include "may_leak.h"

namespace gridkiln {
namespace {

std::string repeated(const std::string &text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string kernelWith(const std::string &value) {
  return "__global__ void k(int *out) { int x = *out + 1; *out = " + value + "; }";
}

/// Macros M1 to M`count`, each of which is `body` with `@` for the one before.
std::string tower(const std::string &parameters, const std::string &body, int count) {
  std::string text;
  for (int level = 1; level <= count; ++level) {
    text += "\n#define M" + std::to_string(level) + parameters + " ";
    for (const char letter : body) text += letter == '@' ? "M" + std::to_string(level - 1) : std::string(1, letter);
  }
  return text + "\n";
}

/// No signal handler is installed, so a crash would end the test; and the library must work afterwards.
void expectRefusal(const std::string &text, const char *message, const CudaOptions &options = {}) {
  const MayLeak stoppedJob;
  EXPECT_ERROR(Input, message, compile(cudaJob(text, options))) << text.substr(0, 200);
  EXPECT_EQ(valueOf(cudaJob(kernelWith("x"))), 1);
}

TEST(Limits, Templates) {
  expectRefusal("template <int N> struct A : A<N + 1> {}; A<0> a;", "maximum depth of 1024");
  expectRefusal("template <class T, int N> struct A { A<T *, N - 1> a; A<T *const, N - 1> b; };"
                "template <class T> struct A<T, 0> {}; A<int, 40> a;",
                "more template instantiations than the limit");
  expectRefusal(
      "template <class T, int N> __device__ void f() { if constexpr (N) f<T *, N - 1>(), f<T *const, N - 1>(); }"
      "__global__ void k() { f<int, 40>(); }",
      "more template instantiations than the limit");
  expectRefusal("#include <utility>\nstd::make_index_sequence<2000000000> all;", "longer than the limit");
}

TEST(Limits, TemplateArgumentsThatDouble) {
  const char *const message = "arguments, written out, are more than the limit";
  for (const std::string twice : {"T..., T...", "P<T..., T...>", "void (*)(T..., T...)"})
    expectRefusal("template <class...> struct P; template <int N, class... T> struct A : A<N - 1, " + twice +
                      "> {}; A<60, int> a;",
                  message);
  expectRefusal("template <class, class> struct P; template <class T> __device__ void f() { f<P<T, T>>(); }"
                "__global__ void k() { f<int>(); }",
                message);
}

TEST(Limits, Constexpr) {
  expectRefusal("constexpr int f() { for (;;) {} return 0; } constexpr int x = f();", "maximum step limit");
  expectRefusal("constexpr int f(int n) { return f(n + 1); } constexpr int x = f(0);", "maximum depth of 512");
}

TEST(Limits, Macros) {
  const char *const message = "a macro expands to more than the limit";
  expectRefusal("#define M0 ;" + tower("", "@ @", 40) + "M40", message);
  expectRefusal("#define M0" + tower("", "@ @", 40) + "M40", message);
  expectRefusal("#define M0 +1" + tower("", "@ @", 40) + "#if M40\n#endif", message);
  expectRefusal("#define M(x) " + repeated("x ", 2000) + "\nM(M(M(M(;))))", message);
  expectRefusal("#define M0(x) x##x" + tower("(x)", "@(x##x)", 40) + "int M40(a);", "a token is longer than the limit");
  expectRefusal("#define M(x) x\n" + repeated("M(", 100'000) + repeated(")", 100'000), "the limit");
}

TEST(Limits, Includes) {
  expectRefusal("#include \"a.h\"", "nested too deeply",
                {.headers = {{"a.h", "#include \"b.h\""}, {"b.h", repeated("#include \"a.h\"\n", 2)}}});
  CudaOptions options = {.headers = {{"0", ""}}};
  for (int level = 1; level <= 40; ++level)
    options.headers.push_back({std::to_string(level), repeated("#include <" + std::to_string(level - 1) + ">\n", 2)});
  expectRefusal("#include <40>", "more inclusions than the limit", options);
  expectRefusal("#include \"/dev/zero\"", "/dev/zero");
}

TEST(Limits, Size) {
  const std::string huge((16 << 20) + 1, ' ');
  expectRefusal(huge, "larger than the limit of 16 MiB");
  expectRefusal("#include \"huge.h\"", "larger than the limit of 16 MiB", {.headers = {{"huge.h", huge}}});
  expectRefusal(repeated("#include <large.h>\n", 17), "together larger than the limit of 256 MiB",
                {.headers = {{"large.h", "/*" + huge.substr(100) + "*/"}}});
  expectRefusal("#define M0" + tower("", "@ @", 18) + repeated("M18\n", 100), "the limit of 50000000 tokens");
}

TEST(Limits, Nesting) {
  expectRefusal(kernelWith(repeated("(", 5000) + "x" + repeated(")", 5000)), "maximum of 1000");
  for (const std::string step : {"x + ", "!", "x ? x : ", "x, ", "x = ", "(int)", "if (x) x; else "})
    expectRefusal(kernelWith("0; " + repeated(step, 200'000) + "x"), "the limit");
  expectRefusal("int " + repeated("*", 200'000) + "p;", "the limit");
  expectRefusal("template <class> struct A; " + repeated("A<", 200'000), "the limit");
}

TEST(Limits, LargeCodeBelowThemCompiles) {
  EXPECT_EQ(valueOf(cudaJob(kernelWith(repeated("x + ", 9000) + "x"))), 9001);
  EXPECT_EQ(valueOf(cudaJob(kernelWith(repeated("(", 900) + "x" + repeated(")", 900)))), 1);
  EXPECT_EQ(valueOf(cudaJob("__device__ int table[] = {" + repeated("1, 2, ", 50'000) + "};" + kernelWith("table[x]"))),
            2);
  EXPECT_EQ(valueOf(cudaJob(repeated("namespace a {}", 30'000) + kernelWith("x"))), 1);
}

TEST(Limits, DebuggingPragmasDoNotCrash) {
  EXPECT_EQ(valueOf(cudaJob("#pragma clang __debug crash\n#pragma clang __debug overflow_stack\n" + kernelWith("x"))),
            1);
}

} // namespace
} // namespace gridkiln
