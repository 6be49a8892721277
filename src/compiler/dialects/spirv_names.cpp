// Front ends for SPIR-V name its instructions, as in `__spirv_AtomicIAdd`, where OpenCL C has functions. The two differ
// little but in the order and the numbering of their arguments.
#include "compiler/address_spaces.h"
#include "compiler/dialects/opencl_parts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::opencl {
namespace {

constexpr unsigned workgroupScope = 2, subgroupScope = 3;

uint64_t constantOr(const Value *value, uint64_t otherwise) {
  const auto *constant = dyn_cast<ConstantInt>(value);
  return constant ? constant->getLimitedValue() : otherwise;
}

Value *scopeOf(IRBuilderBase &builder, const Value *scope) {
  constexpr std::array scopes = {3, 2, 1, 4, 0, 3};
  return builder.getInt32(scopes[std::min<uint64_t>(constantOr(scope, 0), scopes.size() - 1)]);
}

Value *orderOf(IRBuilderBase &builder, const Value *semantics) {
  const uint64_t bits = constantOr(semantics, 16) & 30;
  return builder.getInt32(bits == 0 ? 0 : bits == 2 ? 2 : bits == 4 ? 3 : bits < 16 ? 4 : 5);
}

/// `IAdd`, `UMin`, `BitwiseXor` or `FMaxEXT` as `add`, `min` and so on.
std::string operationOf(StringRef name, bool &isSigned) {
  if (!name.consume_back("EXT")) name.consume_back("KHR");
  isSigned = !name.starts_with("U");
  if (name.consume_front("Logical")) return "logical_" + name.lower();
  name.consume_front("Bitwise");
  return name.drop_front(name.size() > 1 && isUpper(name[1])).lower();
}

/// The arguments are a pointer, a scope, one or two orders, and then the values.
std::string respellAtomic(BuiltinCall &call, StringRef name, bool &isSigned) {
  const bool compares = name.starts_with("CompareExchange");
  const SmallVector<Value *> x = call.x;
  if (x.size() < (compares ? 6 : 3)) return "";
  call.x = {x[0]};
  append_range(call.x, reverse(drop_begin(x, compares ? 4 : 3)));
  call.x.append({orderOf(call.builder, x[2]), scopeOf(call.builder, x[1])});
  if (compares) return "atomic_cmpxchg";
  const std::string operation = operationOf(name, isSigned);
  return "atomic_" + StringSwitch<std::string>(operation)
                         .Case("increment", "inc")
                         .Case("decrement", "dec")
                         .Case("flagtestandset", "flag_test_and_set")
                         .Case("flagclear", "flag_clear")
                         .Default(operation);
}

/// The first argument is the group's scope.
std::string respellGroup(BuiltinCall &call, StringRef name, bool &isSigned) {
  const uint64_t scope = call.x.empty() ? 0 : constantOr(call.x[0], 0);
  if (scope != workgroupScope && scope != subgroupScope) return "";
  call.x.erase(call.x.begin());
  if (name == "WaitEvents") return "wait_group_events";
  if (name == "AsyncCopy") return "async_work_group_strided_copy";
  std::string prefix = scope == workgroupScope ? "work_group_" : "sub_group_";
  if (name.consume_front("NonUniform")) prefix += "non_uniform_";
  if (name == "Broadcast" && call.x.size() == 2)
    if (const auto *vector = dyn_cast<FixedVectorType>(call.x[1]->getType()))
      for (Value *place = call.x.pop_back_val(); call.x.size() <= vector->getNumElements();)
        call.x.push_back(call.builder.CreateExtractElement(place, call.x.size() - 1));
  if (is_contained({"All", "Any", "AllEqual", "Elect", "Broadcast", "BroadcastFirst", "Ballot", "InverseBallot",
                    "BallotBitExtract"},
                   name) ||
      name.starts_with("Shuffle"))
    return prefix + convertToSnakeFromCamelCase(name);
  if (name.consume_front("BallotFind")) return prefix + "ballot_find_" + name.lower();

  const uint64_t span = call.x.size() == 2 ? constantOr(call.x[0], 3) : 3;
  if (span > 2) return "";
  call.x.erase(call.x.begin());
  if (name == "BallotBitCount")
    return prefix + std::array{"ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan"}[span];
  return prefix + std::array{"reduce_", "scan_inclusive_", "scan_exclusive_"}[span] + operationOf(name, isSigned);
}

/// OpenCL's extended instructions state their sign, and have a vector's length or a rounding mode as an argument.
std::string respellExtended(BuiltinCall &call, StringRef name, bool &isSigned) {
  name = name.split("_R").first;
  if (name.starts_with("s_") || name.starts_with("u_")) {
    isSigned = name.starts_with("s_");
    return name.drop_front(2).str();
  }
  if (name.starts_with("vload") && call.x.size() == 3) call.x.pop_back();
  if (name.starts_with("vstore") && name.ends_with("_r") && call.x.size() == 4)
    return (name.drop_back() + std::array{"rte", "rtz", "rtp", "rtn"}[constantOr(call.x.pop_back_val(), 0) % 4]).str();
  name.consume_back("_common");
  return name == "fclamp" ? "clamp" : name.str();
}

/// Such as `ConvertFToU_Ruchar_sat_rte`.
std::string respellConversion(StringRef name, bool &isSigned) {
  const auto [instruction, rest] = name.split("_R");
  isSigned = !instruction.starts_with("UConvert") && !instruction.contains("UTo");
  const bool toUnsigned = instruction == "UConvert" || instruction.ends_with("ToU");
  return (Twine("convert_") + (toUnsigned ? "u" : "s") + (instruction.starts_with("Sat") ? "_sat" : "") + rest).str();
}

std::string respell(BuiltinCall &call, bool &isSigned) {
  IRBuilderBase &builder = call.builder;
  StringRef name = call.name;
  if (name.consume_front("ocl_")) return respellExtended(call, name, isSigned);
  if (name.consume_front("Atomic")) return respellAtomic(call, name, isSigned);
  if (name.consume_front("Group")) return respellGroup(call, name, isSigned);
  if (name.consume_front("GenericCastToPtrExplicit_To")) {
    call.x.truncate(std::min<size_t>(call.x.size(), 1));
    return "to_" + name.lower();
  }
  if (name.contains("Convert")) return respellConversion(name, isSigned);
  if (name == "MemoryBarrier" && call.x.size() == 2) {
    call.x = {builder.getInt32(0), orderOf(builder, call.x[1]), scopeOf(builder, call.x[0])};
    return "atomic_work_item_fence";
  }
  if (name == "ControlBarrier" && call.x.size() == 3) {
    const uint64_t scope = constantOr(call.x[0], workgroupScope);
    return scope == workgroupScope ? "work_group_barrier" : scope == subgroupScope ? "sub_group_barrier" : "";
  }
  name.consume_front("BuiltIn");
  if (const auto [vector, axis] = name.rsplit('_'); is_contained({"x", "y", "z"}, axis) && call.x.empty()) {
    call.x.push_back(builder.getInt32(axis[0] - 'x'));
    name = vector;
  }
  if (is_contained({"IsNan", "IsInf", "IsFinite", "IsNormal", "Any", "All", "Dot"}, name)) return name.lower();
  return StringSwitch<StringRef>(name)
      .Case("SignBitSet", "signbit")
      .Case("Ordered", "isordered")
      .Case("Unordered", "isunordered")
      .Case("BitCount", "popcount")
      .Case("BitReverse", "bit_reverse")
      .Case("SubgroupShuffleINTEL", "sub_group_shuffle")
      .Case("SubgroupShuffleXorINTEL", "sub_group_shuffle_xor")
      .Default(functionOfBuiltIn(name))
      .str();
}

} // namespace

