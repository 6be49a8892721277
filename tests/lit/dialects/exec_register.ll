; Lanes 2 to 35 of a wave of 64 read the mask of active lanes, whole and in halves.
; DEFINE: %{launch} = --block 64 u64x1 u32x2 --print 0 --print 1 | FileCheck %s --match-full-lines
; RUN: gridkiln run %s -d cpu %{launch}
; RUN: gridkiln run %s -d cpu -O0 %{launch}
; RUN: %if opencl %{ gridkiln run %s -d opencl %{launch} %}
; RUN: gridkiln compile %s --emit llvm | gridkiln run - -d cpu %{launch}
; RUN: gridkiln compile %s --emit obj -o %t.hsaco
; CHECK: 68719476732
; CHECK-NEXT: 4294967292
; CHECK-NEXT: 15
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %whole, ptr addrspace(1) %halves) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %shifted = sub i32 %lane, 2
  %active = icmp ult i32 %shifted, 34
  br i1 %active, label %read, label %done

read:
  %all = call i64 @llvm.read_register.i64(metadata !{!"exec"}) convergent
  %low = call i32 @llvm.read_register.i32(metadata !{!"exec_lo"}) convergent
  %high = call i32 @llvm.read_register.i32(metadata !{!"exec_hi"}) convergent
  store i64 %all, ptr addrspace(1) %whole
  store i32 %low, ptr addrspace(1) %halves
  %second = getelementptr i32, ptr addrspace(1) %halves, i64 1
  store i32 %high, ptr addrspace(1) %second
  br label %done

done:
  ret void
}
