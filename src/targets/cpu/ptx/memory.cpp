// Loads, stores, atomics and address spaces. Every space is host memory, and every scope is the whole system.
#include "targets/cpu/imports.h"
#include "targets/cpu/ptx/operation.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::cpu::ptx {
namespace {

/// Takes the state space, and says whether it is shared memory, whose addresses may have 32 bits.
bool takeSpace(Operation &operation) {
  operation.ignore({"global", "local", "const", "param"});
  return !operation.takeOneOf({"shared", "shared::cta", "shared::cluster"}).empty();
}

AtomicOrdering takeOrdering(Operation &operation) {
  operation.ignore({"cta", "cluster", "gpu", "sys", "mmio", "weak"});
  return StringSwitch<AtomicOrdering>(operation.takeOneOf({"volatile", "relaxed", "acquire", "release", "acq_rel"}))
      .Case("", AtomicOrdering::NotAtomic)
      .Cases({"volatile", "relaxed"}, AtomicOrdering::Monotonic)
      .Default(AtomicOrdering::AcquireRelease);
}

unsigned takeVectorLength(Operation &operation) {
  const StringRef length = operation.takeOneOf({"v2", "v4", "v8"});
  return length.empty() ? 1 : length[1] - '0';
}

void ignoreCacheHints(Operation &operation) {
  if (operation.has("L2::cache_hint")) operation.read(operation.operandCount() - 1, operation.builder.getInt64Ty());
  operation.ignore({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "L1::", "L2::"});
}

/// A vector is one access, as CUB's look-back scan needs it to be.
void emitLoadOrStore(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const bool isStore = operation.opcode == "st";
  const ValueType type = operation.type();
  const unsigned length = takeVectorLength(operation);
  auto *vector = FixedVectorType::get(builder.getIntNTy(type.bits()), length);
  Type *whole = builder.getIntNTy(type.bits() * length);
  const Align alignment(std::max(type.bits() * length / 8, 1U));
  AtomicOrdering ordering = takeOrdering(operation);
  if (ordering == AtomicOrdering::AcquireRelease)
    ordering = isStore ? AtomicOrdering::Release : AtomicOrdering::Acquire;
  const bool isVolatile = !operation.take("nc") && (operation.isVolatile || ordering != AtomicOrdering::NotAtomic);
  if (alignment.value() > 16) ordering = AtomicOrdering::NotAtomic;
  ignoreCacheHints(operation);
  Value *address = operation.readAddress(isStore ? 0 : 1, takeSpace(operation));
  if (operation.partCount(isStore ? 1 : 0) != length || type.bits() < 8) return operation.refuse();

  if (isStore) {
    Value *value = PoisonValue::get(vector);
    for (unsigned i = 0; i < length; ++i)
      value = builder.CreateInsertElement(
          value, reinterpret(builder, operation.readPart(1, i, type.type), vector->getElementType()), i);
    builder.CreateAlignedStore(builder.CreateBitCast(value, whole), address, alignment, isVolatile)
        ->setAtomic(ordering);
    return;
  }
  LoadInst *load = builder.CreateAlignedLoad(whole, address, alignment, isVolatile);
  load->setAtomic(ordering);
  Value *value = builder.CreateBitCast(load, vector);
  for (unsigned i = 0; i < length; ++i) operation.writePart(i, builder.CreateExtractElement(value, i), type.isSigned());
}

AtomicRMWInst::BinOp atomicKind(StringRef name, const ValueType &type) {
  using Kind = AtomicRMWInst::BinOp;
  if (type.isFloat())
    return StringSwitch<Kind>(name)
        .Case("add", Kind::FAdd)
        .Case("min", Kind::FMin)
        .Case("max", Kind::FMax)
        .Default(Kind::BAD_BINOP);
  return StringSwitch<Kind>(name)
      .Case("add", Kind::Add)
      .Case("and", Kind::And)
      .Case("or", Kind::Or)
      .Case("xor", Kind::Xor)
      .Case("exch", Kind::Xchg)
      .Case("inc", Kind::UIncWrap)
      .Case("dec", Kind::UDecWrap)
      .Case("min", type.isSigned() ? Kind::Min : Kind::UMin)
      .Case("max", type.isSigned() ? Kind::Max : Kind::UMax)
      .Default(Kind::BAD_BINOP);
}

void emitAtomic(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  constexpr AtomicOrdering strongest = AtomicOrdering::SequentiallyConsistent; // It costs the same as any.
  const unsigned first = operation.opcode == "atom" ? 1 : 0;
  const ValueType type = operation.type();
  const unsigned length = takeVectorLength(operation);
  takeOrdering(operation);
  ignoreCacheHints(operation);
  operation.take("noftz");
  Value *address = operation.readAddress(first, takeSpace(operation));
  const StringRef name = operation.takeOneOf({"add", "and", "or", "xor", "exch", "inc", "dec", "min", "max", "cas"});
  if (type.bits() < 16 || !(type.isFloat() || type.isInteger())) return operation.refuse();
  if (name == "cas" && type.isInteger() && first == 1) {
    Value *expected = operation.read(2), *desired = operation.read(3);
    return operation.write(builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(address, expected, desired, {}, strongest, strongest), 0));
  }
  if (atomicKind(name, type) == AtomicRMWInst::BAD_BINOP || operation.partCount(first + 1) != length)
    return operation.refuse();
  for (unsigned i = 0; i < length; ++i) {
    Value *value = operation.readPart(first + 1, i, type.type);
    Value *old = builder.CreateAtomicRMW(atomicKind(name, type), builder.CreateConstGEP1_32(type.type, address, i),
                                         value, {}, strongest);
    if (first == 1) operation.writePart(i, old);
  }
}

