#pragma once

#include <type_traits>

namespace gridkiln {

/// How we spell one of a vendor's types: its enumerations are plain integers. Specialize it for a struct of our own.
template <class T> struct Ours {
  using Type = T;
};
template <class T>
  requires(std::is_enum_v<T> && sizeof(T) == sizeof(unsigned))
struct Ours<T> {
  using Type = unsigned;
};
template <class T> struct Ours<T *> {
  using Type = typename Ours<T>::Type *;
};
template <class Returned, class... Parameters> struct Ours<Returned(Parameters...)> {
  using Type = typename Ours<Returned>::Type(typename Ours<Parameters>::Type...);
};

} // namespace gridkiln
