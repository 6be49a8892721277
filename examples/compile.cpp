// Compiles a file of LLVM IR to PTX, and lists each kernel's parameters.

#include <gridkiln/compiler.h>

#include <iostream>

int main(int argc, char **argv) {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " KERNEL.ll\n";
    return 2;
  }
  try {
    const gridkiln::Artifact artifact =
        gridkiln::compile({.source = gridkiln::Source::fromFile(argv[1]), .target = "sm_90"});
    for (const gridkiln::Kernel &kernel : artifact.kernels)
      for (const gridkiln::Parameter &parameter : kernel.parameters)
        std::cout << "// " << kernel.name << ": " << parameter.type << ' ' << parameter.name << " at "
                  << parameter.offset << '\n';
    std::cout << artifact.code;
  } catch (const gridkiln::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

// Arguments: saxpy.ll
// Prints, before the PTX:
// // saxpy: i32 n at 0
// // saxpy: float a at 4
// // saxpy: ptr x at 8
// // saxpy: ptr y at 16