void emitSpaceTest(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  Value *address = operation.readAddress(1, false);
  const auto ask = [&](StringRef service) { return callService(builder, service, builder.getInt32Ty(), address); };
  const StringRef space =
      operation.takeOneOf({"shared", "shared::cta", "shared::cluster", "local", "global", "const", "param"});
  if (space == "shared::cluster") return operation.write(builder.CreateIsNotNeg(ask("blockRankOf")));
  if (space == "const" || space == "param") // These are plain global memory here.
    return operation.write(builder.getFalse());
  if (space != "global")
    return operation.write(builder.CreateIsNotNull(ask(space == "local" ? "isLocal" : "isShared")));
  Value *isLocal = ask("isLocal");
  operation.write(builder.CreateIsNull(builder.CreateOr(isLocal, ask("isShared"))));
}

Value *callMemoryBarrier(IRBuilderBase &builder, MemoryBarrierOperation kind, Value *barrier, Value *value) {
  return callService(builder, "memoryBarrier", builder.getInt64Ty(), {enumerator(builder, kind), barrier, value});
}

/// One to shared memory reports to an `mbarrier`, and one from it belongs to a group.
void emitBulkCopy(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const bool toShared = !operation.take("bulk_group"), isGlobal = operation.has("global");
  ignoreCacheHints(operation);
  operation.ignore({"global", "shared::"});
  Value *to = operation.readAddress(0, toShared), *from = operation.readAddress(1, !toShared || !isGlobal);
  Value *size = operation.readWord(2);
  builder.CreateMemCpy(to, Align(1), from, Align(1), size);
  if (toShared && operation.take("mbarrier::complete_tx::bytes"))
    callMemoryBarrier(builder, MemoryBarrierOperation::ExpectBytes, operation.readAddress(3, true),
                      builder.CreateNeg(size));
}

