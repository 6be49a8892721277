#pragma once

#include <cstdint>
#include <string>

namespace gridkiln::cpu {

/// Appends to an ELF object what makes it an image: the source lines of its code, if it has any, and the footer.
/// Throws if it calls a function that the runtime cannot supply.
std::string makeImage(std::string object, std::uint32_t processorLevel, bool withLines);

} // namespace gridkiln::cpu
