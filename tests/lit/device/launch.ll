; A parent's cubin is linked with NVIDIA's device runtime, and holds the child although the host does not see it.
; REQUIRES: cuda-toolkit
; RUN: gridkiln compile %s -k parent -t sm_90 --emit obj --report-faults -o %t.cubin
; RUN: llvm-readelf --symbols %t.cubin | FileCheck %s
; CHECK-DAG: FUNC GLOBAL {{.*}} {{[0-9]+}} parent
; CHECK-DAG: FUNC GLOBAL {{.*}} {{[0-9]+}} child
; CHECK-DAG: FUNC {{.*}} {{[0-9]+}} __cudaCDP2LaunchDeviceV2
; RUN: gridkiln inspect %s -k parent -t sm_90 -g | FileCheck %s --check-prefix=HOST --implicit-check-not=child
; HOST: kernel parent
; RUN: gridkiln run %s -k parent i32x4 --print 0 | paste -sd ' ' | grep -x "0 1 2 3"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @child(ptr %out) {
  %index = call i32 @gridkiln_thread_index(i32 0)
  %wide = zext i32 %index to i64
  call void @gridkiln_check_bounds(i64 %wide, i64 4)
  %to = getelementptr i32, ptr %out, i64 %wide
  store i32 %index, ptr %to
  ret void
}

define ptx_kernel void @parent(ptr %out) {
  %arguments = alloca ptr
  store ptr %out, ptr %arguments
  call i32 @gridkiln_launch(ptr @child, ptr %arguments, i32 1, i32 1, i32 1, i32 4, i32 1, i32 1, i32 0, i32 0)
  ret void
}

declare i32 @gridkiln_thread_index(i32)
declare void @gridkiln_check_bounds(i64, i64)
declare i32 @gridkiln_launch(ptr, ptr, i32, i32, i32, i32, i32, i32, i32, i32)