StringRef functionOfBuiltIn(StringRef name) {
  name.consume_back("KHR");
  return StringSwitch<StringRef>(name)
      .Case("GlobalInvocationId", "get_global_id")
      .Case("LocalInvocationId", "get_local_id")
      .Case("WorkgroupId", "get_group_id")
      .Cases({"WorkgroupSize", "EnqueuedWorkgroupSize"}, "get_local_size")
      .Case("NumWorkgroups", "get_num_groups")
      .Case("GlobalSize", "get_global_size")
      .Case("GlobalOffset", "get_global_offset")
      .Case("GlobalLinearId", "get_global_linear_id")
      .Case("LocalInvocationIndex", "get_local_linear_id")
      .Case("WorkDim", "get_work_dim")
      .Case("SubgroupSize", "get_sub_group_size")
      .Case("SubgroupMaxSize", "get_max_sub_group_size")
      .Cases({"NumSubgroups", "NumEnqueuedSubgroups"}, "get_num_sub_groups")
      .Case("SubgroupId", "get_sub_group_id")
      .Case("SubgroupLocalInvocationId", "get_sub_group_local_id")
      .Case("SubgroupEqMask", "get_sub_group_eq_mask")
      .Case("SubgroupLtMask", "get_sub_group_lt_mask")
      .Case("SubgroupLeMask", "get_sub_group_le_mask")
      .Case("SubgroupGtMask", "get_sub_group_gt_mask")
      .Case("SubgroupGeMask", "get_sub_group_ge_mask")
      .Default("");
}

