// Logic, shifts and bit fields. Unlike LLVM's, PTX's shifts are defined for every amount.
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/operation.h"

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

class Bits {
public:
  explicit Bits(Operation &operation)
      : operation(operation), builder(operation.builder), type(operation.type().type), width(operation.type().bits()),
        isSigned(operation.type().isSigned()) {}

  Value *compute() {
    const StringRef opcode = operation.opcode;
    if (opcode == "and" || opcode == "or" || opcode == "xor") {
      Value *a = operation.read(1), *b = operation.read(2);
      return opcode == "and"  ? builder.CreateAnd(a, b)
             : opcode == "or" ? builder.CreateOr(a, b)
                              : builder.CreateXor(a, b);
    }
    if (opcode == "not") return builder.CreateNot(operation.read(1));
    if (opcode == "cnot") return builder.CreateIsNull(operation.read(1));
    if (opcode == "popc" || opcode == "brev")
      return builder.CreateUnaryIntrinsic(opcode == "popc" ? Intrinsic::ctpop : Intrinsic::bitreverse,
                                          operation.read(1));
    if (opcode == "clz") return leadingZeros(operation.read(1));
    if (opcode == "shl" || opcode == "shr") {
      Value *value = operation.read(1), *amount = operation.readWord(2);
      return opcode == "shl" ? shiftLeft(value, amount) : shiftRight(value, amount);
    }
    if (opcode == "bfind") return findHighest();
    if (opcode == "bfe") return extractField();
    if (opcode == "bfi") return insertField();
    return width == 32 ? computeOnWords(opcode) : nullptr;
  }

private:
  Value *computeOnWords(StringRef opcode) {
    if (opcode == "lop3") return lookUp();
    if (opcode == "prmt") return permute();
    if (opcode == "shf") return funnel();
    if (opcode == "fns")
      return callPure(builder, "__gridkiln_nth_set_bit", type,
                      {operation.read(1), operation.read(2), operation.read(3)});
    if (opcode != "szext" && opcode != "bmsk") return nullptr;
    const bool wraps = operation.takeOneOf({"wrap", "clamp"}) == "wrap";
    Value *count = limited(operation.read(2), wraps);
    if (opcode == "szext") return extend(operation.read(1), count);
    Value *mask = lowBits(count);
    return shiftLeft(mask, limited(operation.read(1), wraps));
  }

