#include "compiler/dialects/ptx/translate.h"

#include "compiler/address_spaces.h"
#include "compiler/dialects/ptx/operation.h"
#include "compiler/dialects/ptx/parser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

bool fitsRegister(Type *type) {
  return type->isIntOrPtrTy() || type->isFloatingPointTy() ||
         (isa<FixedVectorType>(type) && !type->isPtrOrPtrVectorTy());
}

class Translator {
public:
  Translator(const Snippet &snippet, Function &function, const Machine &machine)
      : snippet(snippet), machine(machine), function(function), module(*function.getParent()),
        context(function.getContext()), builder(BasicBlock::Create(context, "", &function)) {}

  llvm::Error run(ArrayRef<Statement> statements) {
    Type *result = function.getReturnType();
    const ArrayRef<Type *> results = result->isVoidTy()     ? ArrayRef<Type *>()
                                     : result->isStructTy() ? result->subtypes()
                                                            : ArrayRef(result);
    if (!all_of(results, fitsRegister) || !all_of(function.getFunctionType()->params(), fitsRegister))
      return createStringError("an operand's type fits no register");
    bindCallOperands(results);
    createLabels(statements);
    for (const auto [index, statement] : enumerate(statements))
      if (mistake.empty()) emit(statement, blocks[index]);
    if (scopes.size() != 1) fail("a brace is left open");
    if (!mistake.empty()) return createStringError(mistake);

    returnResults(results);
    EliminateUnreachableBlocks(function);
    DominatorTree dominators(function);
    PromoteMemToReg(registers, dominators);
    return llvm::Error::success();
  }

private:
  struct Scope {
    StringMap<Place> names;
    StringMap<const Statement *> ranges;
  };

  void fail(const Twine &message) {
    if (mistake.empty()) mistake = message.str();
  }

  AllocaInst *allocate(Type *type) {
    return IRBuilder<>(&function.front(), function.front().begin()).CreateAlloca(type);
  }

  /// It starts as zero: an undefined value would make a guarded write look unconditional.
  AllocaInst *newRegister(Type *type) {
    AllocaInst *slot = allocate(builder.getIntNTy(module.getDataLayout().getTypeSizeInBits(type)));
    IRBuilder<>(slot->getParent(), std::next(slot->getIterator()))
        .CreateStore(Constant::getNullValue(slot->getAllocatedType()), slot);
    return registers.emplace_back(slot);
  }

  void bindCallOperands(ArrayRef<Type *> results) {
    for (Type *type : results) callOperands.push_back(newRegister(type));
    for (Argument &parameter : function.args()) {
      const int tie = parameter.getArgNo() < snippet.ties.size() ? snippet.ties[parameter.getArgNo()] : -1;
      AllocaInst *slot =
          tie >= 0 && size_t(tie) < results.size() ? callOperands[tie] : newRegister(parameter.getType());
      builder.CreateStore(reinterpret(builder, &parameter, slot->getAllocatedType()), slot);
      callOperands.push_back(slot);
    }
  }

  void returnResults(ArrayRef<Type *> results) {
    SmallVector<Value *> values;
    for (const auto [type, slot] : zip(results, callOperands))
      values.push_back(reinterpret(builder, builder.CreateLoad(slot->getAllocatedType(), slot), type));
    if (function.getReturnType()->isVoidTy())
      builder.CreateRetVoid();
    else if (function.getReturnType()->isStructTy())
      builder.CreateAggregateRet(values.data(), values.size());
    else
      builder.CreateRet(values.front());
  }

  /// A branch may come before its label, so each scope's labels are known before any statement is emitted.
  void createLabels(ArrayRef<Statement> statements) {
    blocks.resize(statements.size());
    labels.resize(1);
    SmallVector<size_t> open = {0};
    for (const auto [index, statement] : enumerate(statements)) {
      if (statement.kind == Statement::Kind::OpenScope) {
        open.push_back(labels.size());
        labels.emplace_back();
      } else if (statement.kind == Statement::Kind::CloseScope) {
        if (open.size() == 1) return fail("a brace closes nothing");
        open.pop_back();
      } else if (statement.kind == Statement::Kind::Label) {
        blocks[index] = newBlock();
        if (!labels[open.back()].try_emplace(statement.name, blocks[index]).second)
          fail("the label '" + statement.name + "' is defined twice");
      }
    }
  }

