; Operations that the processor's back end lacks, or would round to nearest.
; RUN: gridkiln run %s -d cpu f32x6 f32=1 f32=3 f64=0.1 --print 0 | FileCheck %s --match-full-lines
; RUN: gridkiln run %s -d cpu -O0 -t cpu_v1 f32x6 f32=1 f32=3 f64=0.1 --print 0 | FileCheck %s --match-full-lines
; CHECK:      0.3333333
; CHECK-NEXT: 0.33333334
; CHECK-NEXT: -0
; CHECK-NEXT: 0.099999994
; CHECK-NEXT: 0
; CHECK-NEXT: -1
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %out, float %one, float %three, double %tenth) strictfp {
  %down = call float @llvm.experimental.constrained.fdiv.f32(float %one, float %three,
                                                             metadata !"round.towardzero", metadata !"fpexcept.ignore")
  %up = call float @llvm.experimental.constrained.fdiv.f32(float %one, float %three,
                                                           metadata !"round.upward", metadata !"fpexcept.ignore")
  %zero = call float @llvm.experimental.constrained.fsub.f32(float %one, float %one,
                                                             metadata !"round.downward", metadata !"fpexcept.ignore")
  %narrow = call float @llvm.fptrunc.round.f32.f64(double %tenth, metadata !"round.downward")
  %pair = call { float, float } @llvm.sincospi.f32(float %three)
  %a = insertvalue [4 x float] poison, float %down, 0
  %b = insertvalue [4 x float] %a, float %up, 1
  %c = insertvalue [4 x float] %b, float %zero, 2
  %d = insertvalue [4 x float] %c, float %narrow, 3
  store [4 x float] %d, ptr %out
  %rest = getelementptr float, ptr %out, i32 4
  store { float, float } %pair, ptr %rest
  ret void
}
