; What the CPU device cannot run is refused by name and place, all in one report.
; RUN: %expect-status 1 gridkiln compile %s -t cpu | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %out, i32 %x, i64 %texture) {
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: {{.*}}the instruction 'wgmma.fence.sync.aligned' is not supported
  call void asm sideeffect "wgmma.fence.sync.aligned;", ""()
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: {{.*}}the instruction 'add.odd.s32' is not supported in this form
  call i32 asm sideeffect "add.odd.s32 $0, $1, 1;", "=r,r"(i32 %x)
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: {{.*}}'elsewhere' is not declared in this statement
  call void asm sideeffect "mov.u32 elsewhere, 1;", ""()
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: {{.*}}expected ';' at '1'
  call i32 asm sideeffect "mov.u32 $0 1;", "=r"()
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: {{.*}}does not support the intrinsic 'llvm.nvvm.txq.width'
  %width = call i32 @llvm.nvvm.txq.width(i64 %texture)
  store i32 %width, ptr %out
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: '__nv_sinf' is declared with the wrong type
  %sine = call double @__nv_sinf(i32 %x)
  store volatile double %sine, ptr %out
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: this uses a type that belongs to another target
  load volatile <vscale x 4 x i32>, ptr %out
  ; CHECK-DAG: refusals.ll:[[#@LINE+1]]:3: error: the intrinsic 'llvm.write_register.i64' names a register
  call void @llvm.write_register.i64(metadata !{!"rsp"}, i64 %texture)
  ret void
}

declare double @__nv_sinf(i32)
