; SPIR-V's own spellings. A failed check reports its number.
target triple = "spirv64-unknown-unknown"

@__spirv_BuiltInLocalInvocationId = external addrspace(7) constant <3 x i64>
@__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInLocalInvocationIndex = external addrspace(1) constant i64
@least = internal addrspace(3) global i32 undef

define internal spir_func void @check(ptr addrspace(1) %report, i32 %number, i32 %value, i32 %wanted) {
  %holds = icmp eq i32 %value, %wanted
  br i1 %holds, label %end, label %fail
fail:
  store i32 %number, ptr addrspace(1) %report
  br label %end
end:
  ret void
}

define spir_kernel void @spellings(ptr addrspace(1) %report) {
  %ids = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInLocalInvocationId
  %y = extractelement <3 x i64> %ids, i32 1
  %x = call i64 @llvm.spv.thread.id.in.group.i64(i32 0)
  %width = call spir_func i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32 0)
  %row = mul i64 %y, %width
  %wide = add i64 %row, %x
  %rank = trunc i64 %wide to i32
  %index = load i64, ptr addrspace(1) @__spirv_BuiltInLocalInvocationIndex
  %index32 = trunc i64 %index to i32
  call spir_func void @check(ptr addrspace(1) %report, i32 1, i32 %rank, i32 %index32)
  %height = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, i64 8)
  %height32 = trunc i64 %height to i32
  call spir_func void @check(ptr addrspace(1) %report, i32 2, i32 %height32, i32 12)

  ; The mangled types are signed, and the instructions' names say otherwise.
  %larger = call spir_func i32 @_Z17__spirv_ocl_u_maxii(i32 -1, i32 %rank)
  call spir_func void @check(ptr addrspace(1) %report, i32 3, i32 %larger, i32 -1)
  %byte = call spir_func i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtpf(float 199.5)
  %byte32 = zext i8 %byte to i32
  call spir_func void @check(ptr addrspace(1) %report, i32 4, i32 %byte32, i32 200)
  %before = call spir_func i32 @_Z17__spirv_GroupIAddiii(i32 2, i32 2, i32 1)
  call spir_func void @check(ptr addrspace(1) %report, i32 5, i32 %before, i32 %rank)

  call spir_func void @__spirv_AtomicStore(ptr addrspace(3) @least, i32 2, i32 0, i32 -1)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
  %offset = add i32 %rank, 7
  call spir_func i32 @__spirv_AtomicUMin(ptr addrspace(3) @least, i32 2, i32 8, i32 %offset)
  call void @llvm.spv.group.memory.barrier.with.group.sync()
  %old = call spir_func i32 @__spirv_AtomicCompareExchange(ptr addrspace(3) @least, i32 2, i32 0, i32 0, i32 7, i32 9)
  call spir_func void @check(ptr addrspace(1) %report, i32 6, i32 %old, i32 7)
  %kept = load atomic i32, ptr addrspace(3) @least syncscope("workgroup") acquire, align 4
  call spir_func void @check(ptr addrspace(1) %report, i32 7, i32 %kept, i32 7)

  %generic = addrspacecast ptr addrspace(1) %report to ptr addrspace(4)
  %count = getelementptr i32, ptr addrspace(4) %generic, i64 1
  call spir_func i32 @_Z24__spirv_AtomicIIncrementPU3AS4iii(ptr addrspace(4) %count, i32 1, i32 0)
  ret void
}

declare spir_func i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32)
declare spir_func i32 @_Z17__spirv_ocl_u_maxii(i32, i32)
declare spir_func i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtpf(float)
declare spir_func i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare spir_func void @__spirv_AtomicStore(ptr addrspace(3), i32, i32, i32)
declare spir_func i32 @__spirv_AtomicUMin(ptr addrspace(3), i32, i32, i32)
declare spir_func i32 @__spirv_AtomicCompareExchange(ptr addrspace(3), i32, i32, i32, i32, i32)
declare spir_func i32 @_Z24__spirv_AtomicIIncrementPU3AS4iii(ptr addrspace(4), i32, i32)
