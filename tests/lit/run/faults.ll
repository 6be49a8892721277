; A fault is status 3, with nothing printed or saved.
; RUN: rm -f %t.npy
; RUN: %expect-status 3 gridkiln run %s -k trap --repeat 4000000000 i32x1=77 --print 0 --save 0=%t.npy \
; RUN:   | FileCheck %s --implicit-check-not='{{^77}}'
; RUN: not test -e %t.npy
; RUN: %expect-status 3 gridkiln run %s -k store i64=0 i64=0 | FileCheck %s
; RUN: %expect-status 3 gridkiln run %s -k store -d cpu i32x4 i64=100000 | FileCheck %s
; RUN: %expect-status 3 gridkiln run %s -k store -d cpu i32x4 i64=-1 | FileCheck %s
; CHECK: error: {{.*}}faulted
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @trap(ptr %unused) {
  call void @llvm.trap()
  unreachable
}

define ptx_kernel void @store(ptr %data, i64 %index) {
  %at = getelementptr i32, ptr %data, i64 %index
  store i32 1, ptr %at
  ret void
}
