// A struct arrives as a value, as words that ignore its fields (Rust), or in memory (Clang), and a field may be read
// with any type. So promises are about bits of the argument buffer, and a value that is read from there takes those
// that lie under it.
//
// A struct in memory is not copied to be patched: the copy would stay on the stack wherever an array in it is indexed,
// and `__grid_constant__` promises the parameter's own address.
#include "jit/fold_promises.h"

#include "compiler/kernels.h"
#include "compiler/passes/accesses.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::jit {
namespace {

/// The promises about one parameter.
class KnownBytes {
public:
  KnownBytes(const Promises &promises, const Parameter &parameter, const DataLayout &layout)
      : known(StringRef(promises.known).substr(parameter.offset, parameter.size)),
        values(StringRef(promises.values).substr(parameter.offset, parameter.size)), layout(layout) {}

  bool anyIn(Type *type, std::uint64_t offset) const {
    const std::uint64_t size = layout.getTypeStoreSize(type).getKnownMinValue();
    return offset <= known.size() && size <= known.size() - offset &&
           known.substr(offset, size).find_first_not_of('\0') != StringRef::npos;
  }

  /// Gives the uses of `value`, which was read at `offset`, the bits that are known.
  void apply(IRBuilder<> &builder, Value &value, std::uint64_t offset) const {
    const SmallVector<Use *> uses(make_pointer_range(value.uses()));
    Value *const refined = refine(builder, &value, offset);
    for (Use *use : uses) use->set(refined);
  }

  /// `value`, with the bits that are known.
  Value *refine(IRBuilder<> &builder, Value *value, std::uint64_t offset) const {
    Type *const type = value->getType();
    if (!anyIn(type, offset)) return value;
    if (type->isAggregateType()) {
      forEachElement(type, offset, [&](unsigned index, Type *, std::uint64_t at) {
        value = builder.CreateInsertValue(value, refine(builder, builder.CreateExtractValue(value, index), at), index);
      });
      return value;
    }
    const unsigned width = layout.getTypeSizeInBits(type);
    const APInt mask = bits(known, offset, width), ones = bits(values, offset, width);
    if (type->isPointerTy()) assumeAligned(builder, *value, Align(1U << std::min((mask & ~ones).countr_one(), 4U)));
    if (type->isPtrOrPtrVectorTy() || type->isTargetExtTy()) return value;
    if (mask.isAllOnes()) return builder.CreateBitCast(builder.getInt(ones), type);
    // The low bits of a pointer alone are not worth an instruction.
    if (mask.popcount() < 8) return value;
    Value *const unknown = builder.CreateAnd(builder.CreateBitCast(value, builder.getIntNTy(width)), ~mask);
    return builder.CreateBitCast(builder.CreateOr(unknown, ones), type);
  }

  /// Writes what is known into a struct in memory.
  void store(IRBuilder<> &builder, llvm::Argument &parameter, Type *type, std::uint64_t offset) const {
    if (type->isAggregateType())
      return forEachElement(type, offset,
                            [&](unsigned, Type *element, std::uint64_t at) { store(builder, parameter, element, at); });
    Value *const address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &parameter, offset);
    const Align alignment = commonAlignment(parameter.getParamAlign().valueOrOne(), offset);
    builder.CreateAlignedStore(refine(builder, builder.CreateAlignedLoad(type, address, alignment), offset), address,
                               alignment);
  }

private:
  /// Those that something is known of.
  void forEachElement(Type *type, std::uint64_t offset,
                      function_ref<void(unsigned index, Type *element, std::uint64_t offset)> visit) const {
    auto *const record = dyn_cast<StructType>(type);
    const unsigned count = record ? record->getNumElements() : type->getArrayNumElements();
    for (unsigned index = 0; index < count; ++index) {
      Type *const element = type->getContainedType(record ? index : 0);
      const std::uint64_t at = offset + (record ? layout.getStructLayout(record)->getElementOffset(index)
                                                : index * layout.getTypeAllocSize(element));
      if (anyIn(element, at)) visit(index, element, at);
    }
  }

  static APInt bits(StringRef bytes, std::uint64_t offset, unsigned width) {
    const unsigned size = divideCeil(width, 8);
    APInt result(8 * size, 0);
    LoadIntFromMemory(result, bytes.bytes_begin() + offset, size);
    return result.trunc(width);
  }

  void assumeAligned(IRBuilder<> &builder, Value &pointer, Align alignment) const {
    if (pointer.getPointerAlignment(layout) >= alignment) return;
    LLVMContext &context = builder.getContext();
    if (auto *argument = dyn_cast<llvm::Argument>(&pointer))
      argument->addAttr(Attribute::getWithAlignment(context, alignment));
    else if (auto *load = dyn_cast<LoadInst>(&pointer))
      load->setMetadata(LLVMContext::MD_align,
                        MDNode::get(context, ConstantAsMetadata::get(builder.getInt64(alignment.value()))));
    else
      builder.CreateAlignmentAssumption(layout, &pointer, alignment.value());
  }

  StringRef known, values;
  const DataLayout &layout;
};

bool isInMemory(const llvm::Argument &argument) { return argument.hasByValAttr() || argument.hasByRefAttr(); }

template <class Reader> SmallVector<Reader *> readersOf(const compiler::Accesses &accesses) {
  SmallVector<Reader *> readers;
  for (const Use *use : accesses.reads)
    if (auto *reader = dyn_cast<Reader>(use->getUser())) readers.push_back(reader);
  return readers;
}

std::optional<std::int64_t> offsetIn(const Value &object, const Value *address, const DataLayout &layout) {
  std::int64_t offset = 0;
  return GetPointerBaseWithConstantOffset(address, offset, layout) == &object ? std::optional(offset) : std::nullopt;
}

