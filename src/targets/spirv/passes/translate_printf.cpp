#include "targets/spirv/passes/translate_printf.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/add_parameter.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/rewrite.h"
#include "targets/spirv/builtins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/Regex.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

/// Text, and the conversion that follows it unless the format ends there.
struct Piece {
  StringRef text, flags = {}, width = {}, precision = {}, length = {};
  char letter = 0;
};

/// Nothing if OpenCL cannot print it.
std::optional<SmallVector<Piece>> parseFormat(StringRef format) {
  static const Regex conversion(
      R"(^%([-+ #0]*)(\*|[0-9]{0,6})(\.\*|\.[0-9]{0,6})?(hh|h|ll|l|z|j|t)?([%diouxXcspaAeEfFgG]))");
  SmallVector<Piece> pieces;
  for (size_t at = 0; (at = format.find('%')) != StringRef::npos;) {
    SmallVector<StringRef, 6> parts;
    if (!conversion.match(format.substr(at, 32), &parts)) return std::nullopt;
    if (parts[0].contains('*') && parts[5] != "s") return std::nullopt;
    pieces.push_back({format.take_front(at), parts[1], parts[2], parts[3], parts[4], parts[5].front()});
    format = format.drop_front(at + parts[0].size());
  }
  pieces.push_back({format});
  return pieces;
}

class Translation {
public:
  Translation(IRBuilderBase &builder, Value *buffer) : builder(builder), buffer(buffer) {}

  /// Returns the number of values, as CUDA's does.
  Value *build(ArrayRef<Piece> pieces) {
    for (const Piece &piece : pieces) {
      format += piece.text;
      if (piece.letter == '%')
        format += "%%";
      else if (piece.letter == 's')
        addText(piece);
      else if (piece.letter)
        addNumber(piece);
    }
    flush();
    return builder.getInt32(count);
  }

private:
  Value *next(Type *type) {
    const Align size(type->isIntegerTy(32) ? 4 : 8);
    const uint64_t offset = alignTo(end, size);
    end = offset + size.value();
    ++count;
    return builder.Insert(new LoadInst(type, builder.CreatePtrAdd(buffer, builder.getInt64(offset)), "", false, size));
  }

  void addNumber(const Piece &piece) {
    const bool isFloat = StringRef("aAeEfFgG").contains(piece.letter), isPointer = piece.letter == 'p';
    const bool isLong =
        isPointer || (!isFloat && piece.letter != 'c' && !piece.length.empty() && piece.length[0] != 'h');
    const StringRef length = isLong ? "l" : piece.length.starts_with("h") ? piece.length : "";
    format += ((isPointer ? "%#" : "%") + piece.flags + piece.width + piece.precision + length).str();
    format += isPointer ? 'x' : piece.letter;
    values.push_back(next(isFloat ? builder.getDoubleTy() : builder.getIntNTy(isLong ? 64 : 32)));
  }

  /// What was last stored at the place that `load` reads, if that is plain to see.
  static Value *storedValue(LoadInst &load) {
    const DataLayout &layout = load.getDataLayout();
    const auto placeOf = [&](Value *pointer) {
      APInt offset(64, 0);
      Value *const base = pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
      return std::pair(base, offset.getSExtValue());
    };
    const auto [base, offset] = placeOf(load.getPointerOperand());
    unsigned left = 200;
    for (Instruction *earlier = load.getPrevNode(); earlier && --left != 0; earlier = earlier->getPrevNode()) {
      if (!earlier->mayWriteToMemory()) continue;
      auto *const store = dyn_cast<StoreInst>(earlier);
      if (!store) break;
      const auto [otherBase, otherOffset] = placeOf(store->getPointerOperand());
      const int64_t size = layout.getTypeStoreSize(getLoadStoreType(store)).getKnownMinValue();
      if (otherBase != base) break;
      if (otherOffset == offset && getLoadStoreType(store) == load.getType()) return store->getValueOperand();
      if (otherOffset < offset + 8 && offset < otherOffset + size) break;
    }
    return &load;
  }

  Value *amount(StringRef text) {
    unsigned number = 0;
    return text == "*" ? next(builder.getInt32Ty()) : builder.getInt32(text.getAsInteger(10, number) ? 0 : number);
  }

  void addText(const Piece &piece) {
    Value *width = amount(piece.width);
    Value *const precision = piece.precision.empty() ? builder.getInt32(-1) : amount(piece.precision.drop_front());
    Value *const text = next(builder.getPtrTy());
    const bool padsRight = piece.flags.contains('-');
    if (StringRef literal; isa<ConstantInt>(width) && isa<ConstantInt>(precision) &&
                           getConstantStringInfo(storedValue(*cast<LoadInst>(text))->stripPointerCasts(), literal)) {
      literal = literal.take_front(cast<ConstantInt>(precision)->getZExtValue());
      const std::string padding(
          std::max<int64_t>(0, cast<ConstantInt>(width)->getSExtValue() - int64_t(literal.size())), ' ');
      for (const char letter : padsRight ? literal.str() + padding : padding + literal.str())
        format.append(letter == '%' ? 2 : 1, letter);
      return;
    }
    if (padsRight) width = builder.CreateNeg(builder.CreateBinaryIntrinsic(Intrinsic::abs, width, builder.getFalse()));
    flush();
    callLibrary(builder, "__gridkiln_print_text", builder.getVoidTy(), {text, width, precision});
  }

