// What `passes/lower_meetings.cpp` and `device/opencl_meetings.cpp` agree on.
#pragma once

#include <stdint.h>

namespace gridkiln::spirv {

/// Each thread of a block has a slot in shared memory, for its warp to read.
constexpr uint32_t maxThreadsWithWarps = 1024;

/// What a thread waits for.
enum class Meeting : uint32_t { Exit, Block, Shuffle, Ballot, Active };

constexpr bool isInWarp(Meeting meeting) { return meeting >= Meeting::Shuffle; }

/// A place is a meeting and its position in the program, in 16 bits.
constexpr uint32_t maxPosition = (1 << 13) - 1;
constexpr uint32_t placeOf(Meeting meeting, uint32_t position) { return position << 3 | uint32_t(meeting); }
constexpr Meeting meetingAt(uint32_t place) { return Meeting(place & 7); }

/// What a thread does after a round. The whole block finishes together.
enum class Verdict : uint32_t { Wait, Go, Finish };

} // namespace gridkiln::spirv
