; Philox's first published vector is for a counter and key of zero.
; RUN: gridkiln run %s --seed 0 u64x1 --print 0 | grep -x 16242730742183356629
; RUN: gridkiln run %s --seed 18446744073709551615 u64x1 --print 0 | not grep -x 16242730742183356629
; RUN: %expect-status 2 gridkiln run %s --seed=-1 u64x1 | grep "from 0 to 18446744073709551615"

; RUN: gridkiln run %s u64x1 --print 0 > %t.first
; RUN: gridkiln run %s u64x1 --print 0 > %t.second
; RUN: not diff %t.first %t.second

; Random numbers need the state whether or not faults are reported. The stream stays in registers.
; RUN: gridkiln compile %s | FileCheck %s --implicit-check-not=.local --implicit-check-not=call
; CHECK: .param .align 8 .b8 draw_param_1[16]
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @draw(ptr %out) {
  %value = call i64 @gridkiln_random_u64()
  store i64 %value, ptr %out
  ret void
}

declare i64 @gridkiln_random_u64()
