; The library costs nothing over the intrinsics and instructions that it stands for: both kernels give the same PTX.
; RUN: gridkiln compile %s -t sm_90 -k library | sed s/library/kernel/g > %t.library
; RUN: gridkiln compile %s -t sm_90 -k native | sed s/native/kernel/g > %t.native
; RUN: diff %t.library %t.native
; RUN: FileCheck %s --input-file %t.library --implicit-check-not=call
; CHECK-DAG: ld.global.nc.b32
; CHECK-DAG: shfl.sync.down.b32
; CHECK-DAG: ld.acquire.gpu.global.b32
; CHECK-DAG: st.release.cta.global.b32
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @library(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr %counter) {
  %x = call i32 @gridkiln_thread_index(i32 0)
  %y = call i32 @gridkiln_block_index(i32 1)
  %i = add i32 %x, %y
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %value = call float @gridkiln_load_readonly_f32(ptr addrspace(1) %from)
  %next = call float @gridkiln_shuffle_down_f32(i64 -1, float %value, i32 1)
  call void @gridkiln_sync_block()
  %old = call float @gridkiln_atomic_add_f32(ptr addrspace(1) %out, float %next, i32 0, i32 1)
  %seen = call i32 @gridkiln_atomic_load_u32(ptr %counter, i32 2, i32 1)
  %wide = call i64 @gridkiln_ballot(i64 -1, i32 %seen)
  %lanes = trunc i64 %wide to i32
  call void @gridkiln_atomic_store_u32(ptr %counter, i32 %lanes, i32 3, i32 3)
  call void @gridkiln_fence(i32 5, i32 2)
  ret void
}

define ptx_kernel void @native(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr %counter) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %i = add i32 %x, %y
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %value = load float, ptr addrspace(1) %from, !invariant.load !{}
  %next = call float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %value, i32 1, i32 31)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %old = atomicrmw fadd ptr addrspace(1) %out, float %next syncscope("device") monotonic
  %seen = load atomic i32, ptr %counter syncscope("device") acquire, align 4
  %any = icmp ne i32 %seen, 0
  %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %any)
  store atomic i32 %lanes, ptr %counter syncscope("block") release, align 4
  fence syncscope("cluster") seq_cst
  ret void
}

declare i32 @gridkiln_thread_index(i32)
declare i32 @gridkiln_block_index(i32)
declare float @gridkiln_load_readonly_f32(ptr addrspace(1))
declare float @gridkiln_shuffle_down_f32(i64, float, i32)
declare void @gridkiln_sync_block()
declare float @gridkiln_atomic_add_f32(ptr addrspace(1), float, i32, i32)
declare i32 @gridkiln_atomic_load_u32(ptr, i32, i32)
declare i64 @gridkiln_ballot(i64, i32)
declare void @gridkiln_atomic_store_u32(ptr, i32, i32, i32)
declare void @gridkiln_fence(i32, i32)
