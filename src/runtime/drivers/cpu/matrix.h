// How the lanes of a warp share a matrix. Part of what `abi.h` versions.
#pragma once

#include "runtime/drivers/cpu/abi.h"

#include <algorithm>

namespace gridkiln::cpu {

enum class Element : std::uint8_t { F16, Bf16, Tf32, F32, F64, E4m3, E5m2, S32, S8, U8, S4, U4, B1 };

constexpr unsigned bitsOf(Element element) {
  return std::array{16U, 16U, 32U, 32U, 64U, 8U, 8U, 32U, 8U, 8U, 4U, 4U, 1U}[static_cast<unsigned>(element)];
}

constexpr bool isInteger(Element element) { return element >= Element::S32; }

enum class MatrixRole : std::uint8_t { A, B, C, D };

/// D = A * B + C, where A has `m` rows and `k` columns. Generated code passes it as two integers.
struct MatrixProduct {
  std::uint16_t m = 0, n = 0, k = 0;
  std::array<Element, 4> elements = {}; ///< By role.
  std::array<bool, 2> columnMajor = {}; ///< Of A and B. Only `isQuadruple` lays its registers out by these.
  bool saturates = false;
  bool usesXor = false;       ///< In place of multiplication, on single bits.
  std::uint16_t rounding = 0; ///< A `Rounding`, for doubles.

  Element element(MatrixRole role) const { return elements[static_cast<unsigned>(role)]; }
  /// This form is four products, each of eight lanes. Their matrices are stacked here.
  bool isQuadruple() const { return k == 4 && element(MatrixRole::A) == Element::F16; }
};
static_assert(sizeof(MatrixProduct) == 16);

/// One matrix of a product, as lines of elements. The lines of B are its columns, and those of the others their rows.
///
/// PTX cuts a matrix into tiles of 8 lines. Four lanes share each line of a tile, and each holds a run of neighbours:
/// one register of A or B, or two elements of C or D. WMMA promises no layout, and gets the same one.
struct Fragment {
  struct Position {
    unsigned line, place;
  };

  Fragment(const MatrixProduct &product, MatrixRole role)
      : role(role), element(product.element(role)), bits(bitsOf(element)), isQuadruple(product.isQuadruple()),
        isTransposed(role <= MatrixRole::B && product.columnMajor[role == MatrixRole::B] == (role == MatrixRole::A)),
        lines((role == MatrixRole::B ? product.n : product.m) * (isQuadruple ? 4 : 1)),
        length(role <= MatrixRole::B ? product.k : product.n), run(role <= MatrixRole::B ? std::max(32 / bits, 1U) : 2),
        count(lines * length / warpSize) {}

  Position position(unsigned lane, unsigned index) const {
    if (isQuadruple) {
      const unsigned first = lane / 4 % 4 * 8 + lane / 16 * 4;
      if (element == Element::F32) return {first + (lane & 1) + (index & 2), (index & 5) + (lane & 2)};
      return isTransposed ? Position{first + index, lane % 4} : Position{first + lane % 4, index};
    }
    const unsigned tile = index / run, down = lines / 8, across = length / (4 * run);
    const Position corner =
        role == MatrixRole::B ? Position{tile / across, tile % across} : Position{tile % down, tile / down};
    return {corner.line * 8 + lane / 4, (corner.place * 4 + lane % 4) * run + index % run};
  }

  MatrixRole role;
  Element element;
  unsigned bits;
  bool isQuadruple, isTransposed;
  unsigned lines, length, run;
  unsigned count; ///< Of the elements in each lane.
};

/// The most bytes that one lane holds of one matrix.
constexpr std::size_t fragmentBytes = 64;
using FragmentBytes = std::array<std::byte, fragmentBytes>;

/// Each lane writes its operands where the `matrixOperands` service says, and meets the others. Then `matrixProduct`
/// or `matrixGather` tells it where its result is.
struct MatrixExchange {
  std::array<std::array<FragmentBytes, 3>, warpSize> operands;
  std::array<FragmentBytes, warpSize> results;
  std::array<std::uint64_t, warpSize> gathered; ///< The first 8 bytes of each lane's operands.
  std::uint32_t offered = 0, unread = 0;        ///< A bit for each lane.
};

} // namespace gridkiln::cpu
