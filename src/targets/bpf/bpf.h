#pragma once

#include "compiler/target.h"

namespace gridkiln::bpf {

compiler::TargetFamily family();

} // namespace gridkiln::bpf
