// The device's soft float, built for the host and compared with the host's own __float128, bit for bit.
#include "../../device/soft_float.cpp" // NOLINT(bugprone-suspicious-include)

#include <gtest/gtest.h>

#include <bit>
#include <random>

// The C library declares these for some compilers only.
extern "C" {
__float128 hostFma(__float128, __float128, __float128) asm("fmaf128");
__float128 hostFmod(__float128, __float128) asm("fmodf128");
__float128 hostSqrt(__float128) asm("sqrtf128");
__float128 hostTrunc(__float128) asm("truncf128");
__float128 hostRint(__float128) asm("rintf128");
__float128 hostCeil(__float128) asm("ceilf128");
__float128 hostFloor(__float128) asm("floorf128");
__float128 hostRound(__float128) asm("roundf128");
__float128 hostLdexp(__float128, int) asm("ldexpf128");
__float128 hostFrexp(__float128, int *) asm("frexpf128");
}

namespace {

constexpr int trials = 40000;

__float128 host(Bits bits) { return std::bit_cast<__float128>(bits); }

testing::AssertionResult same(Bits ours, __float128 expected) {
  const auto theirs = std::bit_cast<Bits>(expected);
  if (ours == theirs || (isNan(ours) && isNan(theirs))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(ours) << " is not " << testing::PrintToString(theirs);
}

class SoftFloat : public testing::Test {
protected:
  int below(int limit) { return int(random() % limit); }

  /// Long runs of zeros and ones make ties and carries, which uniform bits almost never do.
  Bits pattern() {
    const Bits noise = Bits(random()) << 64 | random();
    const Bits run = ~Bits(0) >> below(128) << below(128);
    const Bits choices[] = {noise, run, ~run, noise & run, noise | run, run ^ Bits(1) << below(128), 0};
    return choices[below(std::size(choices))];
  }

  Bits number() {
    const int fields[] = {0, below(120), 0x7FFF, 0x7FFE - below(120), below(0x8000), 0x3FFF - 1100 + below(2200)};
    const int field = below(2) ? 0x3FFF - 120 + below(240) : fields[below(std::size(fields))];
    return Bits(below(2)) << 127 | Bits(field) << 112 | (pattern() & (quad.hiddenBit() - 1));
  }

  /// Often nearly the negation of `x`, so that a sum cancels.
  Bits partner(Bits x) { return below(3) ? number() : (x ^ signBit) + (pattern() >> (14 + below(114))); }

private:
  std::mt19937_64 random{2024};
};

TEST_F(SoftFloat, Arithmetic) {
  for (int trial = 0; trial < trials; ++trial) {
    const Bits a = number();
    const Bits b = partner(a);
    const Bits c = partner(std::bit_cast<Bits>(host(a) * host(b)));
    ASSERT_TRUE(same(gridkiln_quad_add(a, b), host(a) + host(b)));
    ASSERT_TRUE(same(gridkiln_quad_multiply(a, b), host(a) * host(b)));
    ASSERT_TRUE(same(gridkiln_quad_divide(a, b), host(a) / host(b)));
    ASSERT_TRUE(same(gridkiln_quad_fma(a, b, c), hostFma(host(a), host(b), host(c))));
    ASSERT_TRUE(same(gridkiln_quad_sqrt(a), hostSqrt(host(a))));
    if (trial % 8 == 0) ASSERT_TRUE(same(gridkiln_quad_remainder(a, b), hostFmod(host(a), host(b))));
  }
}

TEST_F(SoftFloat, Comparison) {
  for (int trial = 0; trial < trials; ++trial) {
    const Bits a = number();
    const Bits b = partner(a) ^ (below(2) ? signBit : 0);
    const Relation expected = host(a) < host(b)    ? Relation::Less
                              : host(a) > host(b)  ? Relation::Greater
                              : host(a) == host(b) ? Relation::Equal
                                                   : Relation::Unordered;
    ASSERT_EQ(gridkiln_quad_compare(a, b), expected);
  }
}

TEST_F(SoftFloat, RoundingAndScaling) {
  for (int trial = 0; trial < trials; ++trial) {
    const Bits a = number();
    ASSERT_TRUE(same(gridkiln_quad_round(a, Rounding::TowardZero), hostTrunc(host(a))));
    ASSERT_TRUE(same(gridkiln_quad_round(a, Rounding::NearestEven), hostRint(host(a))));
    ASSERT_TRUE(same(gridkiln_quad_round(a, Rounding::Up), hostCeil(host(a))));
    ASSERT_TRUE(same(gridkiln_quad_round(a, Rounding::Down), hostFloor(host(a))));
    ASSERT_TRUE(same(gridkiln_quad_round(a, Rounding::NearestAway), hostRound(host(a))));
    const int exponent = int(pattern()) >> below(32);
    ASSERT_TRUE(same(gridkiln_quad_scale(a, exponent), hostLdexp(host(a), exponent)));
    int expected = 0;
    hostFrexp(host(a), &expected);
    ASSERT_EQ(gridkiln_quad_exponent(a), expected);
  }
}

TEST_F(SoftFloat, Conversions) {
  for (int trial = 0; trial < trials; ++trial) {
    const Bits a = number();
    const auto asDouble = std::bit_cast<double>(gridkiln_quad_narrow(a, 52, 11));
    const auto asFloat = std::bit_cast<float>(unsigned(gridkiln_quad_narrow(a, 23, 8)));
    ASSERT_TRUE(same(std::bit_cast<Bits>(__float128(asDouble)), double(host(a))));
    ASSERT_TRUE(same(std::bit_cast<Bits>(__float128(asFloat)), float(host(a))));
    const Bits bits = pattern();
    ASSERT_TRUE(same(gridkiln_quad_widen(Word(bits), 52, 11), std::bit_cast<double>(Word(bits))));
    ASSERT_TRUE(same(gridkiln_quad_widen(unsigned(bits), 23, 8), std::bit_cast<float>(unsigned(bits))));
    ASSERT_TRUE(same(gridkiln_quad_from_integer(bits, 0), __float128(bits)));
  }
}

} // namespace
