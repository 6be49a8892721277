; On a CPU device, OpenCL runs the kernel in the program's own process.
; REQUIRES: opencl
; RUN: %expect-status 3 gridkiln run %s -d opencl --grid 8 i64=64 | FileCheck %s
; CHECK: error: {{kernel 'wild' faulted|work failed}} on opencl:0
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @wild(i64 %address) {
  %pointer = inttoptr i64 %address to ptr addrspace(1)
  store i32 1, ptr addrspace(1) %pointer
  ret void
}
