; RUN: %expect-status 3 gridkiln run %s -d cpu -k barriers --block 64 | FileCheck %s --check-prefix=BARRIERS
; BARRIERS: kernel 'barriers' faulted in block (0, 0, 0), thread (0, 0, 0): deadlock: it waits at barrier 0
; RUN: %expect-status 3 gridkiln run %s -d cpu -k lanes --block 32 | FileCheck %s --check-prefix=LANES
; LANES: deadlock: it waits in a warp operation for lanes of its mask

; A lock that is never released stops every block but one.
; RUN: env GRIDKILN_DEADLOCK_SECONDS=0.1 %expect-status 3 gridkiln run %s -d cpu -k lock --grid 9 --block 40 i32x1 \
; RUN:   | FileCheck %s --check-prefix=LOCK
; LOCK: deadlock: it waits in a loop for a write that no thread can make

; Waiting for a thread that is at work is no deadlock, however long it takes.
; RUN: env GRIDKILN_DEADLOCK_SECONDS=0.05 gridkiln run %s -d cpu -k patient --grid 4 i32x1 i64=300000000 --print 0 \
; RUN:   | FileCheck %s --check-prefix=PATIENT
; PATIENT: {{^}}4{{$}}
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @barriers() {
  %warp = call i32 @llvm.nvvm.read.ptx.sreg.warpid()
  call void @llvm.nvvm.barrier.cta.sync.all(i32 %warp)
  ret void
}

define ptx_kernel void @lanes() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %isFirst = icmp eq i32 %lane, 0
  br i1 %isFirst, label %first, label %rest
first:
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %rest
rest:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}

define ptx_kernel void @lock(ptr %lock) {
  br label %try
try:
  %pair = cmpxchg ptr %lock, i32 0, i32 1 acquire monotonic
  %taken = extractvalue { i32, i1 } %pair, 1
  br i1 %taken, label %done, label %try
done:
  ret void
}

define ptx_kernel void @patient(ptr %flag, i64 %nanoseconds) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %start = call i64 @llvm.nvvm.read.ptx.sreg.globaltimer()
  %end = add i64 %start, %nanoseconds
  %isWorker = icmp eq i32 %block, 3
  br i1 %isWorker, label %work, label %wait
work:
  %now = call i64 @llvm.nvvm.read.ptx.sreg.globaltimer()
  %isOver = icmp ugt i64 %now, %end
  br i1 %isOver, label %done, label %work
wait:
  %seen = load volatile i32, ptr %flag
  %isSet = icmp ne i32 %seen, 0
  br i1 %isSet, label %done, label %wait
done:
  atomicrmw add ptr %flag, i32 1 seq_cst
  ret void
}
