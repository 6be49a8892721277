; One report holds every finding, each with its line, its call chain and a hint.
; RUN: %expect-status 1 gridkiln compile %s -t sm_80 -o %t.ptx > %t.messages
; RUN: FileCheck %s < %t.messages
; RUN: FileCheck %s --check-prefix=CHAIN < %t.messages
; RUN: grep -c ': error: ' %t.messages > %t.errors
; RUN: grep -c '^  hint: ' %t.messages | diff - %t.errors
; RUN: not test -e %t.ptx
; RUN: not grep never_called %t.messages

@counter = thread_local global i32 0
@environ = external global ptr
@tile = addrspace(3) global [13000 x i32] undef
@table = addrspace(4) global [4 x i32] zeroinitializer
@tile_address = global ptr addrspace(3) @tile
@callbacks = global [1 x ptr] [ptr @time]
; CHECK-DAG: error: the initializer of 'tile_address' holds the address of 'tile'
; CHECK-DAG: error: use of the address of undefined function 'time' in the initializer of 'callbacks'

declare i32 @getpid()
declare i64 @time(ptr)
declare ptr @malloc(i32)
declare void @never_called()

define internal i32 @leaf() {
  ; CHAIN: refusals.ll:[[@LINE+4]]:3: error: call to undefined function 'getpid'
  ; CHAIN-NEXT: %id = call i32 @getpid()
  ; CHAIN: leaf
  ; CHAIN-NEXT: middle{{.*}}refusals.ll:[[@LINE+6]]
  %id = call i32 @getpid()
  ret i32 %id
}

define internal i32 @middle() noinline {
  %id = call i32 @leaf()
  ret i32 %id
}

define void @unreached() {
  call void @never_called()
  ret void
}

; CHECK-DAG: refusals.ll:[[@LINE+1]]: error: the kernel 'symbols' has 52000 bytes of static shared memory; the limit is 49152
define ptx_kernel void @symbols(ptr %out) {
  ; CHAIN-NEXT: symbols{{.*}}refusals.ll:[[@LINE+2]]
  ; CHAIN-NEXT: hint: host functions do not exist on a device
  %id = call i32 @middle()
  ; CHECK-DAG: :[[@LINE+1]]:3: error: use of thread_local variable 'counter'
  store i32 %id, ptr @counter
  ; CHECK-DAG: :[[@LINE+1]]:3: error: use of undefined variable 'environ'
  store volatile ptr @environ, ptr %out
  ; CHECK-DAG: :[[@LINE+1]]:3: error: call through a literal pointer
  call void inttoptr (i64 140737488355328 to ptr)()
  ; CHECK-DAG: :[[@LINE+1]]:3: error: no device library has a function 'malloc' of type 'ptr (i32)'
  %memory = call ptr @malloc(i32 8)
  store volatile ptr %memory, ptr addrspace(3) @tile
  ret void
}

define ptx_kernel void @operations(ptr %p, ptr addrspace(9) %elsewhere, fp128 %quad) {
  ; CHECK-DAG: :[[@LINE+1]]:3: error: sm_80 has no atomic operations on 16 bytes
  atomicrmw add ptr %p, i128 1 monotonic
  ; CHECK-DAG: :[[@LINE+1]]:3: error: an atomic operation on 8 bytes is aligned to only 4
  atomicrmw add ptr %p, i64 1 monotonic, align 4
  ; CHECK-DAG: :[[@LINE+1]]:3: error: PTX has no memory in address space 9
  store i32 1, ptr addrspace(9) %elsewhere
  ; CHECK-DAG: :[[@LINE+1]]:3: error: a kernel cannot write to constant memory
  store volatile i32 1, ptr addrspace(4) @table
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the type 'x86_fp80' exists only on its own CPU
  %long = load volatile x86_fp80, ptr %p
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the intrinsic 'llvm.sin.f128' is not available for fp128
  %sine = call fp128 @llvm.sin(fp128 %quad)
  store fp128 %sine, ptr %p
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the intrinsic 'llvm.nvvm.barrier.cluster.arrive' is not available on sm_80
  call void @llvm.nvvm.barrier.cluster.arrive()
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the intrinsic 'llvm.x86.sse2.pause' belongs to another target
  call void @llvm.x86.sse2.pause()
  ret void
}

define ptx_kernel void @assembly(i32 %x, i24 %odd) {
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the inline asm 'mfence' is not PTX
  call void asm sideeffect "mfence; pause", ""()
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the inline asm constraint '{ax}' is not one of PTX's
  call void asm sideeffect "", "{ax}"(i32 %x)
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the inline asm constraint 'n' needs a constant
  call void asm sideeffect "bar.sync $0;", "n"(i32 %x)
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the inline asm constraint 'r' cannot hold a value of type 'i24'
  call void asm sideeffect "bar.sync $0;", "r"(i24 %odd)
  ; CHECK-DAG: :[[@LINE+1]]:3: error: the inline asm has no operand '$1'
  call void asm sideeffect "bar.sync $1;", "r"(i32 %x)
  ret void
}
