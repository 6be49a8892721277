// What surrounds the contents of a bundle or a cache entry: a signature, a length and a checksum.
#pragma once

#include "artifact/digest.h"
#include "artifact/encoding.h"

namespace gridkiln::artifact {

template <class Contents> std::string seal(std::string_view signature, const Contents &contents) {
  std::string bytes(signature);
  encodeChunk(bytes, contents);
  bytes += digest(bytes);
  return bytes;
}

/// The encoded contents. Throws `Unreadable` unless every byte is as `seal` wrote it.
inline std::string_view unseal(std::string_view signature, std::string_view bytes) {
  if (!bytes.starts_with(signature)) throw Unreadable{"has the wrong signature"};
  std::string_view rest = bytes.substr(signature.size());
  const std::string_view contents = takeChunk(rest);
  if (rest.size() != digestLength)
    throw Unreadable{rest.size() < digestLength ? "is cut short" : "has bytes past its end"};
  if (rest != digest(bytes.substr(0, bytes.size() - digestLength))) throw Unreadable{"does not match its checksum"};
  return contents;
}

} // namespace gridkiln::artifact
