; RUN: gridkiln compile %s -k single | FileCheck %s --check-prefix=IEEE --implicit-check-not='{{ftz|approx|fma}}'
; IEEE: mul.rn.f32
; IEEE: add.rn.f32
; IEEE: div.rn.f32
; IEEE: sqrt.rn.f32
; RUN: gridkiln compile %s -k single --fma | FileCheck %s --check-prefix=FUSED
; RUN: gridkiln compile %s -k flagged | FileCheck %s --check-prefix=FUSED
; FUSED: fma.rn.f32
; RUN: gridkiln compile %s -k single --ftz --approx-sqrt | FileCheck %s --check-prefix=FTZ
; FTZ: div.rn.ftz.f32
; FTZ: sqrt.approx.ftz.f32
; RUN: gridkiln compile %s -k single --fast-math | FileCheck %s --check-prefix=FAST
; FAST: fma.rn.ftz.f32
; FAST: div.approx.ftz.f32
; FAST: sqrt.approx.ftz.f32
; RUN: gridkiln compile %s -k double --fast-math | FileCheck %s --check-prefix=DOUBLE --implicit-check-not='{{(div|sqrt)\.rn}}'
; DOUBLE-DAG: rcp.approx.ftz.f64
; DOUBLE-DAG: rsqrt.approx.f64

; The approximate forms give 7 / 3 and its root to 14 digits, and are exact at zero and infinity.
; RUN: gridkiln compile %s -k double --fast-math --emit llvm -o %t.ll
; RUN: gridkiln run %t.ll -d cpu f64=7 f64=3 f64x2 --print 2 | FileCheck %s --check-prefix=VALUES
; VALUES: 2.3333333333333
; VALUES-NEXT: 1.5275252316519
; RUN: gridkiln run %t.ll -d cpu f64=7 f64=0 f64x2 --print 2 | FileCheck %s --check-prefix=INFINITE
; INFINITE-COUNT-2: {{^inf$}}
; RUN: gridkiln run %t.ll -d cpu f64=0 f64=3 f64x2 --print 2 | FileCheck %s --check-prefix=ZERO
; ZERO-COUNT-2: {{^0(\.0)?$}}

; RUN: gridkiln compile %s -k reflect -t sm_86 -O0 --emit llvm | gridkiln run - i32x3 --print 0 | FileCheck %s --check-prefix=SM86
; SM86: 860
; SM86-NEXT: 0
; SM86-NEXT: 1
; RUN: gridkiln compile %s -k reflect -t sm_120a --fast-math --emit llvm | gridkiln run - i32x3 --print 0 | FileCheck %s --check-prefix=SM120
; SM120: 1200
; SM120-NEXT: 1
; SM120-NEXT: 0

define void @single(float %a, float %b, float %c, ptr %out) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  %quotient = fdiv float %sum, %b
  %root = call float @llvm.sqrt.f32(float %quotient)
  store float %root, ptr %out
  ret void
}

define void @flagged(float %a, float %b, float %c, ptr %out) {
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, %c
  store float %sum, ptr %out
  ret void
}

define void @double(double %a, double %b, ptr %out) {
  %quotient = fdiv double %a, %b
  store double %quotient, ptr %out
  %root = call double @llvm.sqrt.f64(double %quotient)
  %second = getelementptr double, ptr %out, i32 1
  store double %root, ptr %second
  ret void
}

@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
@ftz = private constant [11 x i8] c"__CUDA_FTZ\00"
@precise = private constant [17 x i8] c"__CUDA_PREC_SQRT\00"
declare i32 @__nvvm_reflect(ptr)

define void @reflect(ptr %out) {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  %ftz = call i32 @__nvvm_reflect(ptr @ftz)
  %precise = call i32 @__nvvm_reflect(ptr @precise)
  %second = getelementptr i32, ptr %out, i32 1
  %third = getelementptr i32, ptr %out, i32 2
  store i32 %arch, ptr %out
  store i32 %ftz, ptr %second
  store i32 %precise, ptr %third
  ret void
}
