; LLVM 7's text: typed pointers, `byval` with no type, constant expressions that are gone, a kernel marked in metadata.
; RUN: gridkiln compile %s -t sm_90 | FileCheck %s --check-prefix=PTX
; PTX: .entry k(
; PTX: .param .align 8 .b8 k_param_0[16]
; PTX: .maxntid 64
; RUN: gridkiln run %s i32=3 i64=40 i64x2 --print 2 | FileCheck %s --match-full-lines
; CHECK: 43
; CHECK-NEXT: 48
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
%Pair = type { i32, i64 }

define void @k(%Pair* byval align 8 %pair, i64* %out) {
entry:
  %a.at = getelementptr %Pair, %Pair* %pair, i32 0, i32 0
  %b.at = getelementptr %Pair, %Pair* %pair, i32 0, i32 1
  %a = load i32, i32* %a.at
  %b = load i64, i64* %b.at
  %wide = sext i32 %a to i64
  %sum = add i64 %wide, %b
  store i64 %sum, i64* %out
  %second = getelementptr i64, i64* %out, i64 1
  store i64 mul (i64 ptrtoint (%Pair* getelementptr (%Pair, %Pair* null, i32 1) to i64), i64 3), i64* %second
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{void (%Pair*, i64*)* @k, !"kernel", i32 1}
!1 = !{void (%Pair*, i64*)* @k, !"maxntidx", i32 64}
