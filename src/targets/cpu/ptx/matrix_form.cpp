#include "targets/cpu/ptx/matrix_form.h"

#include "compiler/address_spaces.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gridkiln::cpu::ptx {
namespace {

/// In the order of `Element`.
constexpr StringRef elementNames[] = {"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2",
                                      "s32", "s8",   "u8",   "s4",  "u4",  "b1"};

struct Family {
  StringRef inputs, accumulators, wmmaShapes, mmaShapes;
};

constexpr Family families[] = {
    {"f16", "f16 f32", "m16n16k16 m32n8k16 m8n32k16", "m8n8k4 m16n8k8 m16n8k16"},
    {"bf16", "f32", "m16n16k16 m32n8k16 m8n32k16", "m16n8k8 m16n8k16"},
    {"tf32", "f32", "m16n16k8", "m16n8k4 m16n8k8"},
    {"f64", "f64", "m8n8k4", "m8n8k4 m16n8k4 m16n8k8 m16n8k16"},
    {"e4m3 e5m2", "f32 f16", "", "m16n8k16 m16n8k32"},
    {"s8 u8", "s32", "m16n16k16 m32n8k16 m8n32k16", "m8n8k16 m16n8k16 m16n8k32"},
    {"s4 u4", "s32", "m8n8k32", "m8n8k32 m16n8k32 m16n8k64"},
    {"b1", "s32", "m8n8k128", "m8n8k128 m16n8k128 m16n8k256"},
};

bool lists(StringRef list, StringRef word) { return !word.empty() && is_contained(split(list, ' '), word); }

bool hasShape(const Family &family, const MatrixForm &form) {
  return lists(form.isWmma ? family.wmmaShapes : family.mmaShapes, form.shape);
}

MatrixProduct makeProduct(StringRef shape, ArrayRef<StringRef> typesByRole) {
  MatrixProduct product;
  for (std::uint16_t *size : {&product.m, &product.n, &product.k}) {
    shape = shape.drop_front();
    shape.consumeInteger(10, *size);
  }
  for (const auto [element, name] : zip(product.elements, typesByRole))
    element = static_cast<Element>(find(elementNames, name) - elementNames);
  return product;
}

/// The types of D, A, B and C. An intrinsic, and `wmma.mma` on halves, leave out those that follow from the rest.
SmallVector<StringRef, 4> allTypes(ArrayRef<StringRef> types) {
  if (types.empty() || types.size() > 2) return SmallVector<StringRef, 4>(types);
  if (lists("f16 f32", types[0])) return {types.front(), "f16", "f16", types.back()};
  const Family *family = find_if(families, [&](const Family &each) { return lists(each.inputs, types[0]); });
  if (family == std::end(families)) return {};
  return {family->accumulators, types.front(), types.back(), family->accumulators};
}

} // namespace

MatrixForm::MatrixForm(StringRef word) : isWmma(word.starts_with("wmma")) {
  for (const StringRef piece : split(word, '.')) {
    if (piece == "row" || piece == "col") layouts.push_back(piece);
    if (is_contained(elementNames, piece)) types.push_back(piece);
    if (piece.size() > 1 && piece[0] == 'm' && isDigit(piece[1])) shape = piece;
  }
}

std::optional<MatrixProduct> MatrixForm::product() const {
  const SmallVector<StringRef, 4> all = allTypes(types);
  if (all.size() != 4 || layouts.size() != 2 || none_of(families, [&](const Family &family) {
        return hasShape(family, *this) && lists(family.inputs, all[1]) && lists(family.inputs, all[2]) &&
               lists(family.accumulators, all[0]) && lists(family.accumulators, all[3]);
      }))
    return std::nullopt;
  MatrixProduct product = makeProduct(shape, {all[1], all[2], all[3], all[0]});
  product.columnMajor = {layouts[0] == "col", layouts[1] == "col"};
  const bool takesAnyLayout = isWmma ? bitsOf(product.element(MatrixRole::A)) >= 8 : product.isQuadruple();
  if (!takesAnyLayout && product.columnMajor != std::array{false, true}) return std::nullopt;
  return product;
}

std::optional<Fragment> MatrixForm::fragment(MatrixRole role) const {
  if (types.size() != 1 || layouts.size() != 1 || none_of(families, [&](const Family &family) {
        return hasShape(family, *this) && lists(role <= MatrixRole::B ? family.inputs : family.accumulators, types[0]);
      }))
    return std::nullopt;
  const Fragment fragment(makeProduct(shape, {types[0], types[0], types[0], types[0]}), role);
  if (fragment.bits < 8 && (layouts[0] == "col") != (role == MatrixRole::B)) return std::nullopt;
  return fragment;
}

unsigned MatrixForm::registerCount(const Fragment &fragment) const {
  if (isWmma && fragment.element == Element::F16 && fragment.role <= MatrixRole::B) return 8;
  return fragment.count * fragment.bits / std::max(fragment.bits, 32U);
}

std::optional<std::string> ptxOfMatrixIntrinsic(const Function &intrinsic) {
  const StringRef name = Intrinsic::getBaseName(intrinsic.getIntrinsicID()).drop_front(strlen("llvm.nvvm."));
  const StringRef head = name.split('.').first;
  if (!is_contained({"wmma", "mma", "ldmatrix", "stmatrix"}, head)) return std::nullopt;
  const bool hasStride = name.contains(".stride");
  const auto [before, after] = name.split(".stride");
  std::string text = (before + after + ".sync.aligned").str();

  unsigned next = 0;
  const auto registers = [&](unsigned count) {
    std::string list;
    for (unsigned i = 0; i < count; ++i) list += (i == 0 ? "{$" : ", $") + utostr(next++);
    return list + "}";
  };
  Type *result = intrinsic.getReturnType();
  if (!intrinsic.arg_empty() && intrinsic.getArg(0)->getType()->isPointerTy()) {
    if (intrinsic.getArg(0)->getType()->getPointerAddressSpace() == compiler::space::shared) text += ".shared";
    if (result->isVoidTy()) {
      next = 1;
      text += " [$0], " + registers(intrinsic.arg_size() - 1 - hasStride);
    } else {
      text += " " + registers(result->isStructTy() ? result->getStructNumElements() : 1);
      text += ", [$" + utostr(next++) + "]";
    }
    return text + (hasStride ? ", $" + utostr(next) : "") + ";";
  }

  const MatrixForm form(name);
  const std::optional<MatrixProduct> product = form.product();
  if (!product) return std::nullopt;
  for (const MatrixRole role : {MatrixRole::D, MatrixRole::A, MatrixRole::B, MatrixRole::C})
    text += (role == MatrixRole::D ? " " : ", ") + registers(form.registerCount({*product, role}));
  return text + ";";
}

} // namespace gridkiln::cpu::ptx
