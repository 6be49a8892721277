#pragma once

#include "compiler/compilation.h"

namespace gridkiln::bpf {

/// Reports what exceeds BPF's limits, in this version of its instruction set.
void validate(compiler::Compilation &compilation, unsigned version);

} // namespace gridkiln::bpf
