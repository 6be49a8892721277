// The matrix instructions, against plain loops. The layouts of registers are worked out from the PTX manual.
#include "builds.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <sstream>

namespace gridkiln {
namespace {

using Bytes = std::vector<std::uint8_t>;
using std::string;

/// Each `{}` is the next value, and `{1}` the second. Other braces stay.
template <class... Values> string fillIn(std::string_view pattern, const Values &...values) {
  const std::vector<string> texts = {(std::ostringstream() << values).str()...};
  string text;
  for (std::size_t next = 0; !pattern.empty();) {
    const std::size_t close = pattern.starts_with('{') ? pattern.substr(0, 3).find('}') : string::npos;
    text += close == string::npos ? pattern.substr(0, 1) : texts.at(close == 1 ? next++ : pattern[1] - '0');
    pattern.remove_prefix(close == string::npos ? 1 : close + 1);
  }
  return text;
}

struct Type {
  const char *name;
  unsigned bits;
  int lowest, highest;
  int exponentBits = 0;

  /// For a value that the type holds exactly, and as a normal number.
  std::uint64_t encode(double value) const {
    if (exponentBits == 0 || value == 0) return static_cast<std::int64_t>(value);
    const int fractionBits = bits - 1 - exponentBits, exponent = std::ilogb(value);
    const auto fraction = static_cast<std::uint64_t>(std::ldexp(std::fabs(value), fractionBits - exponent));
    const std::uint64_t biased = exponent + (1 << (exponentBits - 1)) - 2;
    return (std::uint64_t{value < 0} << (bits - 1)) + (biased << fractionBits) + fraction;
  }
  void put(Bytes &bytes, unsigned index, double value) const {
    for (unsigned bit = 0, at = index * bits; bit < bits; ++bit, ++at)
      bytes[at / 8] |= (encode(value) >> bit & 1) << at % 8;
  }
  string inIr() const { return this->is("f16") ? "<2 x half>" : is("f32") ? "float" : is("f64") ? "double" : "i32"; }
  bool is(std::string_view other) const { return name == other; }
};

constexpr Type f16{"f16", 16, -7, 7, 5}, bf16{"bf16", 16, -99, 99, 8}, tf32{"tf32", 32, -500, 500, 8},
    f32{"f32", 32, -99, 99, 8}, f64{"f64", 64, -99999, 99999, 11}, e4m3{"e4m3", 8, -7, 7, 4}, e5m2{"e5m2", 8, -7, 7, 5},
    s8{"s8", 8, -128, 127}, u8{"u8", 8, 0, 255}, s4{"s4", 4, -8, 7}, u4{"u4", 4, 0, 15}, b1{"b1", 1, 0, 1},
    s32{"s32", 32, -99, 99};

struct Matrix {
  Matrix(Type type, unsigned rows, unsigned columns, std::mt19937 &random)
      : type(type), rows(rows), columns(columns), values(tabulate<double>(rows * columns, [&](unsigned) {
          const int small = std::uniform_int_distribution(type.lowest, type.highest)(random);
          // Sums of integers start near the limits, to pass them.
          return type.is("s32") ? small + (small < 0 ? INT32_MAX : INT32_MIN) : small;
        })) {}

  double &at(unsigned row, unsigned column) { return values[row * columns + column]; }
  Bytes inMemory(bool columnMajor, unsigned stride) {
    Bytes bytes((columnMajor ? columns : rows) * stride * type.bits / 8);
    for (unsigned row = 0; row < rows; ++row)
      for (unsigned column = 0; column < columns; ++column)
        type.put(bytes, columnMajor ? column * stride + row : row * stride + column, at(row, column));
    return bytes;
  }
  /// `place` gives the row and column of a lane's element.
  template <class Place> Bytes inRegisters(Place place) {
    Bytes bytes(values.size() * type.bits / 8);
    for (unsigned i = 0, count = values.size() / 32; i < values.size(); ++i) {
      const auto [row, column] = place(i / count, i % count);
      type.put(bytes, i, at(row, column));
    }
    return bytes;
  }

