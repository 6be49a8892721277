#include "compiler/passes/lower_library_calls.h"

#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

Intrinsic::ID intrinsicOfStem(StringRef stem) {
  static constexpr std::string_view sameName[] = {
      "acos",   "asin",      "atan", "atan2", "ceil",      "copysign", "cos",  "cosh",   "exp",     "exp10", "exp2",
      "fabs",   "floor",     "fma",  "ldexp", "log",       "log10",    "log2", "llrint", "llround", "lrint", "pow",
      "lround", "nearbyint", "rint", "round", "roundeven", "sin",      "sinh", "sqrt",   "tan",     "tanh",  "trunc"};
  if (is_contained(sameName, std::string_view(stem))) return Intrinsic::lookupIntrinsicID(("llvm." + stem).str());
  return StringSwitch<Intrinsic::ID>(stem)
      .Case("fmin", Intrinsic::minnum)
      .Case("fmax", Intrinsic::maxnum)
      .Case("fminimum", Intrinsic::minimum)
      .Case("fmaximum", Intrinsic::maximum)
      .Case("fminimum_num", Intrinsic::minimumnum)
      .Case("fmaximum_num", Intrinsic::maximumnum)
      .Cases({"scalbn", "scalbln"}, Intrinsic::ldexp)
      .Cases({"__powisf2", "__powidf2", "__powitf2"}, Intrinsic::powi)
      .Default(Intrinsic::not_intrinsic);
}

/// The suffix of a libm name only repeats what the call's types say.
constexpr std::string_view typeSuffixes[] = {"", "f", "l", "f16", "f32", "f64", "f128"};

Intrinsic::ID mathIntrinsic(StringRef name) {
  for (StringRef suffix : typeSuffixes)
    if (name.ends_with(suffix))
      if (const Intrinsic::ID id = intrinsicOfStem(name.drop_back(suffix.size()))) return id;
  return Intrinsic::not_intrinsic;
}

/// Removes one of GCC's machine modes: `si` is a 32-bit integer, `tf` a 128-bit float.
bool consumeMode(StringRef &text, char kind) {
  for (StringRef size : {"h", "b", "s", "d", "t"})
    if (text.consume_front((size + Twine(kind)).str())) return true;
  return false;
}

/// compiler-rt's names are an operation, a mode for each kind of value and a count, as in `__fixunsdfti`.
bool isRoutine(StringRef name, StringRef operation, StringRef modes, StringRef count) {
  return name.consume_front("__") && name.consume_front(operation) &&
         all_of(modes, [&](char kind) { return consumeMode(name, kind); }) && name == count;
}

/// The instruction that a function stands for, or zero.
unsigned opcodeOf(StringRef name) {
  if (name.consume_front("fmod")) return is_contained(typeSuffixes, std::string_view(name)) ? Instruction::FRem : 0;
  if (!name.starts_with("__")) return 0;
  struct Routine {
    std::string_view operation, modes, count;
    unsigned opcode;
  };
  static constexpr Routine routines[] = {
      {"mul", "i", "3", Instruction::Mul},       {"div", "i", "3", Instruction::SDiv},
      {"udiv", "i", "3", Instruction::UDiv},     {"mod", "i", "3", Instruction::SRem},
      {"umod", "i", "3", Instruction::URem},     {"ashl", "i", "3", Instruction::Shl},
      {"ashr", "i", "3", Instruction::AShr},     {"lshr", "i", "3", Instruction::LShr},
      {"add", "f", "3", Instruction::FAdd},      {"sub", "f", "3", Instruction::FSub},
      {"mul", "f", "3", Instruction::FMul},      {"div", "f", "3", Instruction::FDiv},
      {"extend", "ff", "2", Instruction::FPExt}, {"trunc", "ff", "2", Instruction::FPTrunc},
      {"fix", "fi", "", Instruction::FPToSI},    {"fixuns", "fi", "", Instruction::FPToUI},
      {"float", "if", "", Instruction::SIToFP},  {"floatun", "if", "", Instruction::UIToFP}};
  for (const Routine &routine : routines)
    if (isRoutine(name, routine.operation, routine.modes, routine.count)) return routine.opcode;
  return 0;
}

/// The operation of a compiler-rt function that has one mode and the count 2, if it is among these.
StringRef routineAmong(StringRef name, ArrayRef<StringRef> operations, StringRef mode) {
  const auto *found = find_if(operations, [&](StringRef operation) { return isRoutine(name, operation, mode, "2"); });
  return found == operations.end() ? "" : *found;
}