  BasicBlock *newBlock() { return BasicBlock::Create(context, "", &function); }

  void continueIn(BasicBlock *block) {
    builder.CreateBr(block);
    builder.SetInsertPoint(block);
  }

  void declare(const Statement &variable) {
    const std::optional<ValueType> element = ValueType::named(variable.type, context);
    const bool isRegister = variable.space == "reg";
    if (!element || (isRegister ? variable.elements != 1 : variable.range.has_value()) ||
        (variable.alignment != 0 && !isPowerOf2_64(variable.alignment)) ||
        !is_contained({"reg", "shared", "local"}, variable.space))
      return fail("the declaration '." + variable.space + " ." + variable.type + " " + variable.name +
                  "' is not supported");
    Scope &scope = scopes.back().second;
    Type *array = ArrayType::get(element->type, variable.elements);
    const Align alignment =
        std::max(MaybeAlign(variable.alignment).valueOrOne(), module.getDataLayout().getABITypeAlign(array));
    if (variable.range) {
      scope.ranges[variable.name] = &variable;
    } else if (isRegister) {
      scope.names[variable.name] = {.slot = newRegister(element->type)};
    } else if (variable.space == "local") {
      AllocaInst *memory = allocate(array);
      memory->setAlignment(alignment);
      // `ld.local` takes a generic address, and a target's stack may have a space of its own.
      scope.names[variable.name] = {.value = IRBuilder<>(memory->getParent(), std::next(memory->getIterator()))
                                                 .CreateAddrSpaceCast(memory, builder.getPtrTy())};
    } else {
      const bool isDynamic = variable.elements == 0;
      auto *memory = new GlobalVariable(module, array, false,
                                        isDynamic ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage,
                                        isDynamic ? nullptr : UndefValue::get(array), variable.name, nullptr,
                                        GlobalValue::NotThreadLocal, space::shared);
      memory->setAlignment(alignment);
      scope.names[variable.name] = {.value = memory};
    }
  }