  Type type;
  unsigned rows, columns;
  std::vector<double> values;
};

struct Form {
  unsigned m, n, k;
  Type a, b, c, d = c;
  string modifier = {};

  string shape() const { return fillIn("m{}n{}k{}", m, n, k); }
  bool isBitwise() const { return a.is("b1"); }
  string suffix(bool wanted) const { return wanted && !modifier.empty() ? "." + modifier : ""; }
  string types() const { return fillIn("{}.{}.{}.{}", d.name, a.name, b.name, c.name); }
  /// The types as intrinsics name them.
  string signature() const {
    if (a.is("f16")) return fillIn("{}.{}", d.name, c.name);
    return a.name[0] == 'e' ? types() : a.is(b.name) ? a.name : fillIn("{}.{}", a.name, b.name);
  }
};

/// Random matrices and their product; or several, one below the other.
struct Problem {
  explicit Problem(const Form &form, unsigned count = 1)
      : a(form.a, count * form.m, form.k, random), b(form.b, count * form.k, form.n, random),
        c(form.c, count * form.m, form.n, random), d(c) {
    d.type = form.d;
    for (unsigned row = 0; row < d.rows; ++row)
      for (unsigned column = 0; column < d.columns; ++column) {
        double &sum = d.at(row, column);
        for (unsigned i = 0; i < form.k; ++i) {
          const double left = a.at(row, i), right = b.at(row / form.m * form.k + i, column);
          sum += form.modifier == "xor.popc" ? left != right : left * right;
        }
        if (form.modifier == "satfinite") sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
      }
  }

  std::mt19937 random{7};
  Matrix a, b, c, d;
};

/// The registers `%NAME0` and so on.
struct Registers {
  string name, type;
  unsigned count;

  Registers(string name, Type element, unsigned elements)
      : name(std::move(name)), type(element.inIr()), count(elements * element.bits / std::max(element.bits, 32U)) {}

