; libdevice's functions that are one instruction need no toolkit.
; RUN: env CUDA_HOME=%t.none gridkiln compile %s | FileCheck %s --check-prefix=IEEE --implicit-check-not=ftz
; IEEE: sqrt.rn.f32
; IEEE: rsqrt.approx.f32
; RUN: env CUDA_HOME=%t.none gridkiln compile %s --ftz --approx-sqrt | FileCheck %s --check-prefix=FLUSHED
; FLUSHED: sqrt.approx.ftz.f32
; FLUSHED: rsqrt.approx.ftz.f32

; fmin ignores a NaN; rint rounds a tie to even.
; RUN: gridkiln compile %s --emit llvm | gridkiln run - f32=16 f32=nan f64=-2.5 f32x2 f64x2 --print 3 --print 4 \
; RUN:   | xargs | grep -x '4 0.5 -2 -3'
declare float @__nv_sqrtf(float)
declare float @__nv_rsqrtf(float)
declare float @__nv_fminf(float, float)
declare double @__nv_rint(double)
declare double @__nv_floor(double)

define ptx_kernel void @k(float %x, float %nan, double %y, ptr %singles, ptr %doubles) {
  %least = call float @__nv_fminf(float %nan, float %x)
  %root = call float @__nv_sqrtf(float %least)
  %inverse = call float @__nv_rsqrtf(float %root)
  %even = call double @__nv_rint(double %y)
  %below = call double @__nv_floor(double %y)
  %singles.1 = getelementptr float, ptr %singles, i32 1
  %doubles.1 = getelementptr double, ptr %doubles, i32 1
  store float %root, ptr %singles
  store float %inverse, ptr %singles.1
  store double %even, ptr %doubles
  store double %below, ptr %doubles.1
  ret void
}
