// Nearly all of NVVM is PTX under another name, so `ptx/` gives it its meaning. This file is the machine beneath that:
// one that has nothing but the portable set.
#include "compiler/dialects/nvvm.h"

#include "compiler/address_spaces.h"
#include "compiler/dialects/math_functions.h"
#include "compiler/dialects/narrow_pointers.h"
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/expand_calls.h"
#include "compiler/dialects/ptx/intrinsics.h"
#include "compiler/dialects/ptx/libdevice.h"
#include "compiler/dialects/ptx/operation.h"
#include "compiler/dialects/ptx/translate.h"
#include "compiler/fault_places.h"
#include "compiler/link.h"
#include "compiler/passes/fold_reflect.h"
#include "compiler/passes/lift_shared_declarations.h"
#include "compiler/passes/refusals.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

using ptx::Meeting;
using ptx::Operation;

constexpr StringLiteral registerPrefix = "llvm.nvvm.read.ptx.sreg.";
constexpr StringLiteral hint = "docs/dialects.md lists what other targets take of NVVM";

class PortableMachine final : public ptx::Machine {
public:
  bool isExact() const override { return false; }
  unsigned widestAtomic() const override { return 8; }

  Value *activeMask(IRBuilderBase &builder) const override {
    usesWarps = true;
    return builder.CreateTrunc(activeLanes(builder), builder.getInt32Ty());
  }

  Value *meet(IRBuilderBase &builder, Meeting kind, Value *mask, Value *value, Value *lane) const override {
    usesWarps = true;
    Type *const wide = builder.getInt64Ty();
    mask = builder.CreateZExt(mask, wide);
    if (kind == Meeting::Shuffle) return shuffle(builder, mask, value, lane);
    if (kind == Meeting::Ballot) return builder.CreateTrunc(ballot(builder, mask, value), builder.getInt32Ty());
    if (kind == Meeting::Match)
      return builder.CreateTrunc(
          callCollective(builder, "__gridkiln_match", wide, {mask, ptx::reinterpret(builder, value, wide)}),
          builder.getInt32Ty());
    constexpr std::array combiners = {Combiner::Add, Combiner::Min, Combiner::Max,
                                      Combiner::And, Combiner::Or,  Combiner::Xor};
    return scan(builder, {combiners[static_cast<unsigned>(kind) - static_cast<unsigned>(Meeting::Add)]}, mask, value);
  }

  bool emit(Operation &operation) const override {
    const StringRef opcode = operation.opcode;
    if (opcode == "bar" || opcode == "barrier") {
      emitBarrier(operation);
    } else if (opcode == "isspacep") {
      emitSpaceTest(operation);
    } else if (opcode == "nanosleep") { // It may sleep for no time.
      operation.ignoreAll();
    } else if (opcode == "exit") {
      exitThread(operation.builder);
    } else if (opcode == "trap" || opcode == "brkpt") {
      operation.builder.CreateIntrinsic(Intrinsic::trap, {});
    } else {
      return false;
    }
    return true;
  }

  mutable bool usesWarps = false;

private:
  /// A barrier's number does not matter while every thread of the block takes part; a count of threads is refused.
  void emitBarrier(Operation &operation) const {
    IRBuilderBase &builder = operation.builder;
    operation.ignore({"cta", "aligned"});
    if (operation.take("warp")) {
      usesWarps = true;
      syncWarp(builder, builder.CreateZExt(ptx::takeMask(operation, 0), builder.getInt64Ty()));
    } else if (operation.take("cluster")) {
      operation.ignore({"release", "relaxed", "acquire"});
      if (operation.takeOneOf({"arrive", "wait"}) == "wait")
        callCollective(builder, "gridkiln_sync_cluster", builder.getVoidTy());
    } else if (operation.take("red")) {
      if (operation.operandCount() != 3) return operation.refuse();
      const StringRef reduction = operation.takeOneOf({"popc", "and", "or"});
      Value *const vote = operation.readPredicate(2);
      Value *const count = countInBlock(builder, reduction == "and" ? builder.CreateNot(vote) : vote);
      operation.write(reduction == "and"  ? builder.CreateIsNull(count)
                      : reduction == "or" ? builder.CreateIsNotNull(count)
                                          : count);
    } else {
      operation.take("sync");
      operation.readWord(0);
      syncBlock(builder);
    }
  }

