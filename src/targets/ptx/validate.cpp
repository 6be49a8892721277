#include "compiler/validate.h"

#include "compiler/address_spaces.h"
#include "compiler/kernels.h"
#include "compiler/passes/kernels_using.h"
#include "compiler/passes/rewrite.h"
#include "targets/ptx/inline_assembly.h"
#include "targets/ptx/intrinsics.h"
#include "targets/ptx/legalize.h"
#include "targets/ptx/libraries.h"
#include "targets/ptx/passes/lower_atomics.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::ptx {
namespace {

constexpr uint64_t maxParameterBytes = 32764;
constexpr uint64_t maxParameterAlignment = 128;
constexpr uint64_t maxStaticSharedBytes = 48 << 10;
constexpr uint64_t maxConstantBytes = 64 << 10;
constexpr uint64_t maxStackBytes = 512 << 10;
/// Code generation takes time that grows faster than these do.
constexpr uint64_t maxIntegerBits = 8192;
constexpr uint64_t maxVectorLanes = 4096;

constexpr unsigned clusterSharedSpace = 7;
constexpr unsigned parameterSpace = 101;

bool isMemorySpace(unsigned number) {
  return is_contained(
      {space::generic, space::global, space::shared, space::constant, space::local, clusterSharedSpace, parameterSpace},
      number);
}

template <typename Printable> std::string text(const Printable &printable) {
  std::string result;
  raw_string_ostream(result) << printable;
  return result;
}

class Validator {
public:
  Validator(Compilation &compilation, const Architecture &architecture)
      : module(*compilation.module), layout(module.getDataLayout()), diagnostics(compilation.diagnostics),
        architecture(architecture) {}

  void run() {
    checkVariables();
    for (GlobalIFunc &function : module.ifuncs())
      reportAtUses(diagnostics, function,
                   "'" + readableName(function.getName()) + "' is an ifunc, which needs a dynamic loader",
                   "call one of its versions directly");
    if (const std::optional<Refusal> refusal = refuseForeignCode(module.getModuleInlineAsm()))
      diagnostics.error("the module's asm " + refusal->reason, refusal->hint);
    for (Function &function : module) {
      if (function.isDeclaration()) {
        checkDeclaration(function);
        continue;
      }
      if (isKernel(function)) checkKernel(function);
      checkType(function, function.getFunctionType());
      checkAlignments(function, function.getAttributes());
      uint64_t stackBytes = 0;
      for (Instruction &instruction : instructions(function)) {
        checkInstruction(instruction);
        if (auto *slot = dyn_cast<AllocaInst>(&instruction)) checkSlot(*slot, stackBytes);
      }
    }
  }

private:
  uint64_t sizeOf(const GlobalVariable &variable) const { return layout.getTypeAllocSize(variable.getValueType()); }

  void checkVariables() {
    uint64_t constantBytes = 0;
    uint64_t allSharedBytes = 0;
    for (GlobalVariable &variable : module.globals()) {
      const unsigned number = variable.getAddressSpace();
      if (!is_contained({space::generic, space::global, space::shared, space::constant}, number))
        diagnostics.error(
            variable, formatv("the variable '{0}' is in address space {1}", readableName(sourceName(variable)), number),
            "PTX has variables in spaces 1 (global), 3 (shared) and 4 (constant)");
      if (variable.isDeclaration() && number != space::shared && provides(variable.getName()))
        diagnostics.error(variable, "use of undefined variable '" + variable.getName() + "'",
                          "the device libraries have only a function of this name");
      if (variable.isDeclaration()) continue;
      const uint64_t alignment = layout.getPreferredAlign(&variable).value();
      if (number == space::shared) allSharedBytes += sizeOf(variable) + alignment;
      if (number != space::constant || constantBytes > maxConstantBytes) continue;
      constantBytes = alignTo(constantBytes, alignment) + sizeOf(variable);
      if (constantBytes > maxConstantBytes)
        diagnostics.error(variable,
                          formatv("with '{0}', constant memory takes {1} bytes; the limit is {2}",
                                  readableName(sourceName(variable)), constantBytes, maxConstantBytes),
                          "put large tables in global memory");
    }
    if (allSharedBytes > maxStaticSharedBytes) checkSharedMemory();
  }

  void checkSharedMemory() {
    MapVector<Function *, uint64_t> bytes;
    for (GlobalVariable &variable : module.globals())
      if (variable.getAddressSpace() == space::shared && !variable.isDeclaration())
        for (Function *kernel : kernelsUsing(variable))
          bytes[kernel] = alignTo(bytes[kernel], layout.getPreferredAlign(&variable)) + sizeOf(variable);
    for (const auto &[kernel, used] : bytes)
      if (used > maxStaticSharedBytes)
        diagnostics.error(*kernel,
                          formatv("the kernel '{0}' has {1} bytes of static shared memory; the limit is {2}",
                                  readableName(sourceName(*kernel)), used, maxStaticSharedBytes),
                          "dynamic shared memory can be larger");
  }

