; The source of version_1.gkb, which every release must open and run. After 0.1, never make that file again.
; gridkiln bundle version_1.ll -t sm_80,cpu -o version_1.gkb
target triple = "nvptx64-nvidia-cuda"

@offset = addrspace(1) externally_initialized global i32 1
@tile = internal addrspace(3) global [32 x i32] undef
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @setUp, ptr null }]

define internal void @setUp() {
  atomicrmw add ptr addrspace(1) @offset, i32 99 monotonic
  ret void
}

; data[i] = scale * data[31 - i] + offset
define ptx_kernel void @"reverse.scaled"(i16 %scale, ptr %data) "nvvm.reqntid"="32" {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr %data, i32 %i
  %value = load i32, ptr %at
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %value, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %mirrored = sub i32 31, %i
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %mirrored
  %other = load i32, ptr addrspace(3) %theirs
  %factor = sext i16 %scale to i32
  %product = mul i32 %other, %factor
  %offset = load i32, ptr addrspace(1) @offset
  %result = add i32 %product, %offset
  store i32 %result, ptr %at
  ret void
}

define ptx_kernel void @fail() {
  call void @llvm.trap()
  unreachable
}
