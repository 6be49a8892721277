; The grid barrier of NVIDIA's device runtime, as Numba calls it, on one thread and on all.
; RUN: env GRIDKILN_THREADS=1 gridkiln run %s -d cpu --grid 3,5 --block 70 --cooperative i32x3 --print 0 \
; RUN:   | FileCheck %s --match-full-lines --check-prefixes=CHECK,ONE
; RUN: gridkiln run %s -d cpu --grid 3,5 --block 70 --cooperative i32x3 --print 0 | FileCheck %s --match-full-lines
; CHECK:      1050
; CHECK-NEXT: 1102500
; ONE-NEXT:   1
; RUN: %expect-status 3 gridkiln run %s -d cpu --grid 3 i32x3 | FileCheck %s --check-prefix=PLAIN
; PLAIN: the launch is cooperative

; The CPU's own final IR compiles again.
; RUN: gridkiln compile %s -t cpu --emit llvm \
; RUN:   | gridkiln run - -d cpu --grid 3,5 --block 70 --cooperative i32x3 --print 0 | FileCheck %s --match-full-lines
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @count(ptr %counts) {
  %grid = call i64 @cudaCGGetIntrinsicHandle(i32 1)
  atomicrmw add ptr %counts, i32 1 monotonic
  call i32 @cudaCGSynchronize(i64 %grid, i32 0)
  %all = load i32, ptr %counts
  %second = getelementptr i32, ptr %counts, i32 1
  atomicrmw add ptr %second, i32 %all monotonic
  %workers = call i32 @llvm.nvvm.read.ptx.sreg.nsmid()
  %third = getelementptr i32, ptr %counts, i32 2
  store i32 %workers, ptr %third
  ret void
}

declare i64 @cudaCGGetIntrinsicHandle(i32)
declare i32 @cudaCGSynchronize(i64, i32)
