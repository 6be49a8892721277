; The intrinsics that NVVM IR has and LLVM lacks, as Numba calls them. Lanes 0 to 3 hold 10 to 13; lane 2 reports.
; RUN: gridkiln run %s -k warp --block 4 i32x9 --print 0 | xargs | grep -x '11 11 13 13 0 1 0 12 15'
; RUN: gridkiln compile %s -k warp -O0 --emit llvm | gridkiln run - --block 4 i32x9 --print 0 | xargs | grep -x '11 11 13 13 0 1 0 12 15'
; RUN: gridkiln compile %s -k warp | FileCheck %s --check-prefix=WARP --implicit-check-not='{{trap|call}}'
; WARP: shfl.sync.idx
; WARP: shfl.sync.up
; WARP: shfl.sync.down
; WARP: shfl.sync.bfly
; WARP: membar.cta

; RUN: gridkiln compile %s -k add -t sm_90 | FileCheck %s --check-prefix=ADD --implicit-check-not='{{fence|membar}}'
; ADD: atom{{.*}}.add.f32
; RUN: gridkiln run %s -k add --block 8 f32x1 --print 0 | grep -x 12
target triple = "nvptx64-nvidia-cuda"
declare {i32, i1} @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
declare {i32, i1} @llvm.nvvm.vote.sync(i32, i32, i1)
declare {i32, i1} @llvm.nvvm.match.all.sync.i64(i32, i64)
declare void @llvm.nvvm.membar(i32)
declare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)

define internal void @report(i32* %out, i32 %index, i32 %value) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %chosen = icmp eq i32 %lane, 2
  br i1 %chosen, label %write, label %done
write:
  %at = getelementptr i32, i32* %out, i32 %index
  store i32 %value, i32* %at
  br label %done
done:
  ret void
}

define internal void @shuffle(i32* %out, i32 %mode, i32 %value, i32 %clamp) {
  %pair = call {i32, i1} @llvm.nvvm.shfl.sync.i32(i32 15, i32 %mode, i32 %value, i32 1, i32 %clamp)
  %result = extractvalue {i32, i1} %pair, 0
  call void @report(i32* %out, i32 %mode, i32 %result)
  ret void
}

define internal void @vote(i32* %out, i32 %mode, i1 %flag) {
  %pair = call {i32, i1} @llvm.nvvm.vote.sync(i32 15, i32 %mode, i1 %flag)
  %ballot = extractvalue {i32, i1} %pair, 0
  %answer = extractvalue {i32, i1} %pair, 1
  %wide = zext i1 %answer to i32
  %is.ballot = icmp eq i32 %mode, 3
  %result = select i1 %is.ballot, i32 %ballot, i32 %wide
  %index = add i32 %mode, 4
  call void @report(i32* %out, i32 %index, i32 %result)
  ret void
}

define void @warp(i32* %out) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %value = add i32 %lane, 10
  call void @shuffle(i32* %out, i32 0, i32 %value, i32 31)
  call void @shuffle(i32* %out, i32 1, i32 %value, i32 0)
  call void @shuffle(i32* %out, i32 2, i32 %value, i32 31)
  call void @shuffle(i32* %out, i32 3, i32 %value, i32 31)
  %high = icmp uge i32 %lane, 2
  call void @vote(i32* %out, i32 0, i1 %high)
  call void @vote(i32* %out, i32 1, i1 %high)
  call void @vote(i32* %out, i32 2, i1 %high)
  call void @vote(i32* %out, i32 3, i1 %high)
  %pair = call {i32, i1} @llvm.nvvm.match.all.sync.i64(i32 15, i64 7)
  %same = extractvalue {i32, i1} %pair, 0
  call void @report(i32* %out, i32 8, i32 %same)
  call void @llvm.nvvm.membar(i32 1)
  ret void
}

define void @add(float* %sum) {
  call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %sum, float 1.5)
  ret void
}