  void checkKernel(Function &kernel) {
    uint64_t bytes = 0;
    for (Argument &argument : kernel.args()) {
      Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
      if (!type->isSized() || type->isScalableTy()) return;
      const Align stated = argument.hasByValAttr() ? argument.getParamAlign().valueOrOne() : Align(1);
      bytes = alignTo(bytes, std::max(stated, layout.getABITypeAlign(type))) + layout.getTypeAllocSize(type);
    }
    if (bytes > maxParameterBytes)
      diagnostics.error(kernel,
                        formatv("the parameters of '{0}' take {1} bytes; the limit is {2}",
                                readableName(sourceName(kernel)), bytes, maxParameterBytes),
                        "pass large data by pointer");
  }

  /// Other undefined functions are the same error on every target.
  void checkDeclaration(Function &function) {
    const StringRef name = function.getName();
    if (function.isIntrinsic() || name.starts_with("__nv_") || !provides(name) || matchesDriverFunction(function))
      return;
    for (User *user : function.users())
      diagnostics.error(
          isa<Instruction>(user) ? *user : function,
          formatv("no device library has a function '{0}' of type '{1}'", name, text(*function.getFunctionType())),
          "declare it with the types that it has in C");
  }

  void checkAlignments(const Value &place, AttributeList attributes) {
    if (!attributes.hasAttrSomewhere(Attribute::ByVal)) return;
    for (const AttributeSet parameter : attributes)
      if (const uint64_t bytes = parameter.getAlignment().valueOrOne().value();
          parameter.getByValType() && bytes > maxParameterAlignment)
        diagnostics.error(
            place, formatv("a parameter is aligned to {0} bytes; the limit is {1}", bytes, maxParameterAlignment),
            "pass it by pointer");
  }

  void checkType(const Value &place, Type *type) {
    if (goodTypes.contains(type)) return;
    const bool bad = containsType(type, [&](Type *part) {
      if (part->isX86_FP80Ty() || part->isPPC_FP128Ty())
        diagnostics.error(place, "the type '" + text(*part) + "' exists only on its own CPU", "use double or fp128");
      else if (isa<ScalableVectorType, TargetExtType>(part) || part->isX86_AMXTy())
        diagnostics.error(place, "the type '" + text(*part) + "' belongs to another target",
                          "have the front end compile for nvptx64-nvidia-cuda");
      else if (part->isIntegerTy() && part->getIntegerBitWidth() > maxIntegerBits)
        diagnostics.error(place,
                          formatv("the type '{0}' is too wide; the limit is {1} bits", text(*part), maxIntegerBits),
                          "keep the number in memory, as an array of words");
      else if (part->isVectorTy() && cast<FixedVectorType>(part)->getNumElements() > maxVectorLanes)
        diagnostics.error(place,
                          formatv("the type '{0}' is too long; the limit is {1} lanes", text(*part), maxVectorLanes),
                          "keep the elements in memory, and loop over them");
      else
        return false;
      return true;
    });
    if (!bad) goodTypes.insert(type);
  }

  void checkInstruction(Instruction &instruction) {
    checkType(instruction, instruction.getType());
    checkCast(instruction, instruction);
    for (Value *operand : instruction.operands())
      if (auto *constant = dyn_cast<Constant>(operand)) checkConstant(instruction, *constant);
    if (const auto [address, type] = accessOf(instruction); address) {
      checkAddress(instruction, *address, !isa<LoadInst>(instruction));
      if (instruction.isAtomic()) checkAtomic(instruction, type);
    }
    if (auto *call = dyn_cast<CallBase>(&instruction)) checkCall(*call);
  }

  void checkConstant(Instruction &place, Constant &constant) {
    checkType(place, constant.getType());
    if (isa<ConstantData, GlobalValue>(constant) || !checkedConstants.insert(&constant).second) return;
    checkCast(place, constant);
    for (Value *operand : constant.operands())
      if (auto *part = dyn_cast<Constant>(operand)) checkConstant(place, *part);
  }

  void checkCast(Instruction &place, Value &value) {
    const auto *cast = dyn_cast<AddrSpaceCastOperator>(&value);
    if (!cast) return;
    const unsigned from = cast->getSrcAddressSpace();
    const unsigned to = cast->getDestAddressSpace();
    if (!checkSpace(place, from) || !checkSpace(place, to) || from == space::generic || to == space::generic) return;
    if (std::min(from, to) != space::shared || std::max(from, to) != clusterSharedSpace)
      diagnostics.error(place, formatv("cannot cast a pointer from address space {0} to {1}", from, to),
                        "they are separate memories; only a generic pointer can point into either");
  }

