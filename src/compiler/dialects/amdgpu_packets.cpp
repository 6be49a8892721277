// AMD's code learns the shape of its grid from two records that the driver fills in. A load from either becomes the
// value that it would find. Where the pointer goes further, it points to a copy in the thread's own memory.
#include "compiler/dialects/amdgpu_parts.h"
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/operation.h"
#include "compiler/passes/add_parameter.h"
#include "compiler/passes/refusals.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gridkiln::compiler::amdgpu {
namespace {

enum class Content { Zero, BlockSize, BlockCount, ThreadCount, Dimensions, GridBarrier };

struct Field {
  unsigned offset, bytes;
  Content content;
  unsigned axis = 0;
};

struct Packet {
  StringRef intrinsic, description;
  Scratch copy;
  ArrayRef<Field> fields;
};

using enum Content;

constexpr Field dispatchFields[] = {{0, 2, Zero},         {2, 2, Dimensions},      {4, 2, BlockSize, 0},
                                    {6, 2, BlockSize, 1}, {8, 2, BlockSize, 2},    {10, 2, Zero},
                                    {12, 4, ThreadCount}, {16, 4, ThreadCount, 1}, {20, 4, ThreadCount, 2}};

/// The zeros are the sizes of a last, partial block, and the grid's offsets.
constexpr Field hiddenFields[] = {
    {0, 4, BlockCount, 0}, {4, 4, BlockCount, 1}, {8, 4, BlockCount, 2}, {12, 2, BlockSize, 0}, {14, 2, BlockSize, 1},
    {16, 2, BlockSize, 2}, {18, 2, Zero},         {20, 2, Zero},         {22, 2, Zero},         {40, 8, Zero},
    {48, 8, Zero},         {56, 8, Zero},         {64, 2, Dimensions},   {88, 8, GridBarrier}};

constexpr Packet packets[] = {
    {"llvm.amdgcn.dispatch.ptr", "the dispatch packet", Scratch::DispatchPacket, dispatchFields},
    {"llvm.amdgcn.implicitarg.ptr", "the hidden arguments", Scratch::HiddenArguments, hiddenFields}};

Value *valueOf(IRBuilderBase &builder, const Field &field) {
  Type *const type = builder.getIntNTy(8 * field.bytes);
  if (field.content == Zero) return Constant::getNullValue(type);
  if (field.content == GridBarrier) {
    // The address of a record, in which the word that the blocks meet at comes after 32 bytes.
    Value *const word = builder.CreatePtrToInt(callPure(builder, "__gridkiln_grid_arrivals", builder.getPtrTy()), type);
    return builder.CreateSelect(builder.CreateIsNull(word), word, builder.CreateSub(word, builder.getInt64(32)));
  }
  return builder.CreateZExtOrTrunc(
      field.content == Dimensions ? gridDimensions(builder)
      : field.content == ThreadCount
          ? globalSize(builder, builder.getInt32(field.axis))
          : onAxis(builder, field.content == BlockSize ? "block_size" : "grid_size", field.axis),
      type);
}

/// Null unless the fields cover all of these bytes.
Value *read(IRBuilderBase &builder, const Packet &packet, int64_t offset, int64_t bytes) {
  Value *result = builder.getIntN(8 * bytes, 0);
  int64_t covered = 0;
  for (const Field &field : packet.fields) {
    const int64_t start = field.offset - offset,
                  overlap = std::min(start + field.bytes, bytes) - std::max<int64_t>(start, 0);
    if (overlap <= 0) continue;
    covered += overlap;
    Value *const part = builder.CreateLShr(valueOf(builder, field), 8 * std::max<int64_t>(-start, 0));
    result = builder.CreateOr(
        builder.CreateShl(builder.CreateZExtOrTrunc(part, result->getType()), 8 * std::max<int64_t>(start, 0)), result);
  }
  return covered == bytes ? result : nullptr;
}

/// Replaces the loads at fixed offsets from `pointer`, and whatever of the way to them is then unused.
void foldLoads(const Packet &packet, Instruction &pointer, int64_t offset) {
  const DataLayout &layout = pointer.getDataLayout();
  for (User *user : to_vector(pointer.users())) {
    APInt step(64, 0);
    if (auto *load = dyn_cast<LoadInst>(user); load && canShuffle(load->getType())) {
      IRBuilder<> builder(load);
      Value *const bits = read(builder, packet, offset, layout.getTypeStoreSize(load->getType()));
      load->replaceAllUsesWith(
          bits ? ptx::reinterpret(builder, bits, load->getType())
               : refuse(builder, *load,
                        "only an AMD GPU has the field at byte " + Twine(offset) + " of " + packet.description));
      load->eraseFromParent();
    } else if (auto *address = dyn_cast<GetElementPtrInst>(user);
               address ? address->accumulateConstantOffset(layout, step) && step.isSignedIntN(32)
                       : isa<AddrSpaceCastInst>(user)) {
      foldLoads(packet, *cast<Instruction>(user), offset + step.getSExtValue());
    }
  }
  if (pointer.use_empty() && !isa<CallInst>(pointer)) pointer.eraseFromParent();
}

Value *makeCopy(IRBuilderBase &builder, const Packet &packet) {
  Value *const copy = threadScratch(builder, packet.copy);
  for (const Field &field : packet.fields)
    if (field.content != Zero && field.content != GridBarrier)
      builder.CreateStore(valueOf(builder, field), builder.CreateInBoundsPtrAdd(copy, builder.getInt64(field.offset)));
  return copy;
}

/// Functions that read the packet seemed to write nothing.
void forgetPurity(Module &module) {
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr(Attribute::Memory);
    function.removeFnAttr(Attribute::Speculatable);
    for (Instruction &instruction : instructions(function)) {
      instruction.setMetadata(LLVMContext::MD_invariant_load, nullptr);
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
        call->removeFnAttr(Attribute::Memory);
    }
  }
}

} // namespace

void raisePackets(Module &module) {
  bool copied = false;
  for (const Packet &packet : packets)
    if (Function *function = module.getFunction(packet.intrinsic))
      for (CallInst *call : callsOf(*function)) {
        foldLoads(packet, *call, 0);
        if (!call->use_empty()) {
          IRBuilder<> builder(call);
          call->replaceAllUsesWith(builder.CreateAddrSpaceCast(makeCopy(builder, packet), call->getType()));
          copied = true;
        }
        call->eraseFromParent();
      }
  if (copied) forgetPurity(module);
}

} // namespace gridkiln::compiler::amdgpu