  static void emitSpaceTest(Operation &operation) {
    IRBuilderBase &builder = operation.builder;
    Value *const address = operation.readAddress(1, false);
    const StringRef space =
        operation.takeOneOf({"shared", "shared::cta", "shared::cluster", "local", "global", "const", "param"});
    if (space == "const" || space == "param") return operation.write(builder.getFalse());
    if (space != "global") return operation.write(isInSpace(builder, space == "local" ? "private" : "shared", address));
    Value *const isPrivate = isInSpace(builder, "private", address);
    operation.write(builder.CreateNot(builder.CreateOr(isPrivate, isInSpace(builder, "shared", address))));
  }
};

bool isSpecialRegister(const Function &function) {
  return function.getIntrinsicID() == Intrinsic::nvvm_is_explicit_cluster ||
         (function.getIntrinsicID() && function.getName().starts_with(registerPrefix));
}

bool needsBody(const Function &function) {
  if (!function.isDeclaration() || isSpecialRegister(function)) return false;
  const StringRef name = function.getName();
  if (function.isIntrinsic()) return function.getIntrinsicID() && name.starts_with("llvm.nvvm.");
  return name == "__nv_frsqrt_rn" || (ptx::isLibdeviceInstruction(name) && !mathFunctionNamed(name));
}

/// Keeps the place that was noted for the fault's report, which a translation would lose.
Value *raiseTrap(IRBuilderBase &builder, Instruction &instruction) {
  const auto *const call = dyn_cast<CallInst>(&instruction);
  if (!call || !ptx::mayBePtx(*call) || !call->getType()->isVoidTy() || !isTrap(*call)) return nullptr;
  CallInst *const trap = builder.CreateIntrinsic(Intrinsic::trap, {});
  trap->copyMetadata(*call);
  return trap;
}

class Raiser {
public:
  explicit Raiser(Compilation &compilation) : module(*compilation.module), options(compilation.options) {}

  bool run() {
    const auto definer = [&](const Value &callee, Function &body) { return define(callee, body); };
    rewriteInstructions(module, {raiseTrap});
    ptx::expandCalls(module, needsBody, definer);
    const auto finish = [&](IRBuilderBase &builder, Instruction &instruction) -> Value * {
      auto *const call = dyn_cast<CallInst>(&instruction);
      const Function *const callee = call ? call->getCalledFunction() : nullptr;
      if (callee && isSpecialRegister(*callee)) return raiseRegister(builder, *call);
      if (!call || !(ptx::mayBePtx(*call) || (callee && needsBody(*callee)))) return nullptr;
      return refuse(builder, *call, toString(ptx::tryToDefine(*call, definer)), hint);
    };
    rewriteInstructions(module, {finish});
    moveCarryFlag();
    return machine.usesWarps;
  }

private:
  llvm::Error define(const Value &callee, Function &body) const {
    if (const auto *assembly = dyn_cast<InlineAsm>(&callee)) {
      if (llvm::Error error = ptx::defineAssembly(*assembly, body, machine))
        return createStringError("this inline asm is not PTX that the target can run: " + toString(std::move(error)));
      return llvm::Error::success();
    }
    const StringRef name = callee.getName();
    if (!cast<Function>(callee).isIntrinsic()) {
      constexpr StringRef roundedRoot = "{ .reg .f64 x; cvt.f64.f32 x, $1; rsqrt.f64 x, x; cvt.rn.f32.f64 $0, x; }";
      if (!errorToBool(name == "__nv_frsqrt_rn"
                           ? ptx::translate({.text = roundedRoot}, body, machine)
                           : ptx::defineLibdeviceInstruction(name, body, machine, options.flushDenormals)))
        return llvm::Error::success();
      return createStringError("'" + name + "' is declared with the wrong type");
    }
    const std::optional<std::string> text = ptx::ptxOfIntrinsic(cast<Function>(callee));
    if (text && !errorToBool(ptx::translate({.text = *text}, body, machine))) return llvm::Error::success();
    if (name.starts_with("llvm.nvvm.barrier.cta."))
      return createStringError("this target has no barrier for a part of a block, which '" + name + "' is");
    if (name.starts_with("llvm.nvvm.mapa"))
      return createStringError("this target has no clusters, so '" + name + "' cannot reach another block's memory");
    return createStringError("the intrinsic '" + name + "' needs an NVIDIA GPU");
  }

