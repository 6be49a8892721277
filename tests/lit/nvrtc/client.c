#include <nvrtc.h>
#include <stdio.h>

int main(void) {
  nvrtcProgram program;
  size_t size = 0;
  nvrtcCreateProgram(&program, "extern \"C\" __global__ void fill(int *p) { *p = 1; }", NULL, 0, NULL, NULL);
  if (nvrtcCompileProgram(program, 0, NULL) || nvrtcGetPTXSize(program, &size)) return 1;
  char ptx[size];
  return nvrtcGetPTX(program, ptx) || puts(ptx) < 0 || nvrtcDestroyProgram(&program);
}