  Value *zero() { return Constant::getNullValue(type); }
  Value *atMost(Value *word, unsigned limit) {
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, word, builder.getInt32(limit));
  }
  Value *limited(Value *word, bool wraps) { return wraps ? builder.CreateAnd(word, 31) : atMost(word, 32); }
  Value *readByte(unsigned index) { return builder.CreateAnd(operation.readWord(index), 0xff); }
  Value *leadingZeros(Value *value) {
    return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, value, builder.getFalse());
  }

  Value *shift(Instruction::BinaryOps kind, Value *value, Value *amount) {
    Value *shifted = builder.CreateBinOp(kind, value, builder.CreateZExtOrTrunc(atMost(amount, width - 1), type));
    if (kind == Instruction::AShr) return shifted;
    return builder.CreateSelect(builder.CreateICmpULT(amount, builder.getInt32(width)), shifted, zero());
  }
  Value *shiftLeft(Value *value, Value *amount) { return shift(Instruction::Shl, value, amount); }
  Value *shiftRight(Value *value, Value *amount) {
    return shift(isSigned ? Instruction::AShr : Instruction::LShr, value, amount);
  }
  Value *lowBits(Value *count) { return builder.CreateNot(shiftLeft(Constant::getAllOnesValue(type), count)); }

  /// The low `count` bits, extended as the type says.
  Value *extend(Value *value, Value *count) {
    Value *unused = builder.CreateSub(builder.getInt32(width), atMost(count, width));
    return shiftRight(shiftLeft(value, unused), unused);
  }

  Value *extractField() {
    Value *value = operation.read(1), *position = readByte(2), *length = readByte(3);
    return extend(shiftRight(value, position), length);
  }

  Value *insertField() {
    Value *position = readByte(3);
    Value *mask = shiftLeft(lowBits(readByte(4)), position);
    Value *field = builder.CreateAnd(shiftLeft(operation.read(1), position), mask);
    Value *rest = operation.read(2);
    return builder.CreateOr(field, builder.CreateAnd(rest, builder.CreateNot(mask)));
  }

  Value *findHighest() {
    Value *value = operation.read(1);
    if (isSigned) value = builder.CreateXor(value, builder.CreateAShr(value, width - 1));
    Value *result = builder.CreateZExtOrTrunc(leadingZeros(value), builder.getInt32Ty());
    if (!operation.take("shiftamt")) result = builder.CreateSub(builder.getInt32(width - 1), result);
    return builder.CreateSelect(builder.CreateIsNull(value), builder.getInt32(-1), result);
  }

  Value *lookUp() {
    const std::array inputs = {operation.read(3), operation.read(2), operation.read(1)};
    Value *table = operation.read(4), *result = zero();
    for (unsigned row = 0; row < 8; ++row) {
      Value *term = builder.CreateNeg(builder.CreateAnd(builder.CreateLShr(table, row), 1));
      for (const auto [bit, input] : enumerate(inputs))
        term = builder.CreateAnd(term, row >> bit & 1 ? input : builder.CreateNot(input));
      result = builder.CreateOr(result, term);
    }
    return result;
  }

  /// The first two sources as one value, the second above the first.
  Value *sourcePair() {
    Value *low = builder.CreateZExt(operation.read(1), builder.getInt64Ty());
    return builder.CreateOr(low, builder.CreateShl(builder.CreateZExt(operation.read(2), builder.getInt64Ty()), 32));
  }

  Value *funnel() {
    const bool left = operation.takeOneOf({"l", "r"}) == "l";
    Value *amount = limited(operation.read(3), operation.takeOneOf({"wrap", "clamp"}) == "wrap");
    amount = builder.CreateZExt(left ? builder.CreateSub(builder.getInt32(32), amount) : amount, builder.getInt64Ty());
    return builder.CreateTrunc(builder.CreateLShr(sourcePair(), amount), type);
  }

  Value *permute() {
    // A mode has four selectors, and the low two bits of the third source choose one.
    static constexpr std::pair<StringRef, std::uint64_t> modes[] = {
        {"f4e", 0x6543'5432'4321'3210}, {"b4e", 0x0123'7012'6701'5670}, {"rc8", 0x3333'2222'1111'0000},
        {"ecl", 0x3333'3222'3211'3210}, {"ecr", 0x3210'2210'1110'0000}, {"rc16", 0x3232'1010'3232'1010}};
    Value *bytes = sourcePair();
    Value *selector = builder.CreateZExt(operation.read(3), builder.getInt64Ty());
    for (const auto &[name, selectors] : modes)
      if (operation.take(name))
        selector =
            builder.CreateLShr(builder.getInt64(selectors), builder.CreateShl(builder.CreateAnd(selector, 3), 4));
    Value *result = zero();
    for (unsigned i = 0; i < 4; ++i) {
      Value *digit = builder.CreateLShr(selector, 4 * i);
      Value *byte = builder.CreateTrunc(builder.CreateLShr(bytes, builder.CreateShl(builder.CreateAnd(digit, 7), 3)),
                                        builder.getInt8Ty());
      Value *sign = builder.CreateAShr(byte, 7);
      byte = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(digit, 8)), byte, sign);
      result = builder.CreateOr(result, builder.CreateShl(builder.CreateZExt(byte, type), 8 * i));
    }
    return result;
  }

  Operation &operation;
  IRBuilderBase &builder;
  Type *type;
  unsigned width;
  bool isSigned;
};

} // namespace

bool emitBits(Operation &operation) {
  Value *result = operation.typeCount() == 1 && operation.type().isInteger() ? Bits(operation).compute() : nullptr;
  if (result) operation.write(result);
  return result != nullptr;
}

} // namespace gridkiln::compiler::ptx
