; A struct passed by value is read in place, even at a run-time index, and the pointers in it are global.
; RUN: gridkiln compile %s -k by_value -t sm_90 | FileCheck %s --check-prefix=IN_PLACE --implicit-check-not=.local
; RUN: gridkiln compile %s -k first_class -t sm_90 | FileCheck %s --check-prefix=IN_PLACE --implicit-check-not=.local
; IN_PLACE: .param .align 8 .b8 {{.*}}_param_0[24]
; IN_PLACE: st.global.b32
; RUN: gridkiln compile %s -k by_value --emit llvm | gridkiln run - i32x1 i32=5 i32=6 i32=7 i32=8 i32=2 --print 0 | grep -x 7
; RUN: gridkiln compile %s -k first_class --emit llvm | gridkiln run - i32x1 i32=5 i32=6 i32=7 i32=8 i32=3 --print 0 | grep -x 8

; RUN: gridkiln compile %s -k bounded | FileCheck %s --check-prefix=OWN
; OWN: .maxntid 256
; RUN: gridkiln compile %s -k bounded --exact-block 8,4 --min-blocks 2 --max-registers 40 \
; RUN:   | FileCheck %s --check-prefix=ASKED --implicit-check-not=.maxntid
; ASKED-DAG: .reqntid 8, 4, 1
; ASKED-DAG: .minnctapersm 2
; ASKED-DAG: .maxnreg 40
; RUN: %expect-status 1 gridkiln compile %s -k bounded --exact-block 512 | FileCheck %s --check-prefix=TOO_LARGE
; TOO_LARGE: error: the required block of 512 threads exceeds the limit of 256

; RUN: gridkiln compile %s -k bounded -t sm_90 --ptx 8.4 | grep -x '.version 8.4'
; RUN: %expect-status 2 gridkiln compile %s -k bounded -t sm_120 --ptx 8.4 | grep 'sm_120 needs PTX 8.7'

; RUN: gridkiln inspect %s -k first_class --json --emit asm -o %t.json
; RUN: FileCheck %s --check-prefix=JSON < %t.json
; JSON: "name": "first_class"
; JSON: "name": "table"
; JSON: "kind": "aggregate"
; JSON: "size": 24
; JSON: "name": "index"
; JSON: "offset": 24

; A slot of 7 bytes is filled by 3 stores, not 7.
; RUN: gridkiln compile %s -k odd_slot | FileCheck %s --check-prefix=SLOT
; SLOT: .local .align 8
; SLOT-COUNT-3: st.local
; SLOT-NOT: st.local
%Table = type { ptr, [4 x i32] }

define void @by_value(ptr byval(%Table) align 8 %table, i32 %index) {
  %at = getelementptr %Table, ptr %table, i32 0, i32 1, i32 %index
  %value = load i32, ptr %at
  %out = load ptr, ptr %table
  store i32 %value, ptr %out
  ret void
}

define void @first_class(%Table %table, i32 %index) {
  %copy = alloca %Table
  store %Table %table, ptr %copy
  %at = getelementptr %Table, ptr %copy, i32 0, i32 1, i32 %index
  %value = load i32, ptr %at
  %out = load ptr, ptr %copy
  store i32 %value, ptr %out
  ret void
}

define ptx_kernel void @bounded() "nvvm.maxntid"="256" {
  ret void
}

define void @odd_slot(ptr align 8 %in, ptr %out, i32 %index) {
  %slot = alloca [7 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %slot, ptr align 8 %in, i64 7, i1 false)
  store i8 0, ptr %out
  %at = getelementptr i8, ptr %slot, i32 %index
  %value = load i8, ptr %at
  store volatile i8 %value, ptr %out
  ret void
}
