; RUN: gridkiln compile %s -k holds -O0 | FileCheck %s --check-prefix=HOLDS
; HOLDS-NOT: assert
; RUN: %expect-status 1 gridkiln compile %s -k fails | FileCheck %s
; CHECK: static_assert.ll:[[#@LINE+12]]:3: error: static assertion failed: the tile is too large
; CHECK: call void @gridkiln_static_assert(
; CHECK: fails at {{.*}}static_assert.ll:[[#@LINE+20]]
; RUN: %expect-status 1 gridkiln compile %s -k unknown | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: static assertion could not be proven: the tile is too large
; RUN: gridkiln compile %s -k after_unrolling -O0

@message = private constant [22 x i8] c"the tile is too large\00"
declare void @gridkiln_static_assert(i1, ptr)

define internal void @tile(i32 %size) {
  %fits = icmp ule i32 %size, 32
  call void @gridkiln_static_assert(i1 %fits, ptr @message)
  ret void
}

define void @holds() {
  call void @tile(i32 32)
  ret void
}

define void @fails() {
  call void @tile(i32 33)
  ret void
}

define void @unknown(i32 %size) {
  call void @tile(i32 %size)
  ret void
}

define void @after_unrolling() {
entry:
  br label %loop
loop:
  %size = phi i32 [1, %entry], [%next, %loop]
  call void @tile(i32 %size)
  %next = shl i32 %size, 1
  %more = icmp ule i32 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret void
}
