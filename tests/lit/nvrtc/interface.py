"""What both libraries must do. Running this on NVIDIA's checks the expectations themselves."""

import ctypes
import json
import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref
from pathlib import Path

from library import (
    COMPILATION,
    INVALID_INPUT,
    INVALID_OPTION,
    INVALID_PROGRAM,
    KERNEL,
    SUCCESS,
    build,
    create,
    functions,
    lowered,
    nvrtc,
    output,
    ptx,
    strings,
    text,
)

TOOLKIT = Path(os.environ["CUDA_HOME"])
needs_toolkit = unittest.skipUnless((TOOLKIT / "bin/ptxas").exists(), "there is no CUDA toolkit")
OUTPUTS = ["PTX", "CUBIN", "LTOIR", "OptiXIR", "ProgramLog"]


class Calls(unittest.TestCase):
    def test_facts(self):
        major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        self.assertEqual((nvrtc.nvrtcVersion(byref(major), byref(minor)), major.value), (SUCCESS, 13))
        nvrtc.nvrtcGetNumSupportedArchs(byref(count))
        capabilities = (ctypes.c_int * count.value)()
        nvrtc.nvrtcGetSupportedArchs(capabilities)
        self.assertEqual(list(capabilities), [75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121])
        for name in [*capabilities, "90a", "100f", "120a"]:
            self.assertIn(f".target sm_{name}\n", ptx("", f"-arch=compute_{name}"))
        self.assertEqual(nvrtc.nvrtcGetErrorString(99), b"NVRTC_ERROR unknown")

    @needs_toolkit
    def test_result_codes_are_the_header_s(self):
        codes = re.findall(r"^  (NVRTC_\w+) = (\d+)", (TOOLKIT / "include/nvrtc.h").read_text(), re.MULTILINE)
        self.assertGreater(len(codes), 12)
        for name, value in codes[:18]:
            self.assertEqual(nvrtc.nvrtcGetErrorString(int(value)).decode(), name)

    def test_null_arguments(self):
        program, spare, one = create(), ctypes.c_void_p(), strings(["x"])
        for kind in OUTPUTS:
            for name in [f"nvrtcGet{kind}", f"nvrtcGet{kind}Size"]:
                self.assertEqual(getattr(nvrtc, name)(None, byref(spare)), INVALID_PROGRAM, name)
                self.assertEqual(getattr(nvrtc, name)(program, None), INVALID_INPUT, name)
        for wanted, name, *arguments in [
            (INVALID_INPUT, "Version", None, byref(spare)),
            (INVALID_INPUT, "GetNumSupportedArchs", None),
            (INVALID_INPUT, "GetSupportedArchs", None),
            (INVALID_INPUT, "GetPCHHeapSize", None),
            (INVALID_PROGRAM, "CreateProgram", None, b"", None, 0, None, None),
            (INVALID_INPUT, "CreateProgram", byref(spare), None, None, 0, None, None),
            (INVALID_INPUT, "CreateProgram", byref(spare), b"", None, -1, None, None),
            (INVALID_INPUT, "CreateProgram", byref(spare), b"", None, 1, None, one),
            (INVALID_INPUT, "CreateProgram", byref(spare), b"", None, 1, one, None),
            (INVALID_PROGRAM, "DestroyProgram", None),
            (INVALID_PROGRAM, "DestroyProgram", byref(ctypes.c_void_p())),
            (INVALID_PROGRAM, "CompileProgram", None, 0, None),
            (INVALID_INPUT, "CompileProgram", program, -1, None),
            (INVALID_OPTION, "CompileProgram", program, 1, None),
            (INVALID_PROGRAM, "AddNameExpression", None, b"k"),
            (INVALID_INPUT, "AddNameExpression", program, None),
            (INVALID_PROGRAM, "GetLoweredName", None, b"k", byref(spare)),
            (INVALID_PROGRAM, "SetFlowCallback", None, None, None),
            (INVALID_INPUT, "SetFlowCallback", program, None, None),
            (INVALID_PROGRAM, "GetPCHCreateStatus", None),
            (INVALID_INPUT, "GetPCHHeapSizeRequired", program, None),
        ]:
            with self.subTest(name):
                self.assertEqual(getattr(nvrtc, f"nvrtc{name}")(*arguments), wanted, arguments)

    def test_order_of_calls(self):
        program = create('__global__ void k() { static_assert(N > 0, ""); }', name="")

        def compile_with(option):
            return nvrtc.nvrtcCompileProgram(program, 1, strings([option]))

        self.assertEqual([output(program, kind) for kind in OUTPUTS], [b"\0", b"", b"", b"", b"\0"])
        self.assertEqual(nvrtc.nvrtcGetPCHCreateStatus(program), 13)
        self.assertEqual(lowered(program, "k"), 9)
        self.assertEqual(compile_with("-unknown"), INVALID_OPTION)
        self.assertEqual(nvrtc.nvrtcAddNameExpression(program, b"k"), SUCCESS)
        self.assertEqual(compile_with("-DN=0"), COMPILATION)
        self.assertIn("default_program", text(program, "ProgramLog"))
        self.assertEqual(lowered(program, "k"), 9)
        self.assertEqual(nvrtc.nvrtcAddNameExpression(program, b"&k"), 8)
        self.assertEqual(compile_with("-DN=1"), SUCCESS)
        self.assertEqual([lowered(program, "k"), lowered(program, "&k")], ["_Z1kv", 10])

    def test_cancelling(self):
        for answer, wanted in [(0, SUCCESS), (1, 16)]:
            program, payloads = create(), set()
            callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
                lambda *both, answer=answer, payloads=payloads: payloads.add(both) or answer
            )
            self.assertEqual(nvrtc.nvrtcSetFlowCallback(program, callback, ctypes.c_void_p(42)), SUCCESS)
            self.assertEqual((nvrtc.nvrtcCompileProgram(program, 0, None), payloads), (wanted, {(42, None)}))

    def test_threads(self):
        def compile_one(i):
            return build("template <int> __global__ void k() {}", names=[f"k<{i}>"]).names

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(compile_one, range(12))), [[f"_Z1kILi{i}EEvv"] for i in range(12)])


