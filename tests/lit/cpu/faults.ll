; RUN: %expect-status 3 gridkiln run %s -d cpu -k store --line-info i32x4 i64=-9 | FileCheck %s --check-prefix=STORE
; STORE: fill.cu:4:7: error: kernel 'store' faulted in block (0, 0, 0), thread (0, 0, 0): invalid memory access at 0x
; STORE: put{{.*}}fill.cu:4:7
; STORE: store{{.*}}fill.cu:9:3
; RUN: %expect-status 3 gridkiln run %s -d cpu -k assertion | FileCheck %s --check-prefix=ASSERTION
; ASSERTION: fill.cu:12: error: {{.*}}n > 0
; RUN: %expect-status 3 gridkiln run %s -d cpu -k grow i64=100000000 | FileCheck %s --check-prefix=OVERFLOW
; RUN: %expect-status 3 gridkiln run %s -d cpu -k grow i64=-1 | FileCheck %s --check-prefix=OVERFLOW
; OVERFLOW: stack overflow
; RUN: gridkiln run %s -d cpu -k grow --grid 99 --block 99 i64=1000000
; RUN: %expect-status 3 gridkiln run %s -d cpu -k overrun --shared 64 | FileCheck %s --check-prefix=SHARED
; SHARED: invalid memory access
; RUN: %expect-status 3 gridkiln run %s -d cpu -k fall | FileCheck %s --check-prefix=FALL
; FALL: kernel 'fall' faulted
target triple = "nvptx64-nvidia-cuda"

@condition = private constant [6 x i8] c"n > 0\00"
@file = private constant [8 x i8] c"fill.cu\00"
@cells = external addrspace(3) global [0 x i32]

define ptx_kernel void @store(ptr %data, i64 %index) !dbg !3 {
  %at = getelementptr i32, ptr %data, i64 %index
  store i32 1, ptr %at, !dbg !5
  ret void, !dbg !6
}

define ptx_kernel void @assertion() {
  call void @__assertfail(ptr @condition, ptr @file, i32 12, ptr null, i64 1)
  ret void
}

define ptx_kernel void @grow(i64 %bytes) {
  %slot = alloca i8, i64 %bytes
  store volatile i8 1, ptr %slot
  ret void
}

define ptx_kernel void @overrun() {
  store volatile i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @cells, i32 100000)
  ret void
}

define ptx_kernel void @fall() {
  unreachable
}

declare void @__assertfail(ptr, ptr, i32, ptr, i64)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "fill.cu", directory: "")
!3 = distinct !DISubprogram(name: "store", file: !2, line: 8, type: !7, unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "put", file: !2, line: 3, type: !7, unit: !1, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 4, column: 7, scope: !4, inlinedAt: !6)
!6 = !DILocation(line: 9, column: 3, scope: !3)
!7 = !DISubroutineType(types: !{})
