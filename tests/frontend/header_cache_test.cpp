#include "frontend/frontend_test.h"
#include "support/files.h"

namespace fs = std::filesystem;

namespace gridkiln {
namespace {

/// Runs with a small header, and with one that is large enough to be precompiled.
class Headers : public testing::TestWithParam<bool> {
protected:
  Headers() {
    std::string name = fs::temp_directory_path() / "gridkiln-headers-XXXXXX";
    folder = mkdtemp(name.data());
    for (const char *part : {"first", "second"}) fs::create_directory(folder / part);
    setenv("GRIDKILN_NO_CACHE", "0", 1);
    setenv("GRIDKILN_CACHE_DIR", (folder / "cache").c_str(), 1);
    write("second/outer.h", "#include <sub/inner.h>\n" + std::string(GetParam() ? 200'000 : 0, ' ') +
                                "#ifndef SCALE\n#define SCALE 1\n#endif\n"
                                "inline __device__ int get(int parameter = 1) { return SCALE * inner * parameter; }");
    write("second/sub/inner.h", "constexpr int inner = 1;");
  }
  ~Headers() override {
    setenv("GRIDKILN_NO_CACHE", "1", 1);
    fs::remove_all(folder);
  }

  void write(const std::string &name, const std::string &text) const {
    fs::create_directories((folder / name).parent_path());
    support::writeFile(folder / name, text);
  }

  Job job(const std::string &value = "get()", std::vector<std::string> defines = {}) const {
    return cudaJob("// " + value + "\n#include <outer.h>\n__global__ void k(int *out) { *out = " + value + "; }",
                   {.defines = std::move(defines), .includeFolders = {folder / "first", folder / "second"}});
  }

  static bool precompiles(Job job) {
    bool found = false;
    job.target = "cpu";
    job.hooks.trace = [&](std::string_view json) { found = json.find("\"precompile\"") != std::string_view::npos; };
    compile(job);
    return found;
  }

  fs::path folder;
};

INSTANTIATE_TEST_SUITE_P(, Headers, testing::Bool(), [](auto info) { return info.param ? "Precompiled" : "Small"; });

TEST_P(Headers, AChangedHeaderIsReadAgain) {
  EXPECT_EQ(valueOf(job()), 1);
  const auto time = fs::last_write_time(folder / "second/sub/inner.h");
  write("second/sub/inner.h", "constexpr int inner = 2;");
  fs::last_write_time(folder / "second/sub/inner.h", time);
  EXPECT_EQ(valueOf(job()), 2);
  fs::remove(folder / "second/sub/inner.h");
  EXPECT_ERROR(Input, "'sub/inner.h' file not found", valueOf(job()));
}

TEST_P(Headers, ANewHeaderEarlierOnThePathIsFound) {
  EXPECT_EQ(valueOf(job()), 1);
  write("first/sub/inner.h", "constexpr int inner = 3;");
  EXPECT_EQ(valueOf(job()), 3);
}

TEST_P(Headers, OnlyDefinesThatTheHeadersMentionPrecompileAgain) {
  EXPECT_EQ(precompiles(job("get() + TILE", {"TILE=1", "OTHER"})), GetParam());
  EXPECT_FALSE(precompiles(job("get() + TILE", {"TILE=2", "NEW"})));
  EXPECT_EQ(valueOf(job("get() + TILE", {"TILE=2"})), 3);
  EXPECT_ERROR(Input, "'OTHER'", valueOf(job("OTHER", {"TILE=2"})));
  EXPECT_EQ(precompiles(job("get()", {"SCALE=5"})), GetParam());
  EXPECT_EQ(valueOf(job("get()", {"SCALE=5"})), 5);
  EXPECT_EQ(valueOf(job("get()", {"SCALE=6"})), 6);
  EXPECT_FALSE(precompiles(job("get()")));
  EXPECT_EQ(valueOf(job("get()")), 1);
}

TEST_P(Headers, DirectivesAmongTheIncludesKeepTheirMeaningAndPlace) {
  Job scaled = job();
  scaled.source.bytes =
      "#define SCALE 7\n#if 1\n#include <outer.h>\n#endif\n#define WRONG missing\n#include <cstdint>\n"
      "__global__ void k(int *out) { *out = get() + __LINE__ + EXTRA; }";
  scaled.cuda.defines = {"EXTRA=0"};
  EXPECT_EQ(valueOf(scaled), 14);
  scaled.cuda.defines = {"EXTRA=WRONG"};
  EXPECT_ERROR(Input, "kernel.cu:5:15: note: expanded from macro 'WRONG'", valueOf(scaled));
}

TEST_P(Headers, WarningsAndBytesDoNotDependOnTheCache) {
  write("second/sub/inner.h", "#warning careful\nconstexpr int inner = 1;");
  Job uncached = job();
  uncached.cache = false;
  const Artifact first = compile(uncached);
  EXPECT_EQ(first.warnings.front().location.line, 1U);
  EXPECT_EQ(compile(uncached), first);
  EXPECT_FALSE(fs::exists(folder / "cache"));
}

} // namespace
} // namespace gridkiln