  bool checkSpace(Instruction &place, unsigned number) {
    if (!isMemorySpace(number))
      diagnostics.error(place, formatv("PTX has no memory in address space {0}", number),
                        "its spaces are 0 (generic), 1 (global), 3 (shared), 4 (constant) and 5 (local)");
    else if (number == clusterSharedSpace && architecture.capability < 90)
      diagnostics.error(place, formatv("{0} has no cluster shared memory (address space 7)", architecture.name),
                        "it needs sm_90 or later");
    else
      return true;
    return false;
  }

  void checkAddress(Instruction &place, const Value &address, bool writes) {
    const unsigned number = address.getType()->getPointerAddressSpace();
    if (!checkSpace(place, number) || !writes || address.getType()->isVectorTy()) return;
    if (number == space::constant ||
        getUnderlyingObject(&address)->getType()->getPointerAddressSpace() == space::constant)
      diagnostics.error(place, "a kernel cannot write to constant memory (address space 4)",
                        "put the variable in global memory");
    else if (number == parameterSpace)
      diagnostics.error(place, "a kernel cannot write to its parameters in place (address space 101)",
                        "copy the parameter to a stack slot first");
  }

  void checkAtomic(Instruction &atomic, Type *type) {
    const uint64_t bytes = layout.getTypeStoreSize(type);
    const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
    const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic);
    const Align alignment = update     ? update->getAlign()
                            : exchange ? exchange->getAlign()
                                       : getLoadStoreAlignment(&atomic);
    if (bytes > (architecture.capability >= 90 ? 16 : 8))
      diagnostics.error(atomic, formatv("{0} has no atomic operations on {1} bytes", architecture.name, bytes),
                        "the widest are 16 bytes from sm_90 on, and 8 bytes before");
    else if (alignment.value() < bytes)
      diagnostics.error(atomic,
                        formatv("an atomic operation on {0} bytes is aligned to only {1}", bytes, alignment.value()),
                        "align the value to its size");
  }

  void checkSlot(AllocaInst &slot, uint64_t &stackBytes) {
    if (slot.getAddressSpace() != space::generic && slot.getAddressSpace() != space::local)
      diagnostics.error(slot, formatv("a stack slot cannot be in address space {0}", slot.getAddressSpace()),
                        "the stack is in space 5, or seen through space 0");
    const std::optional<TypeSize> size = slot.getAllocationSize(layout);
    if (!size || stackBytes > maxStackBytes) return;
    if (size->isScalable()) return checkType(slot, slot.getAllocatedType());
    stackBytes = SaturatingAdd(stackBytes, std::max(size->getFixedValue(), slot.getAlign().value()));
    if (stackBytes > maxStackBytes)
      diagnostics.error(
          slot, formatv("the stack takes {0} bytes or more; the limit for a thread is {1}", stackBytes, maxStackBytes),
          "keep large arrays in global memory");
  }

  void checkCall(CallBase &call) {
    if (call.isInlineAsm()) {
      if (const std::optional<Refusal> refusal = refuseInlineAssembly(call))
        diagnostics.error(call, "the inline asm " + refusal->reason, refusal->hint);
      return;
    }
    checkAlignments(call, call.getAttributes());
    auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
    if (!intrinsic) return;
    if (auto *transfer = dyn_cast<MemTransferInst>(&call)) checkAddress(call, *transfer->getRawSource(), false);
    if (auto *write = dyn_cast<MemIntrinsic>(&call)) checkAddress(call, *write->getRawDest(), true);
    const Function *callee = call.getCalledFunction();
    std::optional<Refusal> refusal = refuseOperands(*intrinsic);
    if (!refusal && !goodIntrinsics.contains(callee)) refusal = refuseIntrinsic(*intrinsic, architecture);
    if (refusal)
      diagnostics.error(call, "the intrinsic '" + callee->getName() + "' " + refusal->reason, refusal->hint);
    else
      goodIntrinsics.insert(callee);
  }

  Module &module;
  const DataLayout &layout;
  Diagnostics &diagnostics;
  const Architecture &architecture;
  SmallPtrSet<Type *, 16> goodTypes;
  SmallPtrSet<const Function *, 16> goodIntrinsics;
  SmallPtrSet<Constant *, 16> checkedConstants;
};

} // namespace

void validate(Compilation &compilation, const Architecture &architecture) {
  Validator(compilation, architecture).run();
}

} // namespace gridkiln::ptx
