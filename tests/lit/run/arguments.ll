; The syntax of ARGs, and how they print.
; DEFINE: %{echo} = gridkiln run %s -k ignore
; RUN: %{echo} i8x3=-128,127,0xff u64x2=18446744073709551615,+7 --print 0 --print 1 --print 0 | paste -sd ' ' \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=INTEGERS
; INTEGERS: -128 127 -1 18446744073709551615 7 -128 127 -1
; RUN: %{echo} --print 0 f32x5=0.1,16777217,1e-45,-0,-inf --print 1 f64x3=0.30000000000000004,1e308,nan | paste -sd ' ' \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=FLOATS
; FLOATS: 0.1 16777216 1e-45 -0 -inf 0.30000000000000004 1e+308 nan
; RUN: %{echo} f16x3=0.1,65504,-2 f16x3=iota --print 0 --print 1 | paste -sd ' ' | FileCheck %s --match-full-lines --check-prefix=HALF
; HALF: 0.099975586 65504 -2 1 2 3
; RUN: %{echo} f32x2=1e-50,-1e-50 f64x1=1e-400 --print 0 --print 1 | paste -sd ' ' | grep -x '0 -0 0'
; RUN: %{echo} u16x2 f64x3=1.5 --print 0 --print 1 | paste -sd ' ' | FileCheck %s --match-full-lines --check-prefix=FILLED
; FILLED: 0 0 1.5 1.5 1.5
; RUN: %{echo} i64=0 f32x0 --print 0 --print 1 | paste -sd ' ' | FileCheck %s --match-full-lines --check-prefix=NULL
; NULL: 0
; RUN: %{echo} i64x300000=iota i64=0 --print 0 > %t.printed
; RUN: seq 300000 | cmp - %t.printed

; RUN: gridkiln run %s -k count -d cpu --grid 2,3 --block 4,1,5 --repeat 010 i32x1 --print 0 \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=COUNT
; COUNT: 1200

; DEFINE: %{usage} = %expect-status 2 %{echo}
; RUN: %{usage} i8=128 | grep "ARG 0 'i8=128': '128' is not a value of type i8"
; RUN: %{usage} u32=-1 | grep "not a value of type u32"
; RUN: %{usage} i32=1.5 | grep "not a value of type i32"
; RUN: %{usage} f16=1e6 | grep "not a value of type f16"
; RUN: %{usage} f32=1e39 | grep "not a value of type f32"
; RUN: %{usage} f32x2=1, | grep "'' is not a value"
; RUN: %{usage} i64x3=1,2 | grep "it lists 2 values, not 3"
; RUN: %{usage} f32 | grep "a scalar needs a value"
; RUN: %{usage} f32x-1 | grep "the count is not a whole number"
; RUN: %{usage} f80x2 | grep "does not start with a type"
; RUN: %{usage} f32x1 | grep "too few ARGs: none is left for parameter 1 'b' of kernel 'ignore'"
; RUN: %{usage} f32x1 f32x1 i32=3 | grep "too many ARGs: ARG 2 'i32=3'"
; RUN: %{usage} f32x1 f64=0 | grep "ARG 1 'f64=0' does not match parameter 1 'b'"
; RUN: %{usage} f32x1 f32x1 --print 2 | grep "there is no such ARG"
; RUN: %{usage} f32x1 f32x1 --save 0 | grep "is not INDEX=FILE.npy"
; RUN: %{usage} f32x1 f32x1 --grid 0 | grep "grid: '0' is not a whole number"
; RUN: %{usage} f32x1 f32x1 --grid 1,1,1,1 | grep "at most three sizes"
; RUN: %{usage} f32x1 f32x1 --block 33,32 | grep "1056 threads is past the limit of 1024"
; RUN: %{usage} f32x1 f32x1 --shared 9999999 | grep "shared memory"
; RUN: %{usage} f32x1 f32x1 -d abacus | grep "unknown device 'abacus'"
; RUN: %{usage} f32x1 f32x1 -d cpu -t gfx90a | grep "code for gfx90a cannot run on cpu"
; RUN: %expect-status 2 gridkiln run %s | grep "choose one with -k: ignore, count"

; RUN: %expect-status 1 %{echo} f32x1 f64x1000000000000000 | grep "ARG 1 .* out of memory"
; RUN: %expect-status 1 %{echo} f32x1 f64x9999999999999999999 | grep "ARG 1 .* out of memory"
; RUN: %expect-status 1 %{echo} f32x1 f32x1 -d cuda:99 | grep "device 'cuda:99' is not available"

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @ignore(ptr %a, ptr %b) {
  ret void
}

define ptx_kernel void @count(ptr %total) {
  atomicrmw add ptr %total, i32 1 monotonic
  ret void
}