  /// A GPU's driver sets this aside in each block, and cooperative groups keep their scratch space there.
  Value *reservedSharedMemory() {
    constexpr StringRef name = "gridkiln.reserved";
    Type *type = ArrayType::get(builder.getInt128Ty(), 64);
    return module.getOrInsertGlobal(name, type, [&] {
      return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), name, nullptr,
                                GlobalValue::NotThreadLocal, space::shared);
    });
  }

  Value *specialRegister(StringRef name) {
    if (name == "%reserved_smem_offset_1") return reservedSharedMemory();
    if (name == "WARP_SZ") return builder.getInt32(32);
    if (!name.consume_front("%")) return nullptr;
    if (name == "is_explicit_cluster") return builder.CreateIntrinsic(Intrinsic::nvvm_is_explicit_cluster, {});
    if (name == "clock_hi" || name == "globaltimer_hi") return builder.CreateLShr(specialRegister("%globaltimer"), 32);
    std::string intrinsic = ("llvm.nvvm.read.ptx.sreg." + name).str();
    if (!name.ends_with("_size")) std::ranges::replace(intrinsic, '_', '.');
    const Intrinsic::ID id = Intrinsic::lookupIntrinsicID(intrinsic);
    return id == Intrinsic::not_intrinsic ? nullptr : builder.CreateIntrinsic(id, {});
  }

  Place resolveName(StringRef name) {
    const StringRef stem = name.rtrim("0123456789");
    for (auto &[number, scope] : reverse(scopes)) {
      if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
      const Statement *range = scope.ranges.lookup(stem);
      if (unsigned index = 0; range && !name.drop_front(stem.size()).getAsInteger(10, index) && index < *range->range)
        return scope.names[name] = {.slot = newRegister(ValueType::named(range->type, context)->type)};
    }
    if (Value *value = specialRegister(name)) return {.value = value};
    if (GlobalVariable *variable = module.getNamedGlobal(name)) return {.value = variable};
    fail("'" + name + "' is not declared in this statement");
    return {};
  }

  Place resolve(const Term &term) {
    Place place;
    switch (term.kind) {
    case Term::Kind::Name:
      place = resolveName(term.name);
      break;
    case Term::Kind::CallOperand:
      if (term.bits < callOperands.size())
        place.slot = callOperands[term.bits];
      else
        fail("there is no operand " + Twine(term.bits));
      break;
    case Term::Kind::Integer:
      place.value = builder.getInt64(term.bits);
      break;
    case Term::Kind::Single:
      place.value = reinterpret(builder, builder.getInt64(term.bits), builder.getFloatTy());
      break;
    case Term::Kind::Double:
      place.value = reinterpret(builder, builder.getInt64(term.bits), builder.getDoubleTy());
      break;
    case Term::Kind::Sink:
      break;
    }
    place.inverted = term.inverted;
    return place;
  }

  void emitBranch(const Statement &branch) {
    const StringRef label = branch.operands.size() == 1 ? branch.operands[0].terms[0].name : "";
    for (const auto &[number, scope] : reverse(scopes))
      if (BasicBlock *target = labels[number].lookup(label)) {
        builder.CreateBr(target);
        return builder.SetInsertPoint(newBlock());
      }
    fail("the label '" + label + "' is not defined in this statement");
  }

  void emitInstruction(const Statement &instruction) {
    if (instruction.name == "bra" || instruction.name == "bra.uni") return emitBranch(instruction);
    SmallVector<Operand> operands;
    for (const OperandText &text : instruction.operands)
      operands.push_back({.parts = to_vector<1>(map_range(text.terms, [&](const Term &term) { return resolve(term); })),
                          .isAddress = text.isAddress});
    Operation operation(builder, machine, instruction.name, operands, snippet.isVolatile);
    const bool known = machine.emit(operation) || emitMemory(operation) || emitSynchronization(operation) ||
                       emitConversion(operation) || emitComparison(operation) || emitPacked(operation) ||
                       emitFloat(operation) || emitInteger(operation) || emitBits(operation);
    // This says more than an operand that could not be resolved.
    if (!known)
      mistake = ("the instruction '" + instruction.name + "' is not supported").str();
    else if (!operation.succeeded())
      fail("the instruction '" + instruction.name + "' is not supported in this form");
  }

  void emitGuarded(const Statement &instruction) {
    const Operand guard = {.parts = {resolve(*instruction.guard)}};
    BasicBlock *taken = newBlock(), *after = newBlock();
    builder.CreateCondBr(Operation(builder, machine, "", guard, false).readPredicate(0), taken, after);
    builder.SetInsertPoint(taken);
    emitInstruction(instruction);
    continueIn(after);
  }

  void emit(const Statement &statement, BasicBlock *label) {
    switch (statement.kind) {
    case Statement::Kind::Instruction:
      return statement.guard ? emitGuarded(statement) : emitInstruction(statement);
    case Statement::Kind::Variable:
      return declare(statement);
    case Statement::Kind::Label:
      return continueIn(label);
    case Statement::Kind::OpenScope:
      scopes.emplace_back(++scopeCount, Scope());
      return;
    case Statement::Kind::CloseScope:
      return scopes.pop_back();
    }
  }

  const Snippet &snippet;
  const Machine &machine;
  Function &function;
  Module &module;
  LLVMContext &context;
  IRBuilder<> builder;
  std::string mistake;
  SmallVector<AllocaInst *> registers, callOperands;
  std::vector<BasicBlock *> blocks;            ///< For each statement that is a label.
  std::vector<StringMap<BasicBlock *>> labels; ///< For each scope, by its number.
  std::vector<std::pair<size_t, Scope>> scopes{1};
  size_t scopeCount = 0;
};

} // namespace

llvm::Error translate(const Snippet &snippet, Function &function, const Machine &machine) {
  Expected<std::vector<Statement>> statements = parse(snippet.text);
  if (!statements) return statements.takeError();
  return Translator(snippet, function, machine).run(*statements);
}

} // namespace gridkiln::compiler::ptx
