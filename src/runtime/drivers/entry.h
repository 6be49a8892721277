// Vendor libraries are opened at run time, so one build works with or without them.
#pragma once

#include "gridkiln/error.h"

#include <dlfcn.h>

namespace gridkiln::driver {

/// One of a library's functions, with its symbol for messages.
template <class Signature> struct Entry {
  const char *symbol;
  Signature *call = nullptr;
};

/// Throws an `Unavailable` error if the library, which `owner` names, lacks the function.
template <class Signature> void bind(void *library, const char *owner, Entry<Signature> &entry) {
  entry.call = reinterpret_cast<Signature *>(dlsym(library, entry.symbol));
  if (!entry.call) throw Error(ErrorKind::Unavailable, owner + std::string(" has no ") + entry.symbol);
}

} // namespace gridkiln::driver
