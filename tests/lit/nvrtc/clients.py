"""CuPy and cuda-bindings compile their kernels with whichever libnvrtc.so.13 is loaded."""

import os
import sys
import time
import traceback

import no_gpu

# isort: split
import cupy as cp
import cupyx
import numpy as np
from cuda.bindings import nvrtc
from cupyx import jit
from cupyx.scipy import ndimage, special


def vector(kind="f"):
    return cp.empty(1000, kind)


def matrix(kind="f"):
    return cp.empty((64, 48), kind)


def raw_module():
    source = """
    #include <cupy/complex.cuh>
    #include <cuda_fp16.h>
    #include <cub/block/block_reduce.cuh>
    #include <cooperative_groups.h>
    template <class T> __global__ void total(const T *in, T *out) {
      using Reduce = cub::BlockReduce<T, 128>;
      __shared__ typename Reduce::TempStorage storage;
      T sum = Reduce(storage).Sum(in[cooperative_groups::this_thread_block().thread_rank()]);
      if (threadIdx.x == 0) *out = sum;
    }"""
    names = ["total<float>", "total<__half>", "total<complex<double>>"]
    module = cp.RawModule(code=source, name_expressions=names)
    return [module.get_function(name) for name in names]


@jit.rawkernel()
def python_kernel(x, y):
    shared = jit.shared_memory(cp.float32, 32)
    shared[jit.threadIdx.x] = jit.shfl_xor_sync(0xFFFFFFFF, x[jit.grid(1)], 1)
    jit.syncthreads()
    jit.atomic_add(y, 0, shared[31 - jit.threadIdx.x])


@cp.fuse()
def fused(x, y):
    return cp.sum(cp.exp(x) * y, axis=0)


@cp.vectorize
def vectorized(x):
    return x * x if x > 0 else np.float32(1)


def bindings():
    def checked(result):
        assert result[0] == nvrtc.nvrtcResult.NVRTC_SUCCESS, result
        return result[-1]

    source = b'#include "n.h"\ntemplate <class T> __global__ void fill(T *p) { *p = N; }'
    program = checked(nvrtc.nvrtcCreateProgram(source, b"fill.cu", 1, [b"#define N 7"], [b"n.h"]))
    checked(nvrtc.nvrtcAddNameExpression(program, b"fill<short>"))
    checked(nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=sm_90"]))
    cubin = b" " * checked(nvrtc.nvrtcGetCUBINSize(program))
    checked(nvrtc.nvrtcGetCUBIN(program, cubin))
    no_gpu.kernels.append((checked(nvrtc.nvrtcGetLoweredName(program, b"fill<short>")).decode(), cubin))
    checked(nvrtc.nvrtcDestroyProgram(program))


WORK = {
    "bindings": bindings,
    "arithmetic": lambda: (vector() + 1, vector("q") // vector("q"), vector("e") * vector("e"), vector("d") % 3),
    "strided": lambda: matrix().T.astype("B") ^ matrix("B").T,
    "math": lambda: (cp.sin(vector()), cp.logaddexp(vector("d"), 1), cp.round(vector("e"), 2), cp.frexp(vector())),
    "complex": lambda: (vector("F") ** vector("F"), cp.arccosh(vector("D")), abs(vector("F")), cp.tanh(vector("F"))),
    "creation": lambda: (cp.arange(9), cp.linspace(0, 1, 9), cp.tri(5), cp.full(4, 2, "e")),
    "reduction": lambda: (matrix().sum(0), matrix("e").max(0), matrix("D").argmin(0), matrix("?").any(0)),
    "statistics": lambda: (matrix().var(0), cp.nanmean(matrix("d"), 0), cp.count_nonzero(matrix("i"), 0)),
    "cub_reduction": lambda: (matrix().sum(1), matrix("e").argmax(1), matrix("F").prod(1)),
    "scan": lambda: (matrix().cumsum(1), matrix("D").cumprod(0), vector("e").cumsum()),
    "indexing": lambda: (matrix()[vector("i")], cp.where(vector("?"), 1, vector()), cp.concatenate([matrix()] * 9)),
    "scatter": lambda: [cupyx.scatter_add(vector(kind), vector("i"), 1) for kind in "efQ"],
    "search": lambda: (cp.searchsorted(vector(), vector()), cp.interp(vector("d"), vector("d"), vector("d"))),
    "integer_product": lambda: matrix("i") @ matrix("i").T,
    "fusion": lambda: fused(matrix(), matrix()),
    "user_elementwise": lambda: cp.ElementwiseKernel("T x, raw T y", "T z", "z = x * y[i / 2]")(vector(), vector()),
    "special": lambda: (special.gammainc(vector("d"), 2), special.erfinv(vector()), special.digamma(vector("D"))),
    "more_special": lambda: (special.lambertw(vector("D")), special.betainc(vector(), 2, 3), special.k1(vector())),
    "images": lambda: (ndimage.median_filter(matrix(), 3), ndimage.zoom(matrix(), 2), ndimage.sobel(matrix())),
    "vectorize": lambda: vectorized(vector()),
    "python_kernel": lambda: python_kernel[1, 32](vector(), vector()),
    "raw_module": raw_module,
}

cp._core.set_routine_accelerators([])
failures = 0
for name in sys.argv[1:] or WORK:
    no_gpu.kernels.clear()
    start = time.perf_counter()
    try:
        WORK[name]()
        assert no_gpu.kernels, "nothing was compiled"
        for symbol, cubin in no_gpu.kernels:
            assert cubin.startswith(b"\x7fELF") and f".text.{symbol}\0".encode() in cubin, symbol
        print(f"{name}: {len(no_gpu.kernels)} kernels, {time.perf_counter() - start:.2f} s", flush=True)
    except Exception:
        failures += 1
        print(f"{name} failed: {traceback.format_exc(-3)}", flush=True)

with open("/proc/self/maps") as maps:
    print("loaded:", *{line.split(None, 5)[5].strip() for line in maps if "/libnvrtc.so" in line}, flush=True)
# CuPy's destructors would call the stand-ins after Python has freed them.
os._exit(failures)