  void flush() {
    if (format.empty()) return;
    Module &module = *builder.GetInsertBlock()->getModule();
    values.insert(values.begin(), builder.CreateGlobalString(format, "format", space::global));
    auto *const type = FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(space::global), true);
    builder.CreateCall(module.getOrInsertFunction(printfName, type), values);
    format.clear();
    values.clear();
  }

  IRBuilderBase &builder;
  Value *const buffer;
  uint64_t end = 0;
  unsigned count = 0;
  std::string format;
  SmallVector<Value *> values;
};

/// The constants that a format is chosen from. Empty if it may be anything else, or one of too many.
SmallVector<Value *> choicesOf(Value *format) {
  constexpr size_t mostValues = 64;
  SmallSetVector<Value *, 8> seen;
  seen.insert(format);
  SmallVector<Value *> choices;
  for (size_t next = 0; next < seen.size(); ++next) {
    auto *const user = dyn_cast<User>(seen[next]);
    if (isa_and_nonnull<Constant>(user))
      choices.push_back(user);
    else if (isa_and_nonnull<PHINode, SelectInst, AddrSpaceCastInst>(user) && seen.size() <= mostValues)
      seen.insert_range(drop_begin(user->operand_values(), isa<SelectInst>(user)));
    else
      return {};
  }
  return choices;
}

/// The optimizer merges calls that differ only in their format. Apart again, each prints its text in one piece.
Value *branchOnFormat(IRBuilderBase &builder, CallInst &call, ArrayRef<Value *> choices) {
  Value *const format = call.getArgOperand(0);
  BasicBlock *const before = call.getParent(), *const after = before->splitBasicBlock(&call);
  const auto newBlock = [&] { return BasicBlock::Create(call.getContext(), "", before->getParent(), after); };
  builder.SetInsertPoint(&call);
  PHINode *const result = builder.CreatePHI(call.getType(), choices.size());
  BasicBlock *rest = newBlock();
  before->getTerminator()->setSuccessor(0, rest);
  for (const auto [index, choice] : enumerate(choices)) {
    builder.SetInsertPoint(rest);
    Value *const text = builder.CreateAddrSpaceCast(choice, format->getType());
    if (index + 1 < choices.size()) {
      BasicBlock *const chosen = newBlock();
      builder.CreateCondBr(builder.CreateICmpEQ(format, text), chosen, rest = newBlock());
      builder.SetInsertPoint(chosen);
    }
    result->addIncoming(builder.CreateCall(call.getCalledFunction(), {text, call.getArgOperand(1)}),
                        builder.GetInsertBlock());
    builder.CreateBr(after);
  }
  return result;
}

} // namespace

Value *translatePrintf(IRBuilderBase &builder, Instruction &instruction) {
  if (undefinedCalleeName(instruction) != "vprintf") return nullptr;
  auto &call = cast<CallInst>(instruction);
  if (!call.getCalledFunction() || call.arg_size() != 2 || !call.getType()->isIntegerTy(32) ||
      !all_of(call.getFunctionType()->params(), IsaPred<PointerType>))
    return nullptr;
  Value *const format = call.getArgOperand(0);
  if (!isa<Constant>(format))
    if (const SmallVector<Value *> choices = choicesOf(format); !choices.empty())
      return branchOnFormat(builder, call, choices);
  if (StringRef text; getConstantStringInfo(format->stripPointerCasts(), text))
    if (const std::optional<SmallVector<Piece>> pieces = parseFormat(text))
      return Translation(builder, call.getArgOperand(1)).build(*pieces);
  const auto generic = [&](Value *pointer) { return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()); };
  return callLibrary(builder, "__gridkiln_print_formatted", call.getType(),
                     {generic(format), generic(call.getArgOperand(1))});
}

void moveFormatsToConstantMemory(Module &module) {
  Function *const old = module.getFunction(printfName);
  if (!old) return;
  auto *const type =
      FunctionType::get(old->getReturnType(), PointerType::get(module.getContext(), storage::constant), true);
  Function *const function = Function::Create(type, GlobalValue::ExternalLinkage, "", module);
  function->takeName(old);
  for (CallInst *call : callsOf(*old)) {
    StringRef format;
    getConstantStringInfo(call->getArgOperand(0), format);
    call->setArgOperand(0, IRBuilder<>(call).CreateGlobalString(format, "format", storage::constant));
    call->setCalledFunction(function);
  }
}

} // namespace gridkiln::spirv
