// The stated limits on CUDA C++. Those that Clang keeps itself are in prelude/flags.txt.
#pragma once

#include <cstddef>

namespace gridkiln::frontend {

constexpr std::size_t maxFileBytes = 16 << 20;
/// Of all files, counting each as often as it is included.
constexpr std::size_t maxIncludedBytes = 256 << 20;
constexpr std::size_t maxInclusions = 100'000;
/// That one use of a macro yields, or handles on the way.
constexpr std::size_t maxMacroTokens = 2'000'000;
constexpr std::size_t maxTokens = 50'000'000;
/// On the way into one expression: its own, and those of its deepest bracket.
constexpr std::size_t maxExpressionTokens = 20'000;
/// Each `else if` opens two, and a name is looked up through all that are open.
constexpr std::size_t maxScopes = 8000;
constexpr std::size_t maxInstantiations = 200'000;
/// Of one instantiation, counting the arguments of its arguments as often as they occur.
constexpr std::size_t maxTemplateArguments = 2'000'000;
constexpr std::size_t maxSyntaxTreeBytes = 1 << 30;
/// Half of the job's stack; the rest is for walking the trees that were built.
constexpr std::size_t maxStackBytes = 32 << 20;
/// Of processor time, for what no count catches.
constexpr std::size_t maxSeconds = 60;

} // namespace gridkiln::frontend
