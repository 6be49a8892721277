#pragma once

#include "targets/cpu/vector/thread_function.h"

namespace gridkiln::cpu {

/// Turns short copies and fills into loads and stores, which have vector forms.
void expandShortCopies(llvm::Function &function);

/// Moves the stack slots to the gang's frame. Where it can, it puts the lanes' copies of each element side by side, so
/// that an index that is the same for all lanes gives one plain vector.
void placeStackSlots(ThreadFunction &thread);

} // namespace gridkiln::cpu
