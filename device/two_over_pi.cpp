// AMD's `v_trig_preop_f64`, with which its math library reduces a huge angle.
#include "library.h"

namespace {

/// The bits of 2 / pi after the point.
constexpr uint64_t digits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                               0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                               0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                               0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                               0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d};

} // namespace

/// The `segment`th 53 bits among those that matter to the fraction of `x` times 2 / pi. They are scaled up by 2^128 if
/// `x` is so large that they would underflow.
GRIDKILN_INLINE double __gridkiln_two_over_pi(double x, uint32_t segment) {
  const int exponent = __builtin_bit_cast(uint64_t, x) >> 52 & 0x7ff;
  const int skipped = 53 * (segment & 31) + (exponent > 1077 ? exponent - 1077 : 0);
  const uint32_t word = skipped / 64, shift = skipped % 64;
  if (word + 1 >= sizeof digits / sizeof *digits) return 0;
  const uint64_t bits = digits[word] << shift | digits[word + 1] >> 1 >> (63 - shift);
  const int scale = (exponent >= 1968 ? 128 : 0) - 53 - skipped;
  const auto powerOfTwo = [](int n) { return __builtin_bit_cast(double, uint64_t(n + 1023) << 52); };
  return static_cast<double>(bits >> 11) * powerOfTwo(scale / 2) * powerOfTwo(scale - scale / 2);
}
