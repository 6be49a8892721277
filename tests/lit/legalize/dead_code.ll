; What cannot run passes where nothing reaches it, at every level. So do assertions that fold to true.
; RUN: gridkiln compile %s -k guarded -O2 | FileCheck %s
; RUN: gridkiln compile %s -k guarded -O0 2> %t.messages | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARNING < %t.messages
; RUN: %expect-status 1 gridkiln compile %s -k asserts 2>&1 | FileCheck %s --check-prefix=ASSERT --implicit-check-not=error:

; CHECK: .entry guarded(
; CHECK-NOT: call
; CHECK: trap;
; WARNING: warning: compiled at -O1

@message = private constant [11 x i8] c"too narrow\00"

declare i32 @getpid()
declare i1 @format_number(ptr, ptr)
declare void @panic_with_arguments(ptr) noreturn
declare void @gridkiln_static_assert(i1, ptr)

define internal i1 @on_host() {
  ret i1 false
}

define ptx_kernel void @guarded(i1 %fails) {
  %arguments = alloca ptr
  %host = call i1 @on_host()
  br i1 %host, label %on_host, label %on_device
on_host:
  call i32 @getpid()
  call void asm sideeffect "rdtsc", "~{ax}"()
  br label %on_device
on_device:
  br i1 %fails, label %panic, label %done
panic:
  store ptr @format_number, ptr %arguments
  call void @panic_with_arguments(ptr %arguments)
  unreachable
done:
  ret void
}

define ptx_kernel void @asserts(i1 %unknown) {
  %host = call i1 @on_host()
  %device = xor i1 %host, true
  call void @gridkiln_static_assert(i1 %device, ptr @message)
  ; ASSERT-DAG: :[[@LINE+1]]:3: error: static assertion failed: too narrow
  call void @gridkiln_static_assert(i1 %host, ptr @message)
  ; ASSERT-DAG: :[[@LINE+1]]:3: error: static assertion could not be proven: too narrow
  call void @gridkiln_static_assert(i1 %unknown, ptr @message)
  ret void
}
