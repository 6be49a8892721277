; RUN: %expect-status 1 gridkiln compile %s -k wrongType | FileCheck %s --check-prefix=TYPE
; RUN: %expect-status 1 gridkiln compile %s -k wrongAtomic | FileCheck %s --check-prefix=ATOMIC
; RUN: %expect-status 1 gridkiln compile %s -k unknown | FileCheck %s --check-prefix=UNKNOWN
; RUN: %expect-status 1 gridkiln compile %s -k badChildren | FileCheck %s --check-prefix=CHILD
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @wrongType(ptr %out) {
; TYPE-DAG: misuse.ll:[[@LINE+1]]:{{.*}}'gridkiln_thread_index' is called as 'i64 ()', but its type is 'i32 (i32)'
  %index = call i64 @gridkiln_thread_index()
; TYPE-DAG: misuse.ll:[[@LINE+1]]:{{.*}}'gridkiln_assert' is called as 'void (i1)', but its type is 'void (i32, ptr)'
  call void @gridkiln_assert(i1 true)
  store i64 %index, ptr %out
  ret void
}

define ptx_kernel void @wrongAtomic(ptr %out) {
; ATOMIC: misuse.ll:[[@LINE+1]]:{{.*}}but its type is 'i64 (ptr, i64, i32, i32)'
  call i32 @gridkiln_atomic_add_u64(ptr %out, i32 1, i32 0, i32 0)
  ret void
}

define ptx_kernel void @unknown(ptr %out) {
; UNKNOWN: misuse.ll:[[@LINE+1]]:{{.*}}call to undefined function 'gridkiln_atomic_xor_f32'
  call float @gridkiln_atomic_xor_f32(ptr %out, float 1.0, i32 0, i32 0)
  ret void
}

; CHILD: misuse.ll:[[@LINE+1]]:{{.*}}'returns' is launched, but cannot be a kernel
define i32 @returns() {
  ret i32 0
}

; CHILD: misuse.ll:[[@LINE+1]]:{{.*}}the parameters of 'large' take 4081 bytes; the limit {{.*}} is 4080
define void @large(ptr byval([4081 x i8]) %bytes) {
  ret void
}

define ptx_kernel void @badChildren(ptr %in) {
  call i32 @gridkiln_launch(ptr @returns, ptr %in, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 0, i32 0)
  call i32 @gridkiln_launch(ptr @large, ptr %in, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 0, i32 0)
  ret void
}

declare i64 @gridkiln_thread_index()
declare void @gridkiln_assert(i1)
declare i32 @gridkiln_atomic_add_u64(ptr, i32, i32, i32)
declare float @gridkiln_atomic_xor_f32(ptr, float, i32, i32)
declare i32 @gridkiln_launch(ptr, ptr, i32, i32, i32, i32, i32, i32, i32, i32)
