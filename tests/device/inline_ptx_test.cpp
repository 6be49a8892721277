// Inline PTX, against values worked out from the PTX manual.
#include "builds.h"

#include <bit>
#include <cmath>

namespace gridkiln {
namespace {

using Bits = std::uint64_t;

struct Case {
  const char *text;
  /// A register class for the result and for each source: `h`, `r` and `l` have 16, 32 and 64 bits.
  std::string_view classes;
  Bits wanted;
  std::array<Bits, 4> sources;
};

Bits f32(float value) { return std::bit_cast<std::uint32_t>(value); }
Bits f64(double value) { return std::bit_cast<Bits>(value); }
constexpr Bits minus(std::uint32_t value) { return -value; }

const Case cases[] = {
    {"mul.hi.s32 $0, $1, $2;", "rrr", minus(2), {0x80000000, 3}},
    {"mul.wide.u32 $0, $1, $2;", "lrr", 0x1fffffffe, {0xffffffff, 2}},
    {"mad.wide.s16 $0, $1, $2, $3;", "rhhr", 94, {0xfffe, 3, 100}},
    {"mul24.lo.s32 $0, $1, $2;", "rrr", minus(5), {0x01ffffff, 5}},
    {"mul24.hi.u32 $0, $1, $2;", "rrr", 0x40000000, {0x800000, 0x800000}},
    {"add.sat.s32 $0, $1, $2;", "rrr", 0x7fffffff, {0x7ffffff0, 99}},
    {"add.cc.u32 $0, $1, $2; addc.u32 $0, $0, $3;", "rrrr", 12, {0xffffffff, 2, 10}},
    {"sub.cc.u64 $0, $1, $2; subc.u64 $0, $3, 0;", "llll", 9, {1, 2, 10}},
    {"mad.lo.cc.u32 $0, $1, $1, $1; madc.hi.u32 $0, $1, $1, 0;", "rr", 0xffffffff, {0xffffffff}},
    {"div.s32 $0, $1, $2;", "rrr", minus(3), {minus(7), 2}},
    {"rem.u64 $0, $1, $2;", "lll", 5, {~0ULL, 10}},
    {"div.u32 $0, $1, $2; and.b32 $0, $0, $2;", "rrr", 0, {7, 0}},
    {"sad.s32 $0, $1, $2, $3;", "rrrr", 108, {minus(3), 5, 100}},
    {"dp4a.u32.s32 $0, $1, $2, $3;", "rrrr", 761, {0xff010203, 0xff010203, 1002}},
    {"dp2a.hi.s32.s32 $0, $1, $2, $3;", "rrrr", 3, {0xffff0002, 0x03020909, 2}},

    {"shl.b32 $0, $1, $2;", "rrr", 0, {1, 32}},
    {"shr.s64 $0, $1, $2;", "llr", ~0ULL, {1ULL << 63, 200}},
    {"shf.l.wrap.b32 $0, $1, $2, $3;", "rrrr", 0x34567889, {0x89abcdef, 0x12345678, 40}},
    {"shf.r.clamp.b32 $0, $1, $2, $3;", "rrrr", 0x12345678, {0x89abcdef, 0x12345678, 40}},
    {"bfe.s32 $0, $1, $2, $3;", "rrrr", minus(6), {0xa0, 4, 4}},
    {"bfe.u64 $0, $1, $2, $3;", "llrr", 0xf, {~0ULL, 60, 20}},
    {"bfe.s32 $0, $1, $2, $3;", "rrrr", 0, {0xffffffff, 4, 0}},
    {"bfi.b32 $0, $1, $2, $3, $4;", "rrrrr", 0xffff12ff, {0x712, 0xffffffff, 8, 8}},
    {"bfind.s32 $0, $1;", "rr", 7, {0xffffff00}},
    {"bfind.shiftamt.u64 $0, $1;", "rl", 59, {0x10}},
    {"clz.b64 $0, $1;", "rl", 64, {0}},
    {"brev.b32 $0, $1;", "rr", 0xc0000001, {0x80000003}},
    {"fns.b32 $0, $1, $2, $3;", "rrrr", 5, {0xaaaaaaaa, 2, 2}},
    {"prmt.b32 $0, $1, $2, $3;", "rrrr", 0xff004411, {0x33221180, 0x77665544, 0x8941}},
    {"prmt.b32.f4e $0, $1, $2, $3;", "rrrr", 0x44332211, {0x33221100, 0x77665544, 1}},
    {"lop3.b32 $0, $1, $2, $3, 0xca;", "rrrr", 0x1234cdef, {0xffff0000, 0x12345678, 0x89abcdef}},
    {"szext.clamp.s32 $0, $1, $2;", "rrr", minus(8), {0x18, 4}},
    {"bmsk.clamp.b32 $0, $1, $2;", "rrr", 0xf0000000, {28, 9}},

    {"vadd4.u32.u32.u32 $0, $1, $2, $3;", "rrrr", 0x03018182, {0x01ff7f80, 0x02020202, 0}},
    {"vadd4.s32.s32.s32.sat $0, $1, $2, $3;", "rrrr", 0x03017f82, {0x01ff7f80, 0x02020202, 0}},
    {"vsub2.u32.u32.u32.sat $0, $1, $2, $3;", "rrrr", 0x00007d7e, {0x01ff7f80, 0x02020202, 0}},
    {"vabsdiff4.u32.u32.u32.add $0, $1, $2, $3;", "rrrr", 515, {0x01ff7f80, 0x02020202, 10}},
    {"vavrg4.s32.s32.s32 $0, $1, $2, $3;", "rrrr", 0x02fe0000, {0x01fd0100, 0x0200ff00, 0}},
    {"vset4.s32.s32.lt $0, $1, $2, $3;", "rrrr", 0x01010001, {0x01ff7f80, 0x02020202, 0}},
    {"max.s16x2.relu $0, $1, $2;", "rrr", 0x00000005, {0xffff0005, 0x8000ffff}},

    {"add.rp.f32 $0, $1, $2;", "rrr", f32(1) + 1, {f32(1), f32(1e-30F)}},
    {"sub.rm.f64 $0, $1, $1;", "ll", f64(-0.0), {f64(2)}},
    {"div.rz.f32 $0, $1, $2;", "rrr", 0x3eaaaaaa, {f32(1), f32(3)}},
    {"mul.ftz.f32 $0, $1, $2;", "rrr", f32(-0.0F), {0x80000001, f32(1e30F)}},
    {"fma.rn.sat.f32 $0, $1, $1, 0f3F000000;", "rr", f32(1), {f32(0.75F)}},
    {"min.f32 $0, $1, $2;", "rrr", f32(3), {f32(NAN), f32(3)}},
    {"copysign.f64 $0, $1, $2;", "lll", f64(-5), {f64(-1), f64(5)}},
    {"fma.rn.f16x2 $0, $1, $1, $2;", "rrr", 0x49004500, {0x42004000, 0x3c003c00}},
    {"fma.rn.relu.bf16 $0, $1, $2, $1;", "hhh", 0, {0x4000, 0xc040}},

    {"cvt.rni.s32.f32 $0, $1;", "rr", minus(2), {f32(-2.5F)}},
    {"cvt.rzi.u32.f64 $0, $1;", "rl", 0xffffffff, {f64(1e30)}},
    {"cvt.rzi.s32.f32 $0, $1;", "rr", 0, {f32(NAN)}},
    {"cvt.sat.u8.s32 $0, $1;", "rr", 255, {300}},
    {"cvt.s32.s8 $0, $1;", "rr", minus(128), {0x180}},
    {"cvt.rz.f32.u64 $0, $1;", "rl", 0x5f7fffff, {~0ULL}},
    {"cvt.rz.f16.f32 $0, $1;", "hr", 0x7bff, {f32(1e9F)}},
    {"cvt.rn.bf16x2.f32 $0, $1, $2;", "rrr", 0x3f803f82, {0x3f808000, 0x3f818000}},
    {"cvt.rna.tf32.f32 $0, $1;", "rr", 0x3f802000, {0x3f801000}},
    {"cvt.rn.satfinite.e4m3x2.f32 $0, $1, $2;", "hrr", 0x7eb8, {f32(1e9F), f32(-1)}},
    {"cvt.rn.f16x2.e4m3x2 $0, $1;", "rh", 0x5f001800, {0x7e01}},

    {"set.ltu.u32.f32 $0, $1, $2;", "rrr", 0xffffffff, {f32(NAN), f32(0)}},
    {"slct.u32.s32 $0, $1, $2, $3;", "rrrr", 6, {5, 6, minus(1)}},
    {"{ .reg .pred p, q; setp.lo.u32 p|q, $1, $2; selp.u32 $0, 4, 9, q; }", "rrr", 4, {minus(1), 1}},
    {"{ .reg .b16 h<2>; mov.b32 {h0, h1}, $1; mov.b32 $0, {h1, h0}; }", "rr", 0x56781234, {0x12345678}},
    {"{ .reg .u32 n; .reg .pred p; mov.u32 n, $1; mov.u32 $0, 0; // The sum up to n.\n"
     "more: add.u32 $0, $0, n; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p bra more; }",
     "rr",
     55,
     {10}},
    {"{ .local .align 8 .b8 m[8]; st.local.u64 [m], $1; ld.local.s8 $0, [m+1]; }", "rl", minus(2), {0xfe00}},
    {"{ .shared .u32 s; st.shared.u32 [s], $1; atom.shared.dec.u32 $0, [s], 9; ld.shared.u32 $0, [s]; }", "rr", 9, {0}},
    {"mov.u32 $0, %lanemask_ge;", "r", 0xffffffff, {}},
};

/// One kernel for all cases. Each has a row of four words: its sources, and afterwards its result.
std::string kernelForCases() {
  const auto typeOf = [](char letter) { return std::string(letter == 'h' ? "i16" : letter == 'r' ? "i32" : "i64"); };
  std::string ir = "define ptx_kernel void @cases(ptr %rows) {\n";
  for (const Case &entry : cases) {
    const std::string row = std::to_string(&entry - cases);
    std::string constraints = std::string("=&") + entry.classes[0], operands;
    for (unsigned i = 1; i <= 4; ++i) {
      const std::string place = row + "." + std::to_string(i);
      ir +=
          "%p" + place + " = getelementptr [4 x i64], ptr %rows, i32 " + row + ", i32 " + std::to_string(i - 1) + "\n";
      if (i >= entry.classes.size()) continue;
      ir += "%v" + place + " = load " + typeOf(entry.classes[i]) + ", ptr %p" + place + "\n";
      constraints += std::string(",") + entry.classes[i];
      operands += (i == 1 ? "" : ", ") + typeOf(entry.classes[i]) + " %v" + place;
    }
    const std::string result = typeOf(entry.classes[0]);
    ir += "%r" + row + " = call " + result + " asm \"" + entry.text + "\", \"" + constraints + "\"(" + operands + ")\n";
    ir += "store i64 0, ptr %p" + row + ".1\nstore " + result + " %r" + row + ", ptr %p" + row + ".1\n";
  }
  return ir + "ret void }";
}

const TestSource inlinePtx("inlinePtx", kernelForCases());

TEST_P(DeviceTest, InlinePtxMeansWhatTheManualSays) {
  if (isBefore(device, 90)) GTEST_SKIP() << "some of the instructions need sm_90";
  using Row = std::array<Bits, 4>;
  forEachBuild(device, inlinePtx, "cases", [&](const Function &kernel) {
    const Buffer rows =
        Buffer::from(device, tabulate<Row>(std::size(cases), [](unsigned i) { return cases[i].sources; }));
    kernel({}, rows);
    const std::vector<Row> got = rows.read<Row>();
    for (const Case &entry : cases) EXPECT_EQ(got[&entry - cases][0], entry.wanted) << entry.text;
  });
}

// LLVM leaves these results open, and kernels rely on what a GPU does.
const TestSource openResults("openResults", R"(
define ptx_kernel void @open(ptr %out, i32 %amount, float %huge, i32 %lowest, i32 %minusOne) {
  %left = shl i32 3, %amount
  %right = ashr i32 -8, %amount
  %saturated = fptosi float %huge to i32
  %wrapped = sdiv i32 %lowest, %minusOne
  %a = insertvalue [4 x i32] poison, i32 %left, 0
  %b = insertvalue [4 x i32] %a, i32 %right, 1
  %c = insertvalue [4 x i32] %b, i32 %saturated, 2
  %d = insertvalue [4 x i32] %c, i32 %wrapped, 3
  store [4 x i32] %d, ptr %out
  ret void
})");

TEST_P(DeviceTest, ShiftsAndConversionsSaturate) {
  forEachBuild(device, openResults, "open", [&](const Function &kernel) {
    const Buffer out = zeros<int>(4);
    kernel({}, out, 32, 1e20F, INT32_MIN, -1);
    EXPECT_EQ(out.read<int>(), (std::vector{0, -1, INT32_MAX, INT32_MIN}));
  });
}

} // namespace
} // namespace gridkiln
