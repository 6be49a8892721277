#include "targets/cpu/passes/special_registers.h"

#include "targets/cpu/imports.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

constexpr StringLiteral prefix = "llvm.nvvm.read.ptx.sreg.";
constexpr StringLiteral rankKind = "gridkiln.rank";

class Registers {
public:
  explicit Registers(CallInst &call) : builder(&call), type(call.getType()) {}

  Value *read(StringRef name) {
    if (name == "llvm.nvvm.is_explicit_cluster") return builder.CreateICmpNE(clusterSize(), builder.getInt32(1));
    name.consume_front(prefix);
    const auto [vector, axis] = name.rsplit('.');
    if (axis == "w") return builder.getInt32(0);
    return builder.CreateZExtOrTrunc(axis.size() == 1 ? component(vector, axis[0] - 'x') : scalar(name), type);
  }

private:
  Value *word(std::size_t offset, unsigned axis = 0) {
    return loadThreadMember(builder, builder.getInt32Ty(), offset + axis * sizeof(std::uint32_t));
  }

  Value *component(StringRef name, unsigned axis) {
    if (name == "tid" || name == "ntid")
      return word(name == "tid" ? offsetof(Thread, threadIndex) : offsetof(Thread, blockShape), axis);
    if (name == "cluster.nctaid") return word(offsetof(Thread, clusterShape), axis);
    Value *blocks = word(name.starts_with("n") ? offsetof(Thread, gridShape) : offsetof(Thread, blockIndex), axis);
    if (name == "ctaid" || name == "nctaid") return blocks;
    Value *extent = component("cluster.nctaid", axis);
    return name == "cluster.ctaid" ? builder.CreateURem(blocks, extent) : builder.CreateUDiv(blocks, extent);
  }

  Value *linear(StringRef index, StringRef shape) {
    Value *sum = component(index, 2);
    for (const unsigned axis : {1, 0}) {
      sum = builder.CreateMul(sum, component(shape, axis));
      sum = builder.CreateAdd(sum, component(index, axis));
    }
    return sum;
  }

  Value *threadRank() {
    auto *rank = cast<Instruction>(linear("tid", "ntid"));
    rank->setMetadata(rankKind, MDNode::get(rank->getContext(), {}));
    return rank;
  }

  Value *clusterSize() {
    Value *product = component("cluster.nctaid", 0);
    for (const unsigned axis : {1, 2}) product = builder.CreateMul(product, component("cluster.nctaid", axis));
    return product;
  }

  Value *laneMask(StringRef relation) {
    Value *own = builder.CreateShl(builder.getInt32(1), scalar("laneid"));
    Value *below = builder.CreateSub(own, builder.getInt32(1));
    Value *lower = relation == "lt" || relation == "ge" ? below : builder.CreateOr(own, below);
    return relation == "eq" ? own : relation.starts_with("l") ? lower : builder.CreateNot(lower);
  }

  Value *scalar(StringRef name) {
    Type *wide = builder.getInt64Ty();
    if (name == "laneid") return builder.CreateAnd(threadRank(), warpSize - 1);
    if (name == "warpid") return builder.CreateLShr(threadRank(), Log2_32(warpSize));
    if (name == "warpsize" || name == "nwarpid") return builder.getInt32(warpSize);
    if (name.consume_front("lanemask.")) return laneMask(name);
    if (name == "cluster.ctarank") return linear("cluster.ctaid", "cluster.nctaid");
    if (name == "cluster.nctarank") return clusterSize();
    if (name == "smid" || name == "nsmid")
      return word(name == "smid" ? offsetof(Thread, workerIndex) : offsetof(Thread, workerCount));
    if (name == "gridid") return loadThreadMember(builder, wide, offsetof(Thread, gridId));
    if (name.ends_with("_smem_size"))
      return word(name.starts_with("dynamic") ? offsetof(Thread, dynamicSharedBytes)
                                              : offsetof(Thread, totalSharedBytes));
    if (name == "envreg1" || name == "envreg2") return word(offsetof(Thread, gridWorkspace), name == "envreg1");
    if (name.starts_with("envreg") || name.starts_with("pm")) return builder.getInt32(0);
    // Every clock counts nanoseconds.
    CallInst *now = callHost(builder, "nanoseconds", wide, {});
    now->removeFnAttr(Attribute::Memory);
    return now;
  }

  IRBuilder<> builder;
  Type *type;
};

} // namespace

bool isSpecialRegister(const Function &function) {
  const Intrinsic::ID id = function.getIntrinsicID();
  return id == Intrinsic::nvvm_is_explicit_cluster || id == Intrinsic::readsteadycounter ||
         (id != Intrinsic::not_intrinsic && function.getName().starts_with(prefix));
}

bool isThreadRank(const Instruction &instruction) { return instruction.hasMetadata(rankKind); }

void lowerSpecialRegisters(Module &module) {
  for (Function &function : make_filter_range(module, isSpecialRegister))
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      call->replaceAllUsesWith(Registers(*call).read(function.getName()));
      call->eraseFromParent();
    }
}

} // namespace gridkiln::cpu
