// What SPIR-V code and the OpenCL driver agree on. Bundles depend on it, so it may only grow.
//
// A kernel has one argument for each parameter that has a size, and then its state if it takes one. An argument may
// have any type that is large enough. A kernel that uses dynamic shared memory has one more, a Workgroup pointer, and
// may follow it with a 32-bit size in bytes.
//
// The host cannot reach program-scope variables, so a module that exports any has two more kernels.
#pragma once

namespace gridkiln::opencl {

/// `(global ulong *out)`, for one thread: writes the address of each of the artifact's globals, in order.
constexpr char globalsKernel[] = "__gridkiln_globals";
/// `(ulong to, ulong from)`: each work-item copies the byte of global memory at its own global index.
constexpr char copyKernel[] = "__gridkiln_copy";

} // namespace gridkiln::opencl
