; RUN: gridkiln compile %s | FileCheck %s --check-prefix=NONE
; NONE-NOT: .loc
; RUN: gridkiln compile %s --line-info | FileCheck %s --check-prefix=LINES
; LINES: .target sm_75{{$}}
; LINES: .loc 1 11 5
; LINES: mul.lo.s32
; LINES: .loc 1 12 3
; LINES: st.global
; LINES: .file 1 "{{.*}}square.rs"
; RUN: gridkiln compile %s -g -O0 | FileCheck %s --check-prefix=FULL
; FULL: .target sm_75, debug
; FULL: .section .debug_info

define ptx_kernel void @square(ptr %out, i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !5, !DIExpression(), !7)
  %product = mul i32 %x, %x, !dbg !7
  store i32 %product, ptr %out, !dbg !8
  ret void, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "square.rs", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "square", file: !1, line: 10, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", arg: 2, scope: !3, file: !1, line: 10, type: !6)
!6 = !DIBasicType(name: "i32", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 11, column: 5, scope: !3)
!8 = !DILocation(line: 12, column: 3, scope: !3)
