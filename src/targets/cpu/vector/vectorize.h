// Runs the threads of a block in gangs, one thread in each lane of the processor's vectors.
//
// `prepare` puts one thread's code in a plain form; `schedule` and `shapes` find which branches and values differ
// between lanes; `hazards` refuses what needs threads that can overtake each other; `control_flow` writes the gang's
// code; and `barriers` cuts it into turns.
#pragma once

#include "targets/cpu/passes/entries.h"

namespace gridkiln::cpu {

/// As `Kernel` describes it.
struct Path {
  std::uint32_t lanes;
  std::string scalarReason;
};

/// Gives the entry vector code, or says why it keeps its scalar code. Uses up the entry's `thread`.
/// Special registers and shared memory must be lowered by now.
Path vectorize(const ExportedKernel &entry, const KernelPlan &plan, std::uint32_t processorLevel);

} // namespace gridkiln::cpu
