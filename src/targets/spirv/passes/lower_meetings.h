#pragma once

#include "compiler/compilation.h"

namespace gridkiln::spirv {

/// The primitives at which threads wait for one another. The target leaves them undefined until `lowerMeetings`.
bool isMeeting(llvm::StringRef name);
bool hasWarpOperations(const llvm::Module &module);

/// A meeting at which a warp's lanes come together as they do for `gridkiln_active_lanes`, and which orders memory.
constexpr llvm::StringLiteral stepName = "gridkiln_keep_step";

/// Before optimizing: fixes the warp's width, and checks and marks the calls of those primitives.
void prepareMeetings(compiler::Compilation &compilation);

/// Gives each kernel that has warp operations the largest block that they allow.
void boundBlocks(compiler::Compilation &compilation);

/// Inlines into each kernel whatever uses shared memory or meets other threads, and turns the meetings into barriers
/// that the whole block reaches together. Exits must be returns by now.
void lowerMeetings(compiler::Compilation &compilation);

} // namespace gridkiln::spirv