/// Whether `write`, which is to `slot`, is sure to miss the bytes from `begin` to `end`.
bool misses(const Instruction &write, const AllocaInst &slot, std::int64_t begin, std::int64_t end) {
  const auto *store = dyn_cast<StoreInst>(&write);
  const MemoryLocation place =
      store ? MemoryLocation::get(store) : MemoryLocation::getForDest(cast<MemIntrinsic>(&write));
  const std::optional<std::int64_t> start = offsetIn(slot, place.Ptr, slot.getDataLayout());
  return start && place.Size.hasValue() &&
         (*start >= end || *start + std::int64_t(place.Size.getValue().getKnownMinValue()) <= begin);
}

void foldLoad(LoadInst &load, const KnownBytes &bytes, std::int64_t offset) {
  IRBuilder<> builder(load.getNextNode());
  bytes.apply(builder, load, offset);
}

/// A struct that is passed on by value, or that a lambda captures, stays a copy while an array in it is indexed.
void foldCopy(MemTransferInst &copy, const llvm::Argument &parameter, const KnownBytes &bytes) {
  const DataLayout &layout = copy.getDataLayout();
  std::int64_t to = 0;
  auto *const slot = dyn_cast<AllocaInst>(GetPointerBaseWithConstantOffset(copy.getRawDest(), to, layout));
  const std::optional<std::int64_t> from = offsetIn(parameter, copy.getRawSource(), layout);
  if (!slot || !from) return;
  const compiler::Accesses accesses(*slot, /*throughCasts=*/true);
  if (accesses.escapes) return;
  // Bytes that nothing else writes hold the parameter's, or nothing yet.
  for (LoadInst *load : readersOf<LoadInst>(accesses))
    if (const std::optional<std::int64_t> begin = offsetIn(*slot, load->getPointerOperand(), layout)) {
      const std::int64_t end = *begin + layout.getTypeStoreSize(load->getType()).getKnownMinValue();
      if (all_of(accesses.writes,
                 [&](const Instruction *write) { return write == &copy || misses(*write, *slot, *begin, end); }))
        foldLoad(*load, bytes, *begin - to + *from);
    }
}

void forEachParameter(llvm::Module &module, const Promises &promises,
                      function_ref<void(llvm::Argument &, const KnownBytes &)> visit) {
  for (llvm::Function *kernel : compiler::kernelsOf(module))
    for (const auto [argument, parameter] : zip(kernel->args(), compiler::parameterLayout(*kernel))) {
      const KnownBytes bytes(promises, parameter, module.getDataLayout());
      if (bytes.anyIn(isInMemory(argument) ? argument.getPointeeInMemoryValueType() : argument.getType(), 0))
        visit(argument, bytes);
    }
}

void foldBlock(llvm::Module &module, Dim3 block) {
  const std::tuple<Intrinsic::ID, Intrinsic::ID, unsigned> axes[] = {
      {Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_tid_x, block.x},
      {Intrinsic::nvvm_read_ptx_sreg_ntid_y, Intrinsic::nvvm_read_ptx_sreg_tid_y, block.y},
      {Intrinsic::nvvm_read_ptx_sreg_ntid_z, Intrinsic::nvvm_read_ptx_sreg_tid_z, block.z}};
  for (llvm::Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *read = dyn_cast<IntrinsicInst>(&instruction))
        for (const auto &[size, index, extent] : axes) {
          if (read->getIntrinsicID() == size) read->replaceAllUsesWith(ConstantInt::get(read->getType(), extent));
          if (read->getIntrinsicID() == index) read->addRangeRetAttr({APInt(32, 0), APInt(32, extent)});
        }
}

void foldValue(llvm::Argument &parameter, const KnownBytes &bytes) {
  IRBuilder<> builder(parameter.getContext());
  builder.SetInsertPointPastAllocas(parameter.getParent());
  bytes.apply(builder, parameter, 0);
}

void foldMemory(llvm::Argument &parameter, const KnownBytes &bytes, bool justInlined) {
  const compiler::Accesses accesses(parameter, /*throughCasts=*/true);
  const bool isConstant =
      parameter.onlyReadsMemory() || parameter.hasByRefAttr() || parameter.hasAttribute("nvvm.grid_constant");
  if (!accesses.writes.empty() || (accesses.escapes && !isConstant)) {
    if (!justInlined || isConstant) return;
    // Such a struct is copied to the stack in any case.
    IRBuilder<> builder(parameter.getContext());
    builder.SetInsertPointPastAllocas(parameter.getParent());
    return bytes.store(builder, parameter, parameter.getParamByValType(), 0);
  }
  for (LoadInst *load : readersOf<LoadInst>(accesses))
    if (const auto offset = offsetIn(parameter, load->getPointerOperand(), load->getDataLayout()))
      foldLoad(*load, bytes, *offset);
  for (MemTransferInst *copy : readersOf<MemTransferInst>(accesses)) foldCopy(*copy, parameter, bytes);
}

} // namespace

bool foldPromises(llvm::Module &module, const Promises &promises, ExtensionPoint point) {
  bool changed = point == ExtensionPoint::Start;
  if (point == ExtensionPoint::Start && promises.block) foldBlock(module, *promises.block);
  forEachParameter(module, promises, [&](llvm::Argument &parameter, const KnownBytes &bytes) {
    if (isInMemory(parameter)) {
      foldMemory(parameter, bytes, point == ExtensionPoint::Simplify);
      changed = true;
    } else if (point == ExtensionPoint::Start) {
      foldValue(parameter, bytes);
    }
  });
  return changed;
}

} // namespace gridkiln::jit
