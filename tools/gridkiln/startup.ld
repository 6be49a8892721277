/* LLVM's static constructors register options from every back end. With what they call in one place, a job maps only
   the back end that it uses. */
SECTIONS {
  .text.startup : {
    *(.text.startup .text.startup.*)
    *(.text._ZN4llvm2cl* .text._ZNK4llvm2cl* .text._ZN4llvm18RegisterPassParser*)
    *(.text._ZNSt17_Function_handler*_M_manager* .text._ZNSt8_Rb_tree*)
  }
} INSERT BEFORE .text;
