#include "compiler/dialects/formats.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/refusals.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Text, and then one conversion unless the format ends there.
struct Piece {
  StringRef text, flags;
  unsigned lanes = 0;
  StringRef length, letter;
};

Piece takePiece(StringRef &format) {
  const auto take = [&](size_t count) { return std::exchange(format, format.substr(count)).take_front(count); };
  size_t start = format.find('%');
  while (format.substr(start).starts_with("%%")) start = format.find('%', start + 2);
  Piece piece;
  piece.text = take(start);
  piece.flags = take(format.find_first_not_of("-+ #.*0123456789", 1));
  if (format.consume_front("v")) format.consumeInteger(10, piece.lanes);
  piece.length = take(format.find_first_not_of("hljztL"));
  piece.letter = take(1);
  return piece;
}

bool isFloat(const Piece &piece) { return StringRef("aAeEfFgG").contains(piece.letter); }

Value *callPrintf(IRBuilderBase &builder, Value *format, ArrayRef<Value *> values) {
  SmallVector<Value *> arguments = {builder.CreateAddrSpaceCast(format, builder.getPtrTy())};
  append_range(arguments, values);
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                "gridkiln_printf", FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(), true)),
                            arguments);
}

/// Gives each lane a conversion of its own. Returns false if the arguments do not suit the format.
bool spreadVectors(IRBuilderBase &builder, StringRef format, ArrayRef<Value *> given, std::string &text,
                   SmallVectorImpl<Value *> &values) {
  while (!format.empty()) {
    const Piece piece = takePiece(format);
    text += piece.text;
    if (piece.letter.empty()) break;
    if (given.empty()) return false;
    Value *const value = given.consume_front();
    if (piece.lanes == 0) {
      text += (piece.flags + piece.length + piece.letter).str();
      values.push_back(value);
      continue;
    }
    const auto *vector = dyn_cast<FixedVectorType>(value->getType());
    if (!vector || vector->getNumElements() < piece.lanes) return false;
    const StringRef length = isFloat(piece) || piece.length == "hl" ? "" : piece.length;
    for (unsigned lane = 0; lane < piece.lanes; ++lane) {
      text += ((lane == 0 ? "" : ",") + piece.flags + length + piece.letter).str();
      values.push_back(builder.CreateExtractElement(value, lane));
    }
  }
  return true;
}

/// What this call and those before it in its chain append, in order.
bool gatherMessage(CallInst &last, SmallVectorImpl<Value *> &values) {
  SmallPtrSet<const CallInst *, 8> seen;
  for (CallInst *call = &last; call && call->getCalledFunction() && seen.insert(call).second;
       call = dyn_cast<CallInst>(call->getArgOperand(0))) {
    const StringRef name = call->getCalledFunction()->getName();
    if (name.ends_with("_begin")) {
      std::ranges::reverse(values);
      return true;
    }
    if (name.ends_with("_append_string_n") && call->arg_size() == 4) {
      values.push_back(call->getArgOperand(1));
      continue;
    }
    const auto *count = call->arg_size() == 10 ? dyn_cast<ConstantInt>(call->getArgOperand(1)) : nullptr;
    if (!name.ends_with("_append_args") || !count || count->getValue().ugt(7)) return false;
    for (unsigned index = count->getZExtValue(); index > 0; --index) values.push_back(call->getArgOperand(1 + index));
  }
  return false;
}

} // namespace

Value *raiseOpenClPrintf(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  if (call.x.empty() || !call.x[0]->getType()->isPointerTy()) return nullptr;
  const ArrayRef<Value *> given = ArrayRef(call.x).drop_front();
  Value *status = nullptr;
  if (none_of(given, [](const Value *value) { return value->getType()->isVectorTy(); })) {
    status = callPrintf(builder, call.x[0], given);
  } else {
    StringRef format;
    std::string text;
    SmallVector<Value *> values;
    if (!getConstantStringInfo(call.x[0], format) || !spreadVectors(builder, format, given, text, values))
      return refuse(builder, call.call, "a printf of vectors needs a constant format that suits its arguments");
    status = callPrintf(builder, builder.CreateGlobalString(text, "format", space::global), values);
  }
  return builder.CreateAShr(status, 31);
}

Value *raiseHipPrintf(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  SmallVector<Value *> message, values;
  StringRef format;
  if (!gatherMessage(call.call, message) || message.empty() || !message[0]->getType()->isPointerTy() ||
      (message.size() > 1 && !getConstantStringInfo(message[0], format)))
    return refuse(builder, call.call, "HIP's printf needs a constant format on other targets than AMD's");
  // Every number came widened to 64 bits.
  ArrayRef<Value *> given = ArrayRef(message).drop_front();
  const auto pass = [&](Type *type) {
    if (given.empty()) return;
    Value *const value = given.consume_front();
    values.push_back(value->getType()->isIntegerTy(64) ? builder.CreateTruncOrBitCast(value, type) : value);
  };
  while (!format.empty()) {
    const Piece piece = takePiece(format);
    for (size_t stars = piece.flags.count('*'); stars > 0; --stars) pass(builder.getInt32Ty());
    const bool isWide = piece.letter == "p" || !(piece.length.empty() || piece.length.starts_with("h"));
    if (!piece.letter.empty()) pass(isFloat(piece) ? builder.getDoubleTy() : builder.getIntNTy(isWide ? 64 : 32));
  }
  return callPrintf(builder, message[0], values);
}

} // namespace gridkiln::compiler
