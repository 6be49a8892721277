; A kernel's own cluster shape applies when the launch names none.
; RUN: gridkiln run %s -d cpu --grid 6 i32x6 --print 0 | xargs | FileCheck %s
; CHECK: 0 1 2 0 1 2
; RUN: %expect-status 2 gridkiln run %s -d cpu --grid 4 i32x6 | FileCheck %s --check-prefix=UNEVEN
; UNEVEN: cannot run a grid of (4, 1, 1) blocks of (1, 1, 1) in clusters of (3, 1, 1)
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %ranks) "nvvm.cluster_dim"="3,1,1" {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  %at = getelementptr i32, ptr %ranks, i32 %block
  store i32 %rank, ptr %at
  ret void
}
