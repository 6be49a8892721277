// Each lane loads and stores its own part of a matrix; the runtime multiplies. On a GPU one instruction does a whole
// warp's accesses, so the lanes meet both before and after them.
#include "targets/cpu/ptx/matrices.h"

#include "targets/cpu/imports.h"
#include "targets/cpu/ptx/matrix_form.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include <bit>

using namespace llvm;

namespace gridkiln::cpu::ptx {
namespace {

void meet(IRBuilderBase &builder) {
  const Operand everyLane = {.parts = {{.value = builder.getInt32(-1)}}};
  Operation barrier(builder, machine(), "bar.warp.sync", everyLane, true);
  machine().emit(barrier);
}

/// The line of a tile that a lane has a part of, and which of its four parts.
struct LaneInTile {
  explicit LaneInTile(IRBuilderBase &builder) {
    Value *lane = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
    line = builder.CreateLShr(lane, 2);
    part = builder.CreateAnd(lane, 3);
  }

  Value *line, *part;
};

Value *multiplyAdd(IRBuilderBase &builder, Value *value, unsigned factor, unsigned addend) {
  return builder.CreateAdd(builder.CreateMul(value, builder.getInt32(factor)), builder.getInt32(addend));
}

Value *readAddress(Operation &operation, unsigned index) {
  return operation.readAddress(index, operation.takeOneOf({"shared", "shared::cta", "global"}).starts_with("shared"));
}

/// A float is read as one, since a literal may stand for it.
Type *registerType(IRBuilderBase &builder, const Fragment &fragment) {
  return fragment.element == Element::F64   ? builder.getDoubleTy()
         : fragment.element == Element::F32 ? builder.getFloatTy()
                                            : builder.getInt32Ty();
}

/// A vector of the registers that hold the fragment once.
Value *readFragment(Operation &operation, const MatrixForm &form, const Fragment &fragment, unsigned index) {
  IRBuilderBase &builder = operation.builder;
  if (operation.partCount(index) != form.registerCount(fragment)) operation.refuse();
  Type *type = registerType(builder, fragment);
  const unsigned count = fragment.count * fragment.bits / type->getPrimitiveSizeInBits();
  Value *registers = PoisonValue::get(FixedVectorType::get(type, count));
  for (unsigned part = 0; part < count; ++part)
    registers = builder.CreateInsertElement(registers, operation.readPart(index, part, type), part);
  return registers;
}

void writeFragment(Operation &operation, const MatrixForm &form, const Fragment &fragment, Value *bits) {
  IRBuilderBase &builder = operation.builder;
  if (operation.partCount(0) != form.registerCount(fragment)) return operation.refuse();
  Type *type = registerType(builder, fragment);
  const unsigned count = fragment.count * fragment.bits / type->getPrimitiveSizeInBits();
  Value *registers = builder.CreateBitCast(bits, FixedVectorType::get(type, count));
  for (unsigned part = 0; part < operation.partCount(0); ++part)
    operation.writePart(part, builder.CreateExtractElement(registers, part % count));
}

/// `wmma.load` and `wmma.store`.
void emitAccess(Operation &operation, const MatrixForm &form, bool isStore) {
  IRBuilderBase &builder = operation.builder;
  const StringRef name = isStore ? operation.takeOneOf({"d"}) : operation.takeOneOf({"a", "b", "c"});
  const std::optional<Fragment> fragment =
      name.empty() ? std::nullopt : form.fragment(static_cast<MatrixRole>(name[0] - 'a'));
  if (!fragment) return operation.refuse();
  const bool linesAreContiguous = (form.layouts[0] == "col") == (fragment->role == MatrixRole::B);
  Value *base = readAddress(operation, isStore ? 0 : 1);
  Value *stride = operation.operandCount() > 2
                      ? operation.readWord(2)
                      : builder.getInt32(linesAreContiguous ? fragment->length : fragment->lines);
  const auto wide = [&](Value *value) { return builder.CreateSExt(value, builder.getInt64Ty()); };

  const unsigned step = linesAreContiguous ? fragment->run : 1;
  auto *pieces = FixedVectorType::get(builder.getIntNTy(step * fragment->bits), fragment->count / step);
  Value *value =
      isStore ? builder.CreateBitCast(readFragment(operation, form, *fragment, 1), pieces) : PoisonValue::get(pieces);
  const LaneInTile lane(builder);
  meet(builder);
  for (unsigned piece = 0; piece < pieces->getNumElements(); ++piece) {
    const Fragment::Position first = fragment->position(0, piece * step);
    Value *major = multiplyAdd(builder, lane.line, 1, first.line);
    Value *minor = multiplyAdd(builder, lane.part, fragment->run, first.place);
    if (!linesAreContiguous) std::swap(major, minor);
    Value *index = builder.CreateAdd(builder.CreateMul(wide(major), wide(stride)), wide(minor));
    Value *offset = fragment->bits < 8 ? builder.CreateAShr(index, Log2_32(8 / fragment->bits))
                                       : builder.CreateShl(index, Log2_32(fragment->bits / 8));
    Value *address = builder.CreatePtrAdd(base, offset);
    if (isStore)
      builder.CreateAlignedStore(builder.CreateExtractElement(value, piece), address, Align());
    else
      value = builder.CreateInsertElement(value, builder.CreateAlignedLoad(pieces->getElementType(), address, Align()),
                                          piece);
  }
  meet(builder);
  if (!isStore) writeFragment(operation, form, *fragment, value);
}

void emitProduct(Operation &operation, const MatrixForm &form) {
  IRBuilderBase &builder = operation.builder;
  std::optional<MatrixProduct> product = form.product();
  if (!product) return operation.refuse();
  const Element input = product->element(MatrixRole::A);
  if (input == Element::B1) {
    const StringRef combination = operation.takeOneOf({"xor", "and"});
    if (combination.empty() || !operation.take("popc")) return operation.refuse();
    product->usesXor = combination == "xor";
  } else if (input == Element::F64) {
    product->rounding = static_cast<std::uint16_t>(operation.takeRounding());
  } else if (isInteger(input) || form.isWmma) {
    product->saturates = operation.take("satfinite");
  }

  Value *operands = callService(builder, "matrixOperands", builder.getPtrTy());
  for (const MatrixRole role : {MatrixRole::A, MatrixRole::B, MatrixRole::C}) {
    const auto index = static_cast<unsigned>(role);
    builder.CreateAlignedStore(readFragment(operation, form, {*product, role}, index + 1),
                               builder.CreatePtrAdd(operands, builder.getInt64(index * fragmentBytes)), Align());
  }
  meet(builder);
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(*product);
  Value *result =
      callService(builder, "matrixProduct", builder.getPtrTy(), {builder.getInt64(low), builder.getInt64(high)});
  const Fragment fragment(*product, MatrixRole::D);
  Type *type = FixedVectorType::get(registerType(builder, fragment), form.registerCount(fragment));
  writeFragment(operation, form, fragment, builder.CreateAlignedLoad(type, result, Align()));
}

/// Returns an array with every lane's value, each in 8 bytes.
Value *gather(IRBuilderBase &builder, Value *value) {
  builder.CreateStore(value, callService(builder, "matrixOperands", builder.getPtrTy()));
  meet(builder);
  return callService(builder, "matrixGather", builder.getPtrTy());
}

/// Where in a matrix of 8 by 8 the half `half` of a lane's register belongs.
std::pair<Value *, Value *> rowAndColumn(IRBuilderBase &builder, unsigned half, bool isTransposed) {
  const LaneInTile lane(builder);
  Value *place = multiplyAdd(builder, lane.part, 2, half);
  return isTransposed ? std::pair(place, lane.line) : std::pair(lane.line, place);
}

/// `ldmatrix` and `stmatrix`. Each eight lanes give the addresses of the rows of one matrix.
void emitRowAccess(Operation &operation, bool isStore) {
  IRBuilderBase &builder = operation.builder;
  const bool isTransposed = operation.take("trans");
  const unsigned registers = isStore ? 1 : 0, count = operation.partCount(registers);
  if (operation.takeOneOf({"x1", "x2", "x4"}) != "x" + std::to_string(count)) return operation.refuse();
  Value *rows = gather(builder, readAddress(operation, 1 - registers));
  Type *half = builder.getInt16Ty(), *pair = FixedVectorType::get(half, 2);
  for (unsigned matrix = 0; matrix < count; ++matrix) {
    Value *value = isStore ? operation.readPart(registers, matrix, pair) : PoisonValue::get(pair);
    for (unsigned i = 0; i < 2; ++i) {
      const auto [row, column] = rowAndColumn(builder, i, isTransposed);
      Value *slot = builder.CreateGEP(builder.getPtrTy(), rows, multiplyAdd(builder, row, 1, 8 * matrix));
      Value *address = builder.CreateGEP(half, builder.CreateLoad(builder.getPtrTy(), slot), column);
      if (isStore)
        builder.CreateStore(builder.CreateExtractElement(value, i), address);
      else
        value = builder.CreateInsertElement(value, builder.CreateLoad(half, address), i);
    }
    if (!isStore) operation.writePart(matrix, value);
  }
  meet(builder);
}

void emitTransposition(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  if (!operation.take("trans")) return operation.refuse();
  Value *registers = gather(builder, operation.readWord(1));
  Type *half = builder.getInt16Ty();
  Value *value = PoisonValue::get(FixedVectorType::get(half, 2));
  for (unsigned i = 0; i < 2; ++i) {
    const auto [row, column] = rowAndColumn(builder, i, /*isTransposed=*/true);
    Value *owner = builder.CreateAdd(builder.CreateShl(row, 2), builder.CreateLShr(column, 1));
    Value *address = builder.CreateGEP(half, builder.CreateGEP(builder.getInt64Ty(), registers, owner),
                                       builder.CreateAnd(column, 1));
    value = builder.CreateInsertElement(value, builder.CreateLoad(half, address), i);
  }
  operation.write(value);
}

} // namespace

bool emitMatrix(Operation &operation, StringRef word) {
  const StringRef opcode = operation.opcode;
  if (!is_contained({"wmma", "mma", "ldmatrix", "stmatrix", "movmatrix"}, opcode)) return false;
  const MatrixForm form(word);
  operation.ignore({"sync", "aligned", form.shape});
  if (opcode.ends_with("matrix")) {
    if (form.shape != "m8n8" || operation.type().name != "b16")
      operation.refuse();
    else if (opcode == "movmatrix")
      emitTransposition(operation);
    else
      emitRowAccess(operation, opcode == "stmatrix");
    return true;
  }

  operation.ignore({"row", "col"});
  for (const StringRef type : form.types) operation.take(type);
  if (!form.isWmma || operation.take("mma"))
    emitProduct(operation, form);
  else if (const StringRef access = operation.takeOneOf({"load", "store"}); !access.empty())
    emitAccess(operation, form, access == "store");
  else
    operation.refuse();
  return true;
}

} // namespace gridkiln::cpu::ptx