StringRef bitRoutine(StringRef name) {
  if (name == "ffs" || name == "ffsl" || name == "ffsll") return "ffs";
  if (name == "abs" || name == "labs" || name == "llabs") return "abs";
  return routineAmong(name, {"bswap", "clz", "ctz", "ffs", "neg", "parity", "popcount"}, "i");
}

Value *buildBitRoutine(IRBuilderBase &builder, StringRef operation, CallInst &call) {
  if (call.arg_size() != 1 || !all_of(call.getFunctionType()->subtypes(), IsaPred<IntegerType>)) return nullptr;
  Value *x = call.getArgOperand(0);
  if (operation == "bswap" && x->getType()->getIntegerBitWidth() % 16 != 0) return nullptr;
  const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(operation)
                               .Case("abs", Intrinsic::abs)
                               .Case("bswap", Intrinsic::bswap)
                               .Case("clz", Intrinsic::ctlz)
                               .Cases({"ctz", "ffs"}, Intrinsic::cttz)
                               .Default(Intrinsic::ctpop);
  Value *result = operation == "neg" ? builder.CreateNeg(x)
                  : id == Intrinsic::bswap || id == Intrinsic::ctpop
                      ? builder.CreateUnaryIntrinsic(id, x)
                      : builder.CreateBinaryIntrinsic(id, x, builder.getFalse());
  if (operation == "parity") result = builder.CreateAnd(result, 1);
  if (operation == "ffs")
    result =
        builder.CreateSelect(builder.CreateIsNull(x), x, builder.CreateAdd(result, ConstantInt::get(x->getType(), 1)));
  return builder.CreateZExtOrTrunc(result, call.getType());
}

StringRef comparisonRoutine(StringRef name) {
  return routineAmong(name, {"cmp", "eq", "ge", "gt", "le", "lt", "ne", "unord"}, "f");
}

/// -1, 0 or 1, with NaN on the side that makes the named relation false.
Value *buildComparison(IRBuilderBase &builder, StringRef relation, CallInst &call) {
  if (call.arg_size() != 2 || !call.getType()->isIntegerTy()) return nullptr;
  Value *x = call.getArgOperand(0);
  Value *y = call.getArgOperand(1);
  if (!x->getType()->isFloatingPointTy() || x->getType() != y->getType()) return nullptr;
  const auto holds = [&](CmpInst::Predicate predicate) {
    return builder.CreateZExt(builder.CreateFCmp(predicate, x, y), call.getType());
  };
  if (relation == "unord") return holds(CmpInst::FCMP_UNO);
  const bool nanIsLess = relation.starts_with("g");
  Value *greater = holds(nanIsLess ? CmpInst::FCMP_OGT : CmpInst::FCMP_UGT);
  return builder.CreateSub(greater, holds(nanIsLess ? CmpInst::FCMP_ULT : CmpInst::FCMP_OLT));
}

FPClassTest testedClass(StringRef name) {
  name.consume_front("__");
  for (const auto &[stem, test] :
       {std::pair("isnan", fcNan), {"isinf", fcInf}, {"finite", fcFinite}, {"isfinite", fcFinite}})
    if (StringRef rest = name; rest.consume_front(stem) && is_contained(typeSuffixes, std::string_view(rest)))
      return test;
  return fcNone;
}

Value *buildClassTest(IRBuilderBase &builder, FPClassTest test, CallInst &call) {
  if (call.arg_size() != 1 || !call.getType()->isIntegerTy() || !call.getArgOperand(0)->getType()->isFloatingPointTy())
    return nullptr;
  return builder.CreateZExt(builder.createIsFPClass(call.getArgOperand(0), test), call.getType());
}

Value *buildOpcode(IRBuilderBase &builder, unsigned opcode, CallInst &call) {
  Type *type = call.getType();
  if (Instruction::isCast(opcode)) {
    const auto cast = Instruction::CastOps(opcode);
    if (call.arg_size() != 1 || !CastInst::castIsValid(cast, call.getArgOperand(0), type)) return nullptr;
    return builder.CreateCast(cast, call.getArgOperand(0), type);
  }
  const bool floating = is_contained(
      {Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv, Instruction::FRem}, opcode);
  if (call.arg_size() != 2 || !(floating ? type->isFloatingPointTy() : type->isIntegerTy())) return nullptr;
  Value *left = call.getArgOperand(0);
  Value *right = call.getArgOperand(1);
  if (Instruction::isShift(opcode) && right->getType()->isIntegerTy()) right = builder.CreateZExtOrTrunc(right, type);
  if (left->getType() != type || right->getType() != type) return nullptr;
  return builder.CreateBinOp(Instruction::BinaryOps(opcode), left, right);
}