class Options(unittest.TestCase):
    def test_spellings(self):
        accepted = """-arch|compute_80 --gpu-architecture=compute_80 -dw -rdc|false -ewp -G|-dopt=on -Ofc=max -Ofc|min
            -Xptxas=-v --maxrregcount=32 -maxrregcount|0 -ftz|true -extra-device-vectorization -gen-opt-lto -jtd=101
            -modify-stack-limit=false -device-stack-protector=false -no-cache -frandom-seed=x -UA -I/none -I|/none -w
            -std=c++03 -pch-verbose=true -restrict -device-int128 -opt-info=inline -err-no -no-err-no -minimal
            -diag-suppress=177,550 -diag-warn|177 -diag-error=1 -brief-diag=true -split-compile=0"""
        refused = """-O3 -g --arch=sm_90 -gpu-architecture=sm_90 -arch -arch=sm_70 -arch=sm_101 -arch=native -arch=90
            -std=c++23 -ftz -ftz=1 -ftz=TRUE -ftz=true|false -dc=true -dc|-dw -dc|-ewp -dopt=off -Ofc=1
            -maxrregcount=x -jtd=102 -opt-info=x --use-fast-math --expt-relaxed-constexpr -Wall -Gx x.cu"""
        for options in accepted.split():
            self.assertEqual(build("", *options.split("|")).status, SUCCESS, options)
        for options in [*refused.split(), "", "-arch sm_90"]:
            result = build("", *options.split("|"))
            self.assertEqual((result.status, result.log[:13]), (INVALID_OPTION, "nvrtc: error:"), options)

    def test_macros(self):
        for options, condition in [
            ((), "__CUDACC_RTC__ && __CUDACC__ && __CUDA_ARCH__ == 750 && __CUDACC_VER_MAJOR__ == 13 && __LP64__"),
            ((), "__cplusplus == 201703 && CUDART_VERSION / 1000 == 13 && __CUDA_PREC_DIV && !__CUDA_FTZ"),
            ((), "!(__GNUC__ || __clang__ || __NVCC__ || __linux__ || __CUDACC_RDC__ || __CUDACC_DEBUG__)"),
            (("-arch=compute_90a", "--std=c++20"), "__CUDA_ARCH_SPECIFIC__ == 900 && __cplusplus == 202002"),
            (("-dc", "-G", "-device-int128"), "__CUDACC_RDC__ && __CUDACC_DEBUG__ && __CUDACC_RTC_INT128__"),
            (("-use_fast_math",), "__USE_FAST_MATH__ && __CUDA_FTZ && !__CUDA_PREC_SQRT"),
            (("-DA", "-D", "B=2", "-D=C=3", " -D E=4 ", "--define-macro=F(x)=x+1"), "A + B + C + E + F(1) == 12"),
            (("-DA", "-DB", "-UA", "--undefine-macro=C"), "!defined(A) && B"),
        ]:
            ptx(f"#if !({condition})\n#error\n#endif", *options)
        self.assertEqual(build("", "-D1x").status, COMPILATION)

    def test_arithmetic(self):
        for options, wanted, unwanted in [
            ((), ["sqrt.rn.f32", "div.rn.f32", "fma.rn.f32"], "ftz"),
            (("-ftz=true", "-fmad=false"), ["sqrt.rn.ftz.f32", "mul.rn.ftz.f32"], "fma"),
            (("-prec-sqrt=false",), ["sqrt.approx.f32", "div.rn.f32"], "ftz"),
            (("--use_fast_math",), ["approx.ftz.f32"], "div.rn"),
            (("--use_fast_math", "-ftz=false"), ["sqrt.approx.f32"], "ftz"),
        ]:
            code = ptx(KERNEL, *options)
            self.assertTrue(all(word in code for word in wanted) and unwanted not in code, (options, code))

    def test_debugging(self):
        self.assertNotIn(".loc", ptx())
        self.assertRegex(ptx(KERNEL, "-lineinfo"), r'\.file\s+1 ".*a\.cu"')
        self.assertIn("debug", ptx(KERNEL, "-G").split(".target")[1].splitlines()[0])

    def test_logs(self):
        source = "\n__global__ void k(int *p) { *p = 1 / 0; }"
        self.assertRegex(build(source).log, r"a\.cu[:(]2.*warning(.|\n)*int \*p")
        self.assertNotIn("int *p", build(source, "-brief-diag=true").log)
        self.assertEqual(build(source, "-w").log, "")
        self.assertEqual(build("__global__ void k() { nope; }", "-fdevice-syntax-only").status, COMPILATION)
        self.assertEqual(functions(ptx(KERNEL, "-fdevice-syntax-only")), {})

    def test_timing(self):
        self.assertIn("File name, phase name, metric, unit\na.cu, ", build(KERNEL, "-time=-").log)
        with tempfile.TemporaryDirectory() as folder:
            self.assertEqual(build(KERNEL, f"-time={folder}/absent/times").status, 12)
            ptx(KERNEL, f"-time={folder}/times")
            ptx(KERNEL, f"-time={folder}/times", f"-fdevice-time-trace={folder}/trace")
            self.assertEqual(Path(folder, "times").read_text().count("File name"), 1)
            self.assertTrue(json.loads(Path(folder, "trace.json").read_text())["traceEvents"])

    def test_headers(self):
        def value(*options, source='#include "n.h"\n', **rest):
            result = build(source + "template <int> __global__ void k() {}", *options, names=["k<N>"], **rest)
            return result.status or int(result.names[0][7:-4])

        with tempfile.TemporaryDirectory(suffix=" é") as folder:
            Path(folder, "n.h").write_text("#define N 101")
            self.assertEqual(value(f"-I{folder}"), 101)
            self.assertEqual(value(f"-I{folder}", headers={"n.h": "#define N 102"}), 102)
            self.assertEqual(value(name=f"{folder}/a.cu"), 101)
            self.assertEqual(value("-no-source-include", name=f"{folder}/a.cu"), COMPILATION)
            self.assertEqual(value("-include", f"{folder}/n.h", source="enum { L = __LINE__ };\n"), 101)
        self.assertEqual(value("--pre-include=x/n.h", source="\n", headers={"x/n.h": "#define N 103"}), 103)
        self.assertEqual(value("-include=e.h", source="\nenum { N = 102 + __LINE__ };", headers={"e.h": "\n"}), 104)
        self.assertEqual(value(source="#include <stdint.h>\n", headers={"stdint.h": "#define N 105"}), 105)
        self.assertEqual(value(source="#include <vector>\n#define N 1\n"), COMPILATION)