  template <class Item> string list(Item item, const char *separator = ", ") const {
    string text;
    for (unsigned i = 0; i < count; ++i) text += (i ? separator : "") + item(i);
    return text;
  }
  string all() const {
    return count == 1 ? type : "{" + list([&](unsigned) { return type; }) + "}";
  }
  string arguments() const {
    return list([&](unsigned i) { return fillIn("{} %{}{}", type, name, i); });
  }
  string define(const string &value) const {
    if (count == 1) return fillIn("%{}0 = {}\n", name, value);
    return fillIn("%{}s = {}\n", name, value) +
           list([&](unsigned i) { return fillIn("%{0}{1} = extractvalue {2} %{0}s, {1}\n", name, i, all()); }, "");
  }
  string address() const { return fillIn("%{0}p = getelementptr {1}, ptr %{0}, i32 %lane\n", name, all()); }
  string load() const { return address() + define(fillIn("load {}, ptr %{}p", all(), name)); }
  string store() const {
    return address() + fillIn("store {0} %{1}{2}, ptr %{1}p\n", all(), name, count > 1 ? 's' : '0');
  }
  string constraints(const char *prefix = "") const {
    return list([&](unsigned) { return string(prefix) + (type == "float" ? "f" : type == "double" ? "d" : "r"); }, ",");
  }
  string operands(unsigned &next) const {
    return "{" + list([&](unsigned) { return fillIn("${}", next++); }) + "}";
  }
};

/// Runs `body` in one warp, with the inputs as `%a`, `%b` and `%c`, and returns what it leaves in `%d`.
Bytes runWarp(const Device &device, const string &body, const std::array<Bytes, 3> &inputs, std::size_t resultBytes,
              unsigned threads = 32) {
  const Source source = {"matrix.ll", R"(target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [32 x <4 x i32>] undef
define ptx_kernel void @k(ptr %a, ptr %b, ptr %c, ptr %d) {
%lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
)" + body + "ret void\n}\n"};
  const Buffer a = Buffer::from(device, inputs[0]), b = Buffer::from(device, inputs[1]),
               c = Buffer::from(device, inputs[2]), result = Buffer::from(device, Bytes(resultBytes));
  compileAndLoad(device, {.source = source}).function()({.block = threads}, a, b, c, result);
  return result.read<std::uint8_t>();
}

// Only NVIDIA's GPUs and the CPU have these instructions.
const TestSource product("product", R"(
define ptx_kernel void @product(ptr %out, double %x) {
  %r = call {double, double} @llvm.nvvm.mma.m8n8k4.row.col.f64(double %x, double %x, double %x, double %x)
  store {double, double} %r, ptr %out
  ret void
})",
                         {{"product", "mma"}});

const char *layout(bool columnMajor) { return columnMajor ? "col" : "row"; }

/// `variant` has a bit for each matrix that is column-major, and one for padded lines.
void checkWmma(const Device &device, const Form &form, unsigned variant) {
  Problem problem(form);
  const bool padded = variant & 16;
  const auto stride = [&](const Matrix &matrix, bool columnMajor) {
    return (columnMajor ? matrix.rows : matrix.columns) + (padded ? 256 / matrix.type.bits : 0);
  };
  string body, arguments;
  std::array<Bytes, 3> inputs;
  const auto access = [&](const char *verb, const Registers &registers, Matrix &matrix, bool columnMajor) {
    return fillIn("@llvm.nvvm.wmma.{}.{}.{}.{}{}.{}.p0(ptr %{}{}{})", form.shape(), verb, registers.name,
                  layout(columnMajor), padded ? ".stride" : "", matrix.type.name, registers.name,
                  registers.name == "d" ? ", " + registers.arguments() : "",
                  padded ? fillIn(", i32 {}", stride(matrix, columnMajor)) : "");
  };
  for (unsigned i = 0; Matrix *matrix : {&problem.a, &problem.b, &problem.c}) {
    const bool columnMajor = variant >> i & 1;
    const Registers registers(string(1, "abc"[i]), matrix->type,
                              i < 2 && form.a.is("f16") ? 16 : matrix->values.size() / 32);
    body += registers.define(fillIn("call {} {}", registers.all(), access("load", registers, *matrix, columnMajor)));
    arguments += (i ? ", " : "") + registers.arguments();
    inputs[i++] = matrix->inMemory(columnMajor, stride(*matrix, columnMajor));
  }
  const Registers d("d", form.d, form.m * form.n / 32);
  const string intrinsic =
      fillIn("llvm.nvvm.wmma.{}.mma{}.{}.{}.{}{}", form.shape(), form.suffix(form.isBitwise()), layout(variant & 1),
             layout(variant & 2), form.signature(), form.suffix(!form.isBitwise()));
  body += d.define(fillIn("call {} @{}({})", d.all(), intrinsic, arguments));
  body += fillIn("call void {}\n", access("store", d, problem.d, variant & 8));
  const Bytes wanted = problem.d.inMemory(variant & 8, stride(problem.d, variant & 8));
  EXPECT_EQ(runWarp(device, body, inputs, wanted.size()), wanted) << intrinsic << ", variant " << variant;
}

TEST_P(DeviceTest, MultipliesWithWmma) {
  if (product.checkRefusal(properties.target, "product")) return;
  if (isBefore(device, 80)) GTEST_SKIP() << "most forms need sm_80";
  std::vector<Form> forms = {{16, 16, 8, tf32, tf32, f32}, {8, 8, 4, f64, f64, f64}};
  for (const auto [m, n] : {std::pair(16U, 16U), {32, 8}, {8, 32}})
    forms.insert(forms.end(), {{m, n, 16, f16, f16, f16},
                               {m, n, 16, f16, f16, f32},
                               {m, n, 16, f16, f16, f16, f32},
                               {m, n, 16, f16, f16, f32, f16},
                               {m, n, 16, bf16, bf16, f32},
                               {m, n, 16, s8, s8, s32, s32, "satfinite"},
                               {m, n, 16, u8, u8, s32}});
  for (const Form &form : forms)
    for (const unsigned variant : {0b10100, 0b01001, 0b11010, 0b00111}) checkWmma(device, form, variant);
  for (const Form &form : {Form{8, 8, 32, s4, s4, s32, s32, "satfinite"},
                           {8, 8, 32, u4, u4, s32},
                           {8, 8, 128, b1, b1, s32, s32, "xor.popc"},
                           {8, 8, 128, b1, b1, s32, s32, "and.popc"}})
    for (const unsigned variant : {0b10110, 0b01010}) checkWmma(device, form, variant);
}

void checkMma(const Device &device, const Form &form, const string &layouts, const std::array<Bytes, 3> &inputs,
              const Bytes &wanted) {
  SCOPED_TRACE(fillIn("{}.{}.{} {}", form.shape(), layouts, form.types(), form.modifier));
  const auto registersOf = [](const char *name, Type type, const Bytes &bytes) {
    return Registers(name, type, bytes.size() * 8 / type.bits / 32);
  };
  const Registers a = registersOf("a", form.a, inputs[0]), b = registersOf("b", form.b, inputs[1]),
                  c = registersOf("c", form.c, inputs[2]), d = registersOf("d", form.d, wanted);
  const string bitwise = form.suffix(form.isBitwise()), other = form.suffix(!form.isBitwise());
  string operands;
  for (unsigned next = 0; const Registers *each : {&d, &a, &b, &c})
    operands += (each == &d ? "" : ", ") + each->operands(next);
  for (const string &callee :
       {fillIn("@llvm.nvvm.mma{}.{}.{}{}.{}", bitwise, form.shape(), layouts, other, form.signature()),
        fillIn(R"(asm "mma.sync.aligned.{}.{}{}.{}{} {};", "{},{},{},{}")", form.shape(), layouts, other, form.types(),
               bitwise, operands, d.constraints("="), a.constraints(), b.constraints(), c.constraints())}) {
    const string call = fillIn("call {} {}({}, {}, {})", d.all(), callee, a.arguments(), b.arguments(), c.arguments());
    EXPECT_EQ(runWarp(device, a.load() + b.load() + c.load() + d.define(call) + d.store(), inputs, wanted.size()),
              wanted)
        << callee;
  }
}

TEST_P(DeviceTest, MultipliesWithMma) {
  if (product.checkRefusal(properties.target, "product")) return;
  if (isBefore(device, 90)) GTEST_SKIP() << "some forms need sm_90";
  for (const Form &form : std::initializer_list<Form>{{16, 8, 8, f16, f16, f16},
                                                      {16, 8, 16, f16, f16, f32},
                                                      {16, 8, 8, bf16, bf16, f32},
                                                      {16, 8, 16, bf16, bf16, f32},
                                                      {16, 8, 4, tf32, tf32, f32},
                                                      {16, 8, 8, tf32, tf32, f32},
                                                      {8, 8, 4, f64, f64, f64},
                                                      {16, 8, 4, f64, f64, f64},
                                                      {16, 8, 16, f64, f64, f64},
                                                      {16, 8, 16, e5m2, e4m3, f16},
                                                      {16, 8, 32, e4m3, e5m2, f32},
                                                      {8, 8, 16, s8, u8, s32},
                                                      {16, 8, 16, u8, s8, s32, s32, "satfinite"},
                                                      {16, 8, 32, s8, s8, s32},
                                                      {8, 8, 32, u4, s4, s32},
                                                      {16, 8, 32, s4, u4, s32, s32, "satfinite"},
                                                      {16, 8, 64, s4, s4, s32},
                                                      {8, 8, 128, b1, b1, s32, s32, "and.popc"},
                                                      {16, 8, 256, b1, b1, s32, s32, "xor.popc"}}) {
    Problem problem(form);
    const unsigned packed = std::max(32 / form.a.bits, 1U);
    const auto alongK = [&](unsigned lane, unsigned i, unsigned step) {
      return lane % 4 * packed + i % packed + 4 * packed * (i / packed / step);
    };
    const auto inA = [&](unsigned lane, unsigned i) {
      return std::pair(lane / 4 + i / packed % 2 * 8, alongK(lane, i, 2));
    };
    const auto inB = [&](unsigned lane, unsigned i) { return std::pair(alongK(lane, i, 1), lane / 4); };
    const auto inC = [](unsigned lane, unsigned i) { return std::pair(lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2); };
    checkMma(device, form, "row.col",
             {problem.a.inRegisters(inA), problem.b.inRegisters(inB), problem.c.inRegisters(inC)},
             problem.d.inRegisters(inC));
  }
}

TEST_P(DeviceTest, MultipliesFourSmallMatricesWithMma) {
  if (product.checkRefusal(properties.target, "product")) return;
  for (unsigned variant = 0; variant < 4; ++variant) {
    const Form form = {8, 8, 4, f16, f16, variant == 0 ? f32 : f16, variant == 3 ? f16 : f32};
    const bool columnsOfA = variant & 1, columnsOfB = variant & 2;
    Problem problem(form, 4);
    const auto product = [](unsigned lane) { return lane % 16 / 4; };
    const auto upper = [](unsigned lane) { return lane < 16 ? 0U : 4U; };
    const auto inA = [&](unsigned lane, unsigned i) {
      return std::pair(product(lane) * 8 + upper(lane) + (columnsOfA ? i : lane % 4), columnsOfA ? lane % 4 : i);
    };
    const auto inB = [&](unsigned lane, unsigned i) {
      return std::pair(product(lane) * 4 + (columnsOfB ? i : lane % 4), upper(lane) + (columnsOfB ? lane % 4 : i));
    };
    const auto accumulator = [&](Matrix &matrix) {
      return matrix.inRegisters([&](unsigned lane, unsigned i) {
        const unsigned top = product(lane) * 8 + upper(lane);
        return matrix.type.is("f16") ? std::pair(top + lane % 4, i)
                                     : std::pair(top + (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1));
      });
    };
    checkMma(device, form, fillIn("{}.{}", layout(columnsOfA), layout(columnsOfB)),
             {problem.a.inRegisters(inA), problem.b.inRegisters(inB), accumulator(problem.c)}, accumulator(problem.d));
  }
}

TEST_P(DeviceTest, RoundsMatrixProducts) {
  if (product.checkRefusal(properties.target, "product")) return;
  if (isBefore(device, 80)) GTEST_SKIP() << "doubles and tf32 need sm_80";
  const auto first = [&](const char *result, const string &call) {
    const Bytes bytes = runWarp(device, fillIn("%r = call {0} {1}\nstore {0} %r, ptr %d\n", result, call),
                                {Bytes(1), Bytes(1), Bytes(1)}, 16);
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), sizeof bits);
    return bits;
  };
  const auto tinyPlusOne = [&](const char *rounding) {
    return first("{double, double}", fillIn("@llvm.nvvm.wmma.m8n8k4.mma.row.col.{}.f64(double 1.0e-20, double 1.0e-20, "
                                            "double 1.0, double 1.0)",
                                            rounding));
  };
  EXPECT_EQ(tinyPlusOne("rz"), f64.encode(1));
  EXPECT_EQ(tinyPlusOne("rp"), f64.encode(1) + 4);
  // The low 13 bits of a tf32 do not count.
  EXPECT_EQ(first("{float, float, float, float}", "@llvm.nvvm.mma.m16n8k4.row.col.tf32(i32 u0x3f801fff, i32 0, "
                                                  "i32 u0x3f800000, float 0.0, float 0.0, float 0.0, float 0.0)"),
            f32.encode(4) * 0x100000001);
}

