// This program links the runtime alone.
#include "artifact/envelope.h"
#include "expect_error.h"
#include "gridkiln/runtime.h"
#include "runtime/drivers/cpu/abi.h"
#include "support/files.h"

#include <numeric>

namespace gridkiln {
namespace {

using artifact::encodeChunk;

constexpr const char *fixture = "inputs/bundles/version_1.gkb";

/// No member has its default value.
Artifact fullArtifact() {
  const SourceLocation location = {"caf\xe9.jl", 3, 70000};
  return {"sm_90a",
          Format::Object,
          std::string("\0code\r\n", 7),
          {{"k.1",
            "k_1",
            {{"x", "{i8}", ParameterKind::Aggregate, 8, 300, 16}, {}},
            {1, {2, 0, 4}, 5, 6},
            1ULL << 40,
            Resources{7, 8, 9, 10},
            true,
            true},
           {.resources = Resources{}}},
          {{"g.1", "g_1", 12}},
          "start",
          {{Severity::Warning, "odd", location, {{"f", location}}, "text", "hint"}, {Severity::Note}},
          {{"k<1>", "k.1"}, {"", ""}},
          true};
}

/// A file with a right checksum, from names and encoded values.
std::string handMade(const std::vector<std::string> &chunks) { return artifact::seal("\x89GKB\r\n\x1a\n", chunks); }

std::string withOneVariant(const std::vector<std::string> &chunks) {
  std::string variants;
  encodeChunk(variants, chunks);
  return handMade({"version", "\1", "variants", variants});
}

TEST(Bundle, TheProgramHasNoCompiler) {
  const std::string mapped = support::readFile("/proc/self/maps", SIZE_MAX);
  EXPECT_NE(mapped.find("libgridkiln-runtime.so"), std::string::npos);
  EXPECT_EQ(mapped.find("libgridkiln.so"), std::string::npos);
  EXPECT_EQ(mapped.find("LLVM"), std::string::npos);
}

TEST(Bundle, KeepsEveryField) {
  for (const Bundle &bundle : {Bundle{}, Bundle{{fullArtifact(), {}, {.format = Format::Llvm}}}})
    EXPECT_TRUE(Bundle::fromBytes(bundle.toBytes()) == bundle);
}

TEST(Bundle, VersionOneOpensWhole) {
  const Bundle bundle = Bundle::fromFile(fixture);
  EXPECT_TRUE(bundle.toBytes() == support::readFile(fixture, SIZE_MAX));
  std::vector<std::pair<std::string, Format>> forms;
  forms.reserve(bundle.variants.size());
  for (const Artifact &variant : bundle.variants) forms.emplace_back(variant.target, variant.format);
  using enum Format;
  ASSERT_EQ(forms, (decltype(forms){{"sm_80", Assembly}, {"sm_80", Object}, {"cpu_v1", Object}, {"cpu_v3", Object}}));

  const Artifact &cubin = bundle.variants[1];
  EXPECT_TRUE(cubin.code.starts_with("\177ELF"));
  EXPECT_NE(bundle.variants[0].code.find(".entry " + cubin.initializer), std::string::npos);
  EXPECT_TRUE(cubin.globals == (std::vector<Global>{{"offset", "offset", 4}}));
  const Kernel &kernel = cubin.kernels.at(0);
  EXPECT_EQ(kernel.name, "reverse.scaled");
  EXPECT_TRUE(kernel.parameters == (std::vector<Parameter>{{"scale", "i16", ParameterKind::Integer, 0, 2, 2},
                                                           {"data", "ptr", ParameterKind::Pointer, 8, 8, 8}}));
  EXPECT_EQ(kernel.bounds.exactBlock, (std::array{32U, 1U, 1U}));
  EXPECT_EQ(kernel.sharedBytes, 128U);
  EXPECT_GT(kernel.resources.value().registers, 0U);
}

void expectRuns(const Module &module) {
  std::vector<int> values(32), expected(32);
  std::iota(values.begin(), values.end(), 0);
  for (int index = 0; index < 32; ++index) expected[index] = -3 * (31 - index) + 100;
  const Buffer data = Buffer::from(module.device(), values);
  module.function("reverse.scaled")({.block = 32}, std::int16_t{-3}, data);
  EXPECT_EQ(data.read<int>(), expected);
}

TEST(Bundle, VersionOneRuns) {
  const Bundle bundle = Bundle::fromFile(fixture);
  const Device cpu("cpu");
  const Module module = bundle.load(cpu);
  module.function("fail")({});
  EXPECT_ERROR(Fault, "'fail'", cpu.synchronize());
  expectRuns(module);
  expectRuns(Module(cpu, bundle.variants[2]));
}

TEST(Bundle, LoadsTheNewestCodeThatTheProcessorRuns) {
  Bundle bundle = Bundle::fromFile(fixture);
  const Device cpu("cpu");
  for (Artifact &variant : bundle.variants) variant.warnings = {{.message = variant.target}};
  EXPECT_EQ(bundle.load(cpu).warnings()[0].message, __builtin_cpu_supports("x86-64-v3") ? "cpu_v3" : "cpu_v1");

  std::string &code = bundle.variants[3].code;
  code[code.size() - sizeof(cpu::ImageFooter) + offsetof(cpu::ImageFooter, processorLevel)] = 9;
  EXPECT_EQ(bundle.load(cpu).warnings()[0].message, "cpu_v1");
  bundle.variants.resize(2);
  EXPECT_ERROR(Input, "no code that runs on cpu; it holds sm_80 as text, sm_80", bundle.load(cpu));
}

TEST(Bundle, RefusesAnyDamage) {
  const std::string good = Bundle{{fullArtifact()}}.toBytes();
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] ^= 1 << at % 8;
    EXPECT_ERROR(Input, at < 4 ? "not a Gridkiln bundle" : "damaged", Bundle::fromBytes(changed));
    if (at >= 8) EXPECT_ERROR(Input, "damaged: it is cut short", Bundle::fromBytes(good.substr(0, at)));
  }
  EXPECT_ERROR(Input, "k.gkb: error: the bundle is damaged: it has bytes past",
               Bundle::fromBytes(good + "\n", "k.gkb"));
  EXPECT_ERROR(Input, "number that is too large", Bundle::fromBytes(withOneVariant({"launchesKernels", "\2"})));
  EXPECT_ERROR(Input, "cut short", Bundle::fromBytes(withOneVariant({"kernels", "\xff\xff\xff\xff\xff\xff\xff\xff"})));
}

TEST(Bundle, RefusesOnlyTheNewerFilesThatItWouldMisread) {
  EXPECT_ERROR(Input, "newer Gridkiln: it has version 2", Bundle::fromBytes(handMade({"version", "\2", "other"})));
  EXPECT_ERROR(Input, "newer Gridkiln: it has the unknown field 'abi'",
               Bundle::fromBytes(withOneVariant({"abi", "\1"})));
  EXPECT_ERROR(Input, "newer Gridkiln: it has the unknown code 99",
               Bundle::fromBytes(withOneVariant({"format", "\143"})));
  EXPECT_TRUE(Bundle::fromBytes(withOneVariant({"?note", "skip me", "target", "gfx90a", "format", "\2"})) ==
              (Bundle{{{.target = "gfx90a", .format = Format::Object}}}));
}

} // namespace
} // namespace gridkiln
