// Moves, comparisons and selections, which take any type.
#include "compiler/dialects/ptx/operation.h"

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

Value *compare(Operation &operation, const ValueType &type) {
  struct Relation {
    StringRef name;
    CmpInst::Predicate ofFloats, ofUnsigned;
  };
  constexpr CmpInst::Predicate none = CmpInst::BAD_ICMP_PREDICATE;
  static constexpr Relation relations[] = {{"eq", CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ},
                                           {"ne", CmpInst::FCMP_ONE, CmpInst::ICMP_NE},
                                           {"lt", CmpInst::FCMP_OLT, CmpInst::ICMP_ULT},
                                           {"le", CmpInst::FCMP_OLE, CmpInst::ICMP_ULE},
                                           {"gt", CmpInst::FCMP_OGT, CmpInst::ICMP_UGT},
                                           {"ge", CmpInst::FCMP_OGE, CmpInst::ICMP_UGE},
                                           {"lo", none, CmpInst::ICMP_ULT},
                                           {"ls", none, CmpInst::ICMP_ULE},
                                           {"hi", none, CmpInst::ICMP_UGT},
                                           {"hs", none, CmpInst::ICMP_UGE},
                                           {"equ", CmpInst::FCMP_UEQ, none},
                                           {"neu", CmpInst::FCMP_UNE, none},
                                           {"ltu", CmpInst::FCMP_ULT, none},
                                           {"leu", CmpInst::FCMP_ULE, none},
                                           {"gtu", CmpInst::FCMP_UGT, none},
                                           {"geu", CmpInst::FCMP_UGE, none},
                                           {"num", CmpInst::FCMP_ORD, none},
                                           {"nan", CmpInst::FCMP_UNO, none}};

  IRBuilderBase &builder = operation.builder;
  Value *a = operation.read(1, type.type), *b = operation.read(2, type.type);
  if (type.isFloat() && operation.take("ftz")) {
    a = flushDenormal(builder, a);
    b = flushDenormal(builder, b);
  }
  for (const Relation &relation : relations) {
    const CmpInst::Predicate predicate = type.isFloat() ? relation.ofFloats : relation.ofUnsigned;
    if (predicate != none && operation.take(relation.name))
      return builder.CreateCmp(
          type.isSigned() && relation.ofFloats != none ? ICmpInst::getSignedPredicate(predicate) : predicate, a, b);
  }
  operation.refuse();
  return Constant::getNullValue(CmpInst::makeCmpResultType(type.type));
}

void emitSet(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const bool toPredicates = operation.opcode == "setp";
  Value *holds = compare(operation, operation.type(toPredicates ? 0 : 1));
  const bool isPair = holds->getType()->isVectorTy();
  std::array<Value *, 2> results = {isPair ? builder.CreateExtractElement(holds, uint64_t{0}) : holds,
                                    isPair ? builder.CreateExtractElement(holds, 1) : builder.CreateNot(holds)};
  if (const StringRef logic = operation.takeOneOf({"and", "or", "xor"}); !logic.empty())
    for (Value *&result : results)
      result = builder.CreateBinOp(logic == "and"  ? Instruction::And
                                   : logic == "or" ? Instruction::Or
                                                   : Instruction::Xor,
                                   result, operation.readPredicate(3));
  if (toPredicates) return operation.writePair(results[0], results[1]);

  const ValueType to = operation.type(0);
  Type *element = to.isFloat() ? to.type->getScalarType() : builder.getIntNTy(std::max(to.bits() >> isPair, 1U));
  Constant *truth = to.isFloat() ? ConstantFP::get(element, 1) : Constant::getAllOnesValue(element);
  Value *whole = PoisonValue::get(FixedVectorType::get(element, isPair ? 2 : 1));
  for (unsigned lane = 0; lane < (isPair ? 2 : 1); ++lane)
    whole = builder.CreateInsertElement(
        whole, builder.CreateSelect(results[lane], truth, Constant::getNullValue(element)), lane);
  operation.write(whole);
}

} // namespace

bool emitComparison(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const auto select = [&](Value *condition) {
    Value *first = operation.read(1);
    operation.write(builder.CreateSelect(condition, first, operation.read(2)));
  };
  if (operation.opcode == "mov") {
    operation.write(operation.read(1));
  } else if (operation.opcode == "setp" || operation.opcode == "set") {
    emitSet(operation);
  } else if (operation.opcode == "selp") {
    select(operation.readPredicate(3));
  } else if (operation.opcode == "slct" && operation.type(1).name == "f32") {
    Value *sign = operation.read(3, builder.getFloatTy());
    select(builder.CreateFCmpOGE(operation.take("ftz") ? flushDenormal(builder, sign) : sign,
                                 ConstantFP::getZero(builder.getFloatTy())));
  } else if (operation.opcode == "slct") {
    select(builder.CreateIsNotNeg(operation.readWord(3)));
  } else {
    return false;
  }
  return true;
}

} // namespace gridkiln::compiler::ptx