bool respellSpirv(BuiltinCall &call, bool &isSigned, std::string &storage) {
  storage = respell(call, isSigned);
  call.name = storage;
  return !storage.empty();
}

bool respellIntrinsic(BuiltinCall &call, bool &isSigned) {
  isSigned = call.name != "uclamp" && !call.name.starts_with("wave.reduce.u");
  if (call.name == "generic.cast.to.ptr.explicit") {
    const unsigned to = call.type->getPointerAddressSpace();
    call.name = to == space::global ? "to_global" : to == space::shared ? "to_local" : "to_private";
    return true;
  }
  call.name = StringSwitch<StringRef>(call.name)
                  .Cases({"all", "any", "cross", "degrees", "distance", "isinf", "isnan", "length"}, call.name)
                  .Cases({"normalize", "radians", "rsqrt", "smoothstep", "step"}, call.name)
                  .Case("thread.id", "get_global_id")
                  .Case("thread.id.in.group", "get_local_id")
                  .Case("flattened.thread.id.in.group", "get_local_linear_id")
                  .Case("group.id", "get_group_id")
                  .Case("workgroup.size", "get_local_size")
                  .Case("num.workgroups", "get_num_groups")
                  .Case("global.size", "get_global_size")
                  .Case("global.offset", "get_global_offset")
                  .Case("num.subgroups", "get_num_sub_groups")
                  .Case("subgroup.id", "get_sub_group_id")
                  .Case("subgroup.local.invocation.id", "get_sub_group_local_id")
                  .Case("subgroup.size", "get_sub_group_size")
                  .Cases({"subgroup.max.size", "wave.get.lane.count"}, "get_max_sub_group_size")
                  .Case("group.memory.barrier.with.group.sync", "barrier")
                  .Case("wave.all", "sub_group_non_uniform_all")
                  .Case("wave.any", "sub_group_non_uniform_any")
                  .Case("wave.ballot", "sub_group_ballot")
                  .Case("wave.is.first.lane", "sub_group_elect")
                  .Case("wave.readlane", "sub_group_shuffle")
                  .Case("wave.reduce.sum", "sub_group_non_uniform_reduce_add")
                  .Cases({"wave.reduce.min", "wave.reduce.umin"}, "sub_group_non_uniform_reduce_min")
                  .Cases({"wave.reduce.max", "wave.reduce.umax"}, "sub_group_non_uniform_reduce_max")
                  .Cases({"nclamp", "sclamp", "uclamp"}, "clamp")
                  .Case("fdot", "dot")
                  .Case("frac", "fract")
                  .Case("lerp", "mix")
                  .Default("");
  return !call.name.empty();
}

} // namespace gridkiln::compiler::opencl
