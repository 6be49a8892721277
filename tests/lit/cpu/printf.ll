; RUN: gridkiln run %s -d cpu --block 2 i32x1 --print 0 | FileCheck %s --match-full-lines --strict-whitespace
; RUN: gridkiln compile %s -t sm_90 --emit llvm | gridkiln run - -d cpu --block 2 i32x1 --print 0 \
; RUN:   | FileCheck %s --match-full-lines --strict-whitespace
;      CHECK:0|-5000000000|  2.50|ok  |0x2a|  7|A|100%
; CHECK-NEXT:1|-5000000000|  2.50|ok  |0x2a|  7|A|100%
; CHECK-NEXT:packed 3 0.125
; CHECK-NEXT:packed 3 0.125
; CHECK-NEXT:2
target triple = "nvptx64-nvidia-cuda"

@format = private constant [39 x i8] c"%d|%lld|%6.2f|%-4s|%#x|%*u|%c|100%%\0A\00\00\00"
@word = private constant [3 x i8] c"ok\00"
@packed = private constant [14 x i8] c"packed %d %g\0A\00"
@values = private constant { i32, double } { i32 3, double 0.125 }

define ptx_kernel void @print(ptr %count) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call i32 (ptr, ...) @printf(ptr @format, i32 %thread, i64 -5000000000, double 2.5, ptr @word, i32 42, i32 3, i32 7,
                              i32 65)
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %printed = call i32 @vprintf(ptr @packed, ptr @values)
  store i32 %printed, ptr %count
  ret void
}

declare i32 @printf(ptr, ...)
declare i32 @vprintf(ptr, ptr)