/// The copy is done at once, so there is never anything to commit or wait for.
void emitAsyncCopy(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  if (!operation.take("async")) return operation.refuse();
  if (!operation.takeOneOf({"commit_group", "wait_group", "wait_all", "prefetch"}).empty())
    return operation.ignoreAll();
  if (operation.take("bulk")) return emitBulkCopy(operation);
  if (operation.take("mbarrier") && operation.take("arrive")) {
    Value *barrier = operation.readAddress(0, takeSpace(operation));
    if (operation.take("noinc"))
      callMemoryBarrier(builder, MemoryBarrierOperation::Arrive, barrier, builder.getInt32(1));
    return;
  }
  const bool isPartial = operation.operandCount() > 3 + unsigned{operation.has("L2::cache_hint")};
  ignoreCacheHints(operation);
  Value *to = operation.readAddress(0, takeSpace(operation)), *from = operation.readAddress(1, false);
  Value *size = operation.readWord(2), *copied = size;
  if (isPartial) {
    builder.CreateMemSet(to, builder.getInt8(0), size, Align(4));
    copied = operation.isPredicate(3) ? builder.CreateSelect(operation.readPredicate(3), builder.getInt32(0), size)
                                      : operation.readWord(3);
  }
  builder.CreateMemCpy(to, Align(4), from, Align(1), copied);
}

void emitMemoryBarrier(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const bool isShared = takeSpace(operation);
  takeOrdering(operation);
  const auto call = [&](MemoryBarrierOperation kind, unsigned addressIndex, Value *value) {
    return callMemoryBarrier(builder, kind, operation.readAddress(addressIndex, isShared), value);
  };
  if (operation.take("init")) {
    call(MemoryBarrierOperation::Initialize, 0, operation.readWord(1));
  } else if (operation.take("inval")) {
    operation.ignoreAll();
  } else if (const StringRef arrival = operation.takeOneOf({"arrive", "arrive_drop"}); !arrival.empty()) {
    operation.take("noComplete");
    Value *count = builder.getInt32(1);
    if (operation.take("expect_tx"))
      call(MemoryBarrierOperation::ExpectBytes, 1, operation.readWord(2));
    else if (operation.operandCount() > 2)
      count = operation.readWord(2);
    operation.write(
        call(arrival == "arrive" ? MemoryBarrierOperation::Arrive : MemoryBarrierOperation::ArriveAndDrop, 1, count));
  } else if (const StringRef change = operation.takeOneOf({"expect_tx", "complete_tx"}); !change.empty()) {
    Value *bytes = operation.readWord(1);
    call(MemoryBarrierOperation::ExpectBytes, 0, change == "expect_tx" ? bytes : builder.CreateNeg(bytes));
  } else if (!operation.takeOneOf({"test_wait", "try_wait"}).empty()) {
    operation.take("parity");
    if (operation.operandCount() > 3) operation.readWord(3); // How long it may suspend the thread.
    operation.write(call(MemoryBarrierOperation::TestParity, 1, operation.readWord(2)));
  } else {
    operation.refuse();
  }
}

} // namespace

bool emitMemory(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const StringRef opcode = operation.opcode;
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") {
    emitLoadOrStore(operation);
  } else if (opcode == "atom" || opcode == "red") {
    emitAtomic(operation);
  } else if (opcode == "membar" || opcode == "fence") {
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
    operation.ignoreAll();
  } else if (opcode == "cvta") {
    const bool isShared = takeSpace(operation);
    operation.write(operation.readAddress(1, !operation.take("to") && isShared));
  } else if (opcode == "isspacep") {
    emitSpaceTest(operation);
  } else if (opcode == "mapa") {
    Value *address = operation.readAddress(1, takeSpace(operation));
    operation.write(callService(builder, "mapShared", builder.getPtrTy(), {address, operation.readWord(2)}));
  } else if (opcode == "getctarank") {
    operation.write(
        callService(builder, "blockRankOf", builder.getInt32Ty(), operation.readAddress(1, takeSpace(operation))));
  } else if (opcode == "cp") {
    emitAsyncCopy(operation);
  } else if (opcode == "mbarrier") {
    emitMemoryBarrier(operation);
  } else if (is_contained({"prefetch", "prefetchu", "discard", "applypriority", "createpolicy"}, opcode)) {
    operation.ignoreAll();
  } else {
    return false;
  }
  return true;
}

} // namespace gridkiln::cpu::ptx
