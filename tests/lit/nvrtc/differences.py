"""Where the drop-in parts from NVRTC, it says so in the log."""

from library import COMPILATION, INVALID_OPTION, KERNEL, SUCCESS, build, create, nvrtc, ptx, strings, text

for option in ["--dlink-time-opt", "--optix-ir", "--device-float128", "--device-stack-protector=true"]:
    result = build(KERNEL, option)
    assert result.status == INVALID_OPTION and f"{option.split('=')[0]} is not supported" in result.log, result

program = create()
assert nvrtc.nvrtcCompileProgram(program, 1, strings(["-create-pch=a.pch"])) == SUCCESS
assert nvrtc.nvrtcGetPCHCreateStatus(program) == 15 and "--create-pch has no effect" in text(program, "ProgramLog")

result = build(KERNEL, "-arch=sm_90")
assert result.status == 7 and "CUDA_HOME" in result.log and ".entry" in result.ptx, result

# No kernel gets a parameter that its source does not show.
assert ptx("__global__ void k(int *p) { assert(*p); if (p[1]) __trap(); }").count(".param .u64") == 1
result = build("""extern "C" __device__ unsigned gridkiln_random_u32();
__global__ void k(unsigned *p) { *p = gridkiln_random_u32(); }""")
assert result.status == COMPILATION and "needs Gridkiln's runtime" in result.log, result
