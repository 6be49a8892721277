; What LLVM 22's back end would drop or change, in ways that a run of the IR cannot show.
; RUN: gridkiln compile %s -t sm_90 -O0 | FileCheck %s
; RUN: gridkiln compile %s -t sm_90 -O2 | FileCheck %s

@tile = addrspace(3) global [256 x i32] undef

; CHECK-LABEL: .entry move_between_spaces(
; CHECK: ld.shared.b32
; CHECK: st.global.b32
define ptx_kernel void @move_between_spaces(ptr addrspace(1) %out, i64 %size) {
  store volatile i32 1, ptr addrspace(3) @tile
  call void @llvm.memmove(ptr addrspace(1) align 4 %out, ptr addrspace(3) align 4 @tile, i64 %size, i1 false)
  ret void
}

; CHECK-LABEL: .entry load_then_overwrite(
; CHECK: ld.global
; CHECK: st.volatile.global
; CHECK-NOT: ld.global
; CHECK: ret;
define ptx_kernel void @load_then_overwrite(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %old = load <16 x i64>, ptr addrspace(1) %in, !noundef !{}
  store volatile i64 7, ptr addrspace(1) %in
  store <16 x i64> %old, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: .entry poll_read_only(
; CHECK: ld.acquire.sys.global.b32
; CHECK: ld.volatile.global.b32
define ptx_kernel void @poll_read_only(ptr addrspace(1) noalias readonly %flag, ptr addrspace(1) %out) {
  %a = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %b = load volatile i32, ptr addrspace(1) %flag
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: .entry shift_to_sign(
; CHECK-NOT: mul.wide.s32
; CHECK: ret;
define ptx_kernel void @shift_to_sign(ptr addrspace(1) %out, i32 %x) {
  %shifted = shl nsw i32 %x, 31
  %wide = sext i32 %shifted to i64
  store i64 %wide, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: .entry byte_at_system_scope(
; CHECK: atom.relaxed.sys.global.cas.b32
define ptx_kernel void @byte_at_system_scope(ptr addrspace(1) %flags) {
  atomicrmw or ptr addrspace(1) %flags, i8 4 monotonic
  ret void
}

; CHECK-LABEL: .entry orderings(
; CHECK: fence.{{release|acq_rel}}.gpu
; CHECK-NEXT: atom.global.add.u32
; CHECK: atom.global.exch.b32
; CHECK-NEXT: fence.{{acquire|acq_rel}}.cta
; CHECK: fence.sc.sys
; CHECK: atom.relaxed.sys.global.cas.b128
; CHECK: fence.{{acquire|acq_rel}}.sys
define ptx_kernel void @orderings(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") release
  %old = atomicrmw xchg ptr addrspace(1) %p, i32 1 syncscope("workgroup") acquire
  %all = load atomic <4 x i32>, ptr addrspace(1) %p seq_cst, align 16
  store <4 x i32> %all, ptr addrspace(1) %p
  store volatile i32 %old, ptr addrspace(1) %p
  ret void
}
