#pragma once

namespace clang {
class Sema;
}

namespace gridkiln::frontend {

/// Makes a source that passes one of the limits throw `Error` out of Clang.
void enforceLimits(clang::Sema &sema);

} // namespace gridkiln::frontend