class Programs(unittest.TestCase):
    def test_lowered_names(self):
        source = """
        namespace n { template <class T, int N> __global__ void k(T *) {} __device__ int v; __constant__ float a[3]; }
        struct S { int x; };
        static __global__ void s() {}
        static __device__ int hidden;
        template <class T> __device__ T variable;
        extern "C" __global__ void c() {}
        __global__ void o(int) {}
        __global__ void o(float) {}"""
        wanted = {
            "n::k<int, 3>": "_ZN1n1kIiLi3EEEvPT_",
            "&n::k<const S, 1 + 1>": "_ZN1n1kIK1SLi2EEEvPT_",
            "n::k<float4, 0>": "_ZN1n1kI6float4Li0EEEvPT_",
            "&n::v": "_ZN1n1vE",
            "n::a": "_ZN1n1aE",
            "s": "_Z1sv",
            "&hidden": "hidden",
            "&variable<char>": "_Z8variableIcE",
            "c": "c",
            "(void (*)(int))o": "_Z1oi",
        }
        result = build(source, names=wanted)
        self.assertEqual(result.names, list(wanted.values()), result.log)
        for name in result.names:
            self.assertRegex(result.ptx, rf"\.(entry|global|const) .*\b{name}\b")
        for name in ["o", "absent", "", "1", "&n::a[1]"]:
            self.assertEqual(build(source, names=[name]).status, COMPILATION, name)

    def test_variables_without_kernels(self):
        self.assertEqual(functions(ptx("")), {})
        code = ptx("__device__ int f() { return 1; } __device__ int v = 5; __constant__ int c[2]; __managed__ int m;")
        self.assertEqual(functions(code), {})
        for pattern in [r"\.global .* v = 5;", r"\.const .* c\[8\]", r"\.attribute\(\.managed\) .* m\b"]:
            self.assertRegex(code, pattern)

    def test_static_variables_stay_for_the_host(self):
        code = ptx("static __constant__ int in; static __device__ int out; __global__ void k() { out = in; }")
        self.assertRegex(code, r"ld\.const\..*\[in\](.|\n)*st\.global\..*\[out\]")

    def test_built_in_declarations(self):
        ptx("""
        typedef long long int64_t;
        namespace std { template <class A, class B> struct is_same {}; }
        __device__ cudaError_t f(cudaStream_t, cudaTextureObject_t, clock_t, va_list) { return cudaSuccess; }
        __global__ void k(int *p, size_t n) {
          for (int x : {1, 2}) new (p + x) int(std::move(x) + std::forward<int &>(*p));
          assert(p != NULL);
          printf("%d", min(1, *p));
        }""")
        ptx("namespace std { template <class T> __device__ T &&move(T &) = delete; }", "-builtin-move-forward=false")
        ptx("namespace std { template <class> class initializer_list {}; }", "-builtin-initializer-list=false")
        ptx("typedef int cudaError_t;", "-minimal")
        source = "int total; int twice(int x) { return 2 * x; } __global__ void k() { total = twice(total); }"
        self.assertEqual(build(source).status, COMPILATION)
        self.assertRegex(ptx(source, "-default-device"), r"\.global .* total")

    def test_target_conditions(self):
        source = """
        template <int> __global__ void k() {}
        __device__ constexpr int pick(int n = 0) {
          NV_IF_TARGET(NV_IS_HOST, (host only));
          NV_IF_TARGET(NV_PROVIDES_SM_80, (n += 1, n *= 1;), n += 2;)
          NV_IF_ELSE_TARGET(NV_HAS_FEATURE_SM_90a, n += 10;, (n += 20;))
          NV_DISPATCH_TARGET(NV_IS_EXACTLY_SM_86, (n += 100;), NV_PROVIDES_SM_90, n += 200;, NV_IS_DEVICE, (n += 300;))
          NV_DISPATCH_TARGET(NV_NO_TARGET, (never))
          return n;
        }"""
        for architecture, wanted in [("75", 322), ("86", 121), ("90a", 211), ("120", 221)]:
            result = build(source, f"-arch=compute_{architecture}", names=["k<pick()>"])
            self.assertEqual(result.names, [f"_Z1kILi{wanted}EEvv"], result.log)

    RELOCATABLE = [
        """extern __device__ int count; __device__ float scale(float2, char);
        template <int> __global__ void both() {} template __global__ void both<1>();
        static __device__ int own;
        __global__ void k(float2 *p) { p->x = scale(*p, count + own++); }""",
        """__device__ int count = 3; static __device__ int own; static __device__ int next() { return own++; }
        template <int> __global__ void both() {} template __global__ void both<1>();
        __device__ float scale(float2 v, char by) { return v.y * by + next(); }""",
    ]

    def test_relocatable_code(self):
        user, library = (functions(ptx(source, "-rdc=true")) for source in self.RELOCATABLE)
        self.assertEqual(user, {"_Z5scale6float2c": "extern", "_Z4bothILi1EEvv": "weak", "_Z1kP6float2": "visible"})
        self.assertEqual(library, {"_Z5scale6float2c": "visible", "_Z4bothILi1EEvv": "weak"})

    @needs_toolkit
    def test_linking(self):
        self.assertEqual(build(self.RELOCATABLE[0], "-arch=sm_90").status, COMPILATION)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "library.cubin").write_bytes(build(self.RELOCATABLE[1], "-dc", "-arch=sm_90").cubin)
            Path(folder, "user.cubin").write_bytes(build(self.RELOCATABLE[0], "-dc", "-arch=sm_90").cubin)
            command = [TOOLKIT / "bin/nvlink", "-arch=sm_90", "user.cubin", "library.cubin", "-o", "all.cubin"]
            subprocess.run(command, cwd=folder, check=True)

    @needs_toolkit
    def test_device_runtime(self):
        source = (
            "__global__ void child(void **) {} __global__ void k(void **p) { cudaMalloc(p, 4); child<<<1, 1>>>(p); }"
        )
        result = build(source, "-dc")
        self.assertNotIn("warning", result.log)
        self.assertRegex(result.ptx, r"\.extern \.func .*Malloc(.|\n)*call.*\s*\w*LaunchDevice")

    @needs_toolkit
    def test_cubins(self):
        self.assertEqual(build(KERNEL, "-arch=compute_90").cubin, b"")
        for source, *options in [(KERNEL,), ("",), (KERNEL, "-G"), (KERNEL, "-lineinfo"), (KERNEL, "-ewp")]:
            result = build(source, "-arch=sm_90", *options)
            self.assertEqual((result.cubin[:4], result.log), (b"\x7fELF", ""))
            self.assertIn(".target sm_90", result.ptx)
        self.assertEqual(build(KERNEL, "-arch=sm_90", "-Xptxas=--nonsense").status, COMPILATION)
        hungry = """__global__ void k(volatile float *p) {
          float v[48];
          _Pragma("unroll") for (int i = 0; i < 48; ++i) v[i] = p[i];
          _Pragma("unroll") for (int i = 0; i < 48; ++i) p[i] = v[47 - i];
        }"""
        self.assertIn("Used 32 registers", build(hungry, "-arch=sm_80", "-maxrregcount=32", "-Xptxas", "-v").log)

    @needs_toolkit
    def test_toolkit_headers(self):
        folders = [f"-I{TOOLKIT}/include", f"-I{TOOLKIT}/include/cccl"]
        for headers, body in [
            ("cuda_runtime.h cuComplex.h math_constants.h", "*p = cuCabsf({CUDART_PI_F, *p}) + CUDA_R_32F;"),
            ("cuda_fp16.h cuda_bf16.h cuda_fp8.h", "*p = float(hexp(__half(*p))) * float(__nv_fp8_e4m3(*p));"),
            ("cooperative_groups.h", "cooperative_groups::this_grid().sync();"),
            ("cuda/std/atomic cuda/std/tuple", "cuda::std::atomic_ref<float>(*p) += 1;"),
            ("cuda/barrier", "((cuda::barrier<cuda::thread_scope_block> *)p)->arrive_and_wait();"),
            ("curand_kernel.h", "curandState s; curand_init(1, 2, 3, &s); *p = curand_normal(&s);"),
        ]:
            if all(any(Path(folder[2:], name).exists() for folder in folders) for name in headers.split()):
                with self.subTest(headers):
                    includes = "".join(f"#include <{name}>\n" for name in headers.split())
                    ptx(f"{includes}__global__ void k(float *p) {{ {body} }}", *folders)


unittest.main()
