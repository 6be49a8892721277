#pragma once

#include "compiler/target.h"

namespace gridkiln::host {

compiler::TargetFamily family();

} // namespace gridkiln::host
