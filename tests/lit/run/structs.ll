; A struct passed by value takes several ARGs, packed as C would.
target triple = "nvptx64-nvidia-cuda"

; RUN: gridkiln run %s -k opaque u8=1 f64=2 u16=3 u32=4 u8=5 u64x4 --print 5 | paste -sd ' ' \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=OPAQUE
; OPAQUE: 1 4611686018427387904 17179869187 5
define ptx_kernel void @opaque([4 x i64] %words, ptr %out) {
  store [4 x i64] %words, ptr %out
  ret void
}

; Only the types say whether the second i32 ends one struct or starts the next.
; RUN: gridkiln run %s -k neighbours f64=0 i32=1 i32=2 i32=3 f64=0 i32x1 --print 5 \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=NEIGHBOURS
; NEIGHBOURS: 2
%First = type { double, i32 }
%Second = type { i32, i32, double }
define ptx_kernel void @neighbours(%First %first, ptr byval(%Second) %second, ptr %out) {
  %value = load i32, ptr %second
  store i32 %value, ptr %out
  ret void
}

; RUN: %expect-status 2 gridkiln run %s -k neighbours f32=0 i32=1 i32=2 i32=3 f64=0 i32x1 \
; RUN:   | grep "the ARGs from ARG 0 'f32=0' on do not fill parameter 0 'first'"

; RUN: gridkiln run %s -k padding f64=0 i8=1 i8=2 i8=3 i32=4 i32x2 --print 5 | paste -sd ' ' \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=PADDING
; PADDING: 2 4
%Inner = type { double, i8 }
define ptx_kernel void @padding({ %Inner, i8 } %nested, <{ i8, i32 }> %packed, ptr %out) {
  %byte = extractvalue { %Inner, i8 } %nested, 1
  %first = zext i8 %byte to i32
  %second = extractvalue <{ i8, i32 }> %packed, 1
  store i32 %first, ptr %out
  %next = getelementptr i32, ptr %out, i32 1
  store i32 %second, ptr %next
  ret void
}

; RUN: gridkiln run %s -k wide u64=5 u64=6 f32=1 f32=2 f32=3 u64x1 f32x1 --print 5 --print 6 | paste -sd ' ' \
; RUN:   | FileCheck %s --match-full-lines --check-prefix=WIDE
; WIDE: 6 3
define ptx_kernel void @wide(i128 %number, <3 x float> %vector, [2 x ptr] %outs) {
  %shifted = lshr i128 %number, 64
  %high = trunc i128 %shifted to i64
  %first = extractvalue [2 x ptr] %outs, 0
  store i64 %high, ptr %first
  %last = extractelement <3 x float> %vector, i32 2
  %second = extractvalue [2 x ptr] %outs, 1
  store float %last, ptr %second
  ret void
}
