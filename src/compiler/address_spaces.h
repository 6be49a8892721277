#pragma once

/// The numbering that all of the compiler uses, which is NVVM's.
namespace gridkiln::compiler::space {

constexpr unsigned generic = 0;
constexpr unsigned global = 1;
constexpr unsigned shared = 3;
constexpr unsigned constant = 4;
constexpr unsigned local = 5;

} // namespace gridkiln::compiler::space
