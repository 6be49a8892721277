; A width or precision counts as at most 999,999.
; RUN: gridkiln run %s -d cpu i32=2000000000 | wc -c | grep -x 2999999
; RUN: gridkiln run %s -d cpu i32=10 | wc -c | grep -x 1000021
target triple = "nvptx64-nvidia-cuda"

@format = private constant [21 x i8] c"%02000000000d%*d%.*f\00"

define ptx_kernel void @print(i32 %width) {
  call i32 (ptr, ...) @printf(ptr @format, i32 1, i32 %width, i32 2, i32 %width, double 3.0)
  ret void
}

declare i32 @printf(ptr, ...)
