// Apart from <utility>, since NVRTC's programs get these two and no other names of it.
#ifndef __GK_MOVE
#define __GK_MOVE

namespace std {
template <class _Tp> constexpr __remove_reference_t(_Tp) &&move(_Tp &&__x) noexcept {
  return static_cast<__remove_reference_t(_Tp) &&>(__x);
}
template <class _Tp> constexpr _Tp &&forward(__remove_reference_t(_Tp) &__x) noexcept {
  return static_cast<_Tp &&>(__x);
}
template <class _Tp> constexpr _Tp &&forward(__remove_reference_t(_Tp) &&__x) noexcept {
  return static_cast<_Tp &&>(__x);
}
} // namespace std

#endif
