; RUN: gridkiln targets | FileCheck %s --check-prefix=TARGETS
; TARGETS: sm_75
; TARGETS: sm_90a
; TARGETS: sm_121f
; RUN: gridkiln --help | FileCheck %s --check-prefix=HELP
; HELP: compile
; HELP: inspect

; RUN: gridkiln compile %s | FileCheck %s --check-prefix=BOTH
; RUN: gridkiln compile - < %s | FileCheck %s --check-prefix=BOTH
; BOTH: .target sm_75
; BOTH: .entry first(
; BOTH: .entry _ZN4math6secondEPi(
; RUN: gridkiln compile %s -k second | FileCheck %s --check-prefix=SECOND --implicit-check-not=first
; RUN: gridkiln compile %s -k math::second | FileCheck %s --check-prefix=SECOND
; SECOND: .entry _ZN4math6secondEPi(
; RUN: gridkiln compile %s -k plain | FileCheck %s --check-prefix=PLAIN
; PLAIN: .entry plain(

; RUN: rm -f %t.ptx
; RUN: %expect-status 2 gridkiln compile %s -t sm_91 -o %t.ptx | FileCheck %s --check-prefix=TARGET
; TARGET: usage.ll: error: unknown target 'sm_91'; the targets are: {{.*}}sm_75, sm_80
; RUN: %expect-status 1 gridkiln compile %s -k third -o %t.ptx | FileCheck %s --check-prefix=KERNEL
; KERNEL: usage.ll: error: no kernel is named 'third'; its kernels are: first, {{.*}}math::second
; RUN: %expect-status 1 gridkiln compile %s -k sum -o %t.ptx | FileCheck %s --check-prefix=RESULT
; RESULT: usage.ll:{{[0-9]+}}{{.*}} error: kernel 'sum' returns a value
; RUN: %expect-status 1 gridkiln compile %t.missing.ll -o %t.ptx | FileCheck %s --check-prefix=MISSING
; MISSING: missing.ll: error: {{.*}}No such file
; RUN: %expect-status 1 gridkiln compile %s -o %t.missing/out.ptx | FileCheck %s --check-prefix=UNWRITABLE
; UNWRITABLE: out.ptx: error: {{.*}}No such file
; RUN: %expect-status 1 gridkiln compile %S -o %t.ptx
; RUN: %expect-status 2 gridkiln compile %s -O4 -o %t.ptx
; RUN: %expect-status 2 gridkiln compile %s --emit exe -o %t.ptx
; RUN: %expect-status 2 gridkiln compile
; RUN: %expect-status 2 gridkiln
; RUN: not test -e %t.ptx

; A failed job leaves an earlier output as it was.
; RUN: echo earlier > %t.ptx
; RUN: %expect-status 1 gridkiln compile %s -k third -o %t.ptx
; RUN: grep earlier %t.ptx

; RUN: gridkiln compile %s --print-after all --trace %t.json -o %t.ptx 2>&1 | FileCheck %s --check-prefix=STAGES
; STAGES: IR after load
; STAGES: alloca
; STAGES: IR after simplify
; STAGES-NOT: alloca
; STAGES: IR after legalize
; RUN: python3 -m json.tool %t.json | FileCheck %s --check-prefix=TRACE
; TRACE: "traceEvents"
; TRACE-DAG: "name": "simplify"
; TRACE-DAG: "name": "InstCombinePass"
; TRACE-DAG: "name": "emit"

define ptx_kernel void @first(ptr %out) {
  %slot = alloca i32
  store i32 1, ptr %slot
  %value = load i32, ptr %slot
  store i32 %value, ptr %out
  ret void
}

define ptx_kernel void @_ZN4math6secondEPi(ptr %out) {
  store i32 2, ptr %out
  ret void
}

define void @plain(ptr %out) {
  store i32 3, ptr %out
  ret void
}

define i32 @sum(i32 %a) {
  ret i32 %a
}
