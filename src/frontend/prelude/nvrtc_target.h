// libcu++'s <nv/target>, which NVRTC has built in. The conditions on the architecture are predefined as 0 or 1.
#define __NV_TARGET_H
#define NV_IS_DEVICE 1
#define NV_IS_HOST 0
#define NV_ANY_TARGET 1
#define NV_NO_TARGET 0
#define __CUDA_MINIMUM_ARCH__ __CUDA_ARCH__
#define NV_TARGET_MINIMUM_SM_INTEGER (__CUDA_ARCH__ / 10)

// libcu++ adds conditions of its own by defining macros with this prefix.
#define _NV_TARGET_BOOL_0 0
#define _NV_TARGET_BOOL_1 1

#define __GK_PASTE(a, ...) __GK_PASTE_NOW(a, __VA_ARGS__)
#define __GK_PASTE_NOW(a, ...) a##__VA_ARGS__
#define __GK_CHOICE(condition) __GK_PASTE(__GK_CHOOSE_, __GK_PASTE(_NV_TARGET_BOOL_, condition))
#define __GK_CHOOSE_1(first, ...) first
#define __GK_CHOOSE_0(first, ...) __VA_ARGS__

// Statements may come in parentheses or not; either way they get the marker, which is then pasted away.
#define __GK_MARK(...) __GK_MARK __VA_ARGS__
#define __GK_DROP__GK_MARK
#define __GK_BLOCK(...) {__GK_PASTE(__GK_DROP, __GK_MARK __VA_ARGS__)}

#define NV_IF_TARGET(condition, first, ...) __GK_BLOCK(__GK_CHOICE(condition)(first, __VA_ARGS__))
#define NV_IF_ELSE_TARGET(condition, first, second) __GK_BLOCK(__GK_CHOICE(condition)(first, second))

#define __GK_CASES_1(condition, first, ...) __GK_CHOICE(condition)(first, )
#define __GK_CASES_2(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_1(__VA_ARGS__))
#define __GK_CASES_3(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_2(__VA_ARGS__))
#define __GK_CASES_4(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_3(__VA_ARGS__))
#define __GK_CASES_5(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_4(__VA_ARGS__))
#define __GK_CASES_6(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_5(__VA_ARGS__))
#define __GK_CASES_7(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_6(__VA_ARGS__))
#define __GK_CASES_8(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_7(__VA_ARGS__))
#define __GK_CASES_9(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_8(__VA_ARGS__))
#define __GK_CASES_10(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_9(__VA_ARGS__))
#define __GK_CASES_11(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_10(__VA_ARGS__))
#define __GK_CASES_12(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_11(__VA_ARGS__))
#define __GK_CASES_13(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_12(__VA_ARGS__))
#define __GK_CASES_14(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_13(__VA_ARGS__))
#define __GK_CASES_15(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_14(__VA_ARGS__))
#define __GK_CASES_16(condition, first, ...) __GK_CHOICE(condition)(first, __GK_CASES_15(__VA_ARGS__))
#define NV_DISPATCH_TARGET(...)                                                                                        \
  __GK_BLOCK(__GK_CASES_16(__VA_ARGS__, 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, , 0, ))