Value *buildIntrinsic(IRBuilderBase &builder, Intrinsic::ID id, CallInst &call) {
  SmallVector<Type *> overloads;
  if (!Intrinsic::getIntrinsicSignature(id, call.getFunctionType(), overloads)) return nullptr;
  CallInst *result = builder.CreateIntrinsic(id, overloads, SmallVector<Value *>(call.args()));
  result->copyIRFlags(&call);
  return result;
}

bool isMemoryFunction(StringRef name) { return name == "memcpy" || name == "memmove" || name == "memset"; }

/// A module is unloaded without running anything.
bool registersDestructor(StringRef name) { return name == "atexit" || name == "__cxa_atexit"; }

Value *buildMemoryIntrinsic(IRBuilderBase &builder, StringRef name, CallInst &call) {
  if (call.arg_size() != 3) return nullptr;
  Value *to = call.getArgOperand(0);
  Value *from = call.getArgOperand(1);
  Value *size = call.getArgOperand(2);
  const bool fills = name == "memset";
  if (!to->getType()->isPointerTy() || !size->getType()->isIntegerTy() ||
      !(fills ? from->getType()->isIntegerTy() : from->getType()->isPointerTy()) ||
      (!call.getType()->isVoidTy() && call.getType() != to->getType()))
    return nullptr;
  if (fills)
    builder.CreateMemSet(to, builder.CreateZExtOrTrunc(from, builder.getInt8Ty()), size, Align(1));
  else
    builder.CreateMemTransferInst(name == "memcpy" ? Intrinsic::memcpy : Intrinsic::memmove, to, Align(1), from,
                                  Align(1), size);
  return to;
}

} // namespace

StringRef undefinedCalleeName(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee && callee->isDeclaration() && !callee->isIntrinsic() ? callee->getName() : "";
}

Value *lowerLibraryCall(IRBuilderBase &builder, Instruction &instruction) {
  const StringRef name = undefinedCalleeName(instruction);
  if (name.empty() || name.starts_with("__nv_")) return nullptr;
  auto &call = cast<CallInst>(instruction);
  if (const Intrinsic::ID id = mathIntrinsic(name)) return buildIntrinsic(builder, id, call);
  if (const unsigned opcode = opcodeOf(name)) return buildOpcode(builder, opcode, call);
  if (isMemoryFunction(name)) return buildMemoryIntrinsic(builder, name, call);
  if (const StringRef operation = bitRoutine(name); !operation.empty())
    return buildBitRoutine(builder, operation, call);
  if (const StringRef relation = comparisonRoutine(name); !relation.empty())
    return buildComparison(builder, relation, call);
  if (const FPClassTest test = testedClass(name)) return buildClassTest(builder, test, call);
  if (registersDestructor(name) && call.getType()->isIntegerTy()) return Constant::getNullValue(call.getType());
  return nullptr;
}

bool isLoweredLibraryFunction(StringRef name) {
  return mathIntrinsic(name) || opcodeOf(name) || isMemoryFunction(name) || !bitRoutine(name).empty() ||
         !comparisonRoutine(name).empty() || testedClass(name) || registersDestructor(name);
}

bool isInDeviceLibc(StringRef name) {
  static constexpr std::string_view names[] = {
      "__divmoddi4", "__divmodti4", "__mulodi4", "__mulosi4", "__muloti4", "__udivmoddi4", "__udivmodti4", "bcmp",
      "bzero",       "calloc",      "lgamma_r",  "lgammaf_r", "memchr",    "memcmp",       "mempcpy",      "memrchr",
      "stpcpy",      "strcat",      "strchr",    "strcmp",    "strcpy",    "strcspn",      "strlen",       "strncat",
      "strncmp",     "strncpy",     "strnlen",   "strpbrk",   "strrchr",   "strspn",       "strstr"};
  return is_contained(names, std::string_view(name));
}

void wrapAddressUses(Function &function) {
  const auto isAddressUse = [](Use &use) {
    const auto *call = dyn_cast<CallInst>(use.getUser());
    return !call || !call->isCallee(&use);
  };
  function.removeDeadConstantUsers();
  if (function.isVarArg() || none_of(function.uses(), isAddressUse)) return;
  Function *wrapper = Function::Create(function.getFunctionType(), GlobalValue::InternalLinkage,
                                       "wrapper_" + function.getName(), function.getParent());
  function.replaceUsesWithIf(wrapper, isAddressUse);
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", wrapper));
  Value *result = builder.CreateCall(&function, SmallVector<Value *>(make_pointer_range(wrapper->args())));
  if (result->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(result);
}

} // namespace gridkiln::compiler