TEST_P(DeviceTest, MovesMatricesOfHalves) {
  if (product.checkRefusal(properties.target, "product")) return;
  if (isBefore(device, 90)) GTEST_SKIP() << "stmatrix needs sm_90";
  std::mt19937 random(3);
  Matrix tile({"b16", 16, 0, 65535}, 32, 8, random);
  const Bytes rows = tile.inMemory(false, 8);
  // Each lane names the row that it did not write, and only the instruction itself orders the two.
  const string addresses = "%own = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %lane\n"
                           "%other = xor i32 %lane, 5\n"
                           "%row = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %other\n"
                           "%offset = ptrtoint ptr addrspace(3) %row to i32\n"
                           "%in = getelementptr <4 x i32>, ptr %a, i32 %lane\n"
                           "%out = getelementptr <4 x i32>, ptr %d, i32 %lane\n";
  const auto inRegisters = [&](unsigned count, bool transposed) {
    Matrix part = tile;
    part.values.resize(count * 64);
    return part.inRegisters([&](unsigned lane, unsigned i) {
      const unsigned line = lane / 4, place = lane % 4 * 2 + i % 2;
      return std::pair((i / 2 * 8 + (transposed ? place : line)) ^ 5, transposed ? line : place);
    });
  };
  for (const unsigned count : {1, 2, 4})
    for (const bool transposed : {false, true}) {
      const string word = fillIn("matrix.sync.aligned.m8n8.x{}{}", count, transposed ? ".trans" : "");
      const Registers b("b", s32, count), d("d", s32, count);
      const Bytes registers = inRegisters(count, transposed);
      unsigned next = 0;
      for (const string &callee : {fillIn("@llvm.nvvm.ld{}.b16.p3(ptr addrspace(3) %row)", word),
                                   fillIn(R"(asm sideeffect "ld{}.shared.b16 {}, [${}];", "{},r"(i32 %offset))", word,
                                          d.operands(next), count, d.constraints("="))})
        EXPECT_EQ(runWarp(device,
                          addresses + "%v = load <4 x i32>, ptr %in\nstore <4 x i32> %v, ptr addrspace(3) %own\n" +
                              d.define(fillIn("call {} {}", d.all(), callee)) + d.store(),
                          {rows, rows, rows}, registers.size()),
                  registers)
            << callee;
      const string store = fillIn("call void @llvm.nvvm.st{}.b16.p3(ptr addrspace(3) %row, {})\n", word, b.arguments());
      Bytes stored = runWarp(device,
                             addresses + b.load() + store +
                                 "%v = load <4 x i32>, ptr addrspace(3) %own\nstore <4 x i32> %v, ptr %out\n",
                             {rows, registers, rows}, rows.size());
      stored.resize(registers.size());
      EXPECT_EQ(stored, Bytes(rows.begin(), rows.begin() + stored.size())) << store;
    }
  const Registers a("a", s32, 1), d("d", s32, 1);
  const string move = R"(call i32 asm "movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;", "=r,r"(i32 %a0))";
  EXPECT_EQ(runWarp(device, a.load() + d.define(move) + d.store(), {inRegisters(1, false), rows, rows}, 128),
            inRegisters(1, true));
}

TEST(CpuMatrices, RefusesWhatItCannotRun) {
  const auto run = [](const char *word, unsigned threads) {
    runWarp(Device("cpu"),
            fillIn(R"(call {double, double} asm sideeffect "{} {$0, $1}, {1.0}, {2.0}, {0.0, 0.0};", "=d,=d"())"
                   "\n",
                   word),
            {Bytes(1), Bytes(1), Bytes(1)}, 1, threads);
  };
  run("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", 64);
  EXPECT_ERROR(Fault, "all 32 lanes", run("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", 48));
  for (const char *word : {"mma.sync.aligned.m8n8k5.row.col.f64.f64.f64.f64", "mma.sync.m8n8k4.col.col.f64.f64.f64.f64",
                           "mma.sync.m16n8k4.row.col.f64.f64.f64.f64", "mma.sp.m8n8k4.row.col.f64.f64.f64.f64",
                           "mma.m8n8k4.row.col.f64.f32.f64.f64", "mma", "wmma.load", "ldmatrix.m16n16.x2.trans.b8"})
    EXPECT_ERROR(Input, word, run(word, 32));
}

} // namespace
} // namespace gridkiln