  Value *raiseRegister(IRBuilderBase &builder, CallInst &call) {
    StringRef name = call.getCalledOperand()->getName();
    if (!name.consume_front(registerPrefix))
      return builder.CreateICmpNE(volumeOf(builder, "cluster_size", builder.getInt32Ty()), builder.getInt32(1));
    if (Value *value = readRegister(builder, name)) return builder.CreateZExtOrTrunc(value, call.getType());
    return refuse(builder, call, "the special register %" + name + " needs an NVIDIA GPU", hint);
  }

  Value *readRegister(IRBuilderBase &builder, StringRef name) {
    Type *const word = builder.getInt32Ty(), *const wide = builder.getInt64Ty();
    if (const auto [vector, axis] = name.rsplit('.'); axis.size() == 1) {
      if (axis == "w") return builder.getInt32(0);
      return onAxis(builder,
                    StringSwitch<StringRef>(vector)
                        .Case("tid", "thread_index")
                        .Case("ntid", "block_size")
                        .Case("ctaid", "block_index")
                        .Case("nctaid", "grid_size")
                        .Case("clusterid", "cluster_index")
                        .Case("nclusterid", "cluster_count")
                        .Case("cluster.ctaid", "block_index_in_cluster")
                        .Default("cluster_size"),
                    axis[0] - 'x');
    }
    if (name == "cluster.ctarank") return rankIn(builder, "block_index_in_cluster", "cluster_size", word);
    if (name == "cluster.nctarank") return volumeOf(builder, "cluster_size", word);
    if (name.starts_with("clock")) return callLibrary(builder, "gridkiln_clock", wide, {});
    if (name.starts_with("globaltimer")) return callLibrary(builder, "gridkiln_nanoseconds", wide, {});
    if (name == "envreg1" || name == "envreg2") {
      // Cooperative groups look here for a workspace whose second word the blocks meet at.
      Value *const arrivals =
          builder.CreatePtrToInt(callLibrary(builder, "__gridkiln_grid_arrivals", builder.getPtrTy(), {}), wide);
      Value *const workspace = builder.CreateSelect(builder.CreateIsNull(arrivals), arrivals,
                                                    builder.CreateSub(arrivals, builder.getInt64(4)));
      return builder.CreateLShr(workspace, name == "envreg1" ? 32 : 0);
    }
    // Even a kernel that reads only the warp's size is likely to hold the number 32 as well.
    Value *const ofWarp = name == "laneid"                              ? laneIndex(builder)
                          : name == "warpid"                            ? warpIndex(builder)
                          : is_contained({"warpsize", "nwarpid"}, name) ? builder.getInt32(32)
                          : name.consume_front("lanemask.")             ? laneMask(builder, name)
                                                                        : nullptr;
    machine.usesWarps |= ofWarp != nullptr;
    return ofWarp;
  }

  void moveCarryFlag() {
    GlobalVariable *const flag = module.getNamedGlobal(ptx::carryName);
    if (!flag) return;
    for (Use &use : make_early_inc_range(flag->uses()))
      if (isa<LoadInst, StoreInst>(use.getUser())) {
        IRBuilder<> builder(cast<Instruction>(use.getUser()));
        use = threadScratch(builder, Scratch::Carry);
      }
    if (flag->use_empty()) flag->eraseFromParent();
  }

  Module &module;
  const Options &options;
  PortableMachine machine;
};

} // namespace

bool isGridFunction(StringRef name) {
  return is_contained(
      {"cudaCGGetIntrinsicHandle", "cudaCGSynchronize", "cudaCGSynchronizeGrid", "cudaCGGetSize", "cudaCGGetRank"},
      name);
}

bool raiseNvvm(Compilation &compilation) {
  Module &module = *compilation.module;
  if (any_of(module,
             [](const Function &function) { return function.isDeclaration() && isGridFunction(function.getName()); }))
    linkDeviceBitcode(compilation, embeddedBitcode("grid_groups"));
  unsigned capability = 0;
  compilation.target->cudaArchitecture().drop_until(isDigit).take_while(isDigit).getAsInteger(10, capability);
  foldReflect(compilation, 10 * capability);
  liftSharedDeclarations(module);
  const bool usesWarps = Raiser(compilation).run();
  // A shared address fits in 32 bits on NVIDIA's GPUs, and inline PTX keeps it so.
  restoreNarrowPointers(module, {space::shared});
  return usesWarps;
}

} // namespace gridkiln::compiler
