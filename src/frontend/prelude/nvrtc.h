// What a source that is written for NVRTC takes for granted.
#pragma clang system_header

#define __CUDACC_RTC__ 1
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0

#undef __managed__
#define __managed__ __attribute__((device, annotate("nvvm.managed")))

// Portable code asks for these first, and would go on to the host's headers.
#undef __clang__
#undef __CUDA__
#undef __GNUC__
#undef __GNUG__
#undef __linux__
#undef __unix__
#undef __x86_64__
#undef linux
#undef unix

// NVRTC lacks these warnings, or libcu++ turns them off by their numbers; and clients show whatever a log holds.
#pragma clang diagnostic ignored "-Wc++20-extensions"
#pragma clang diagnostic ignored "-Wc++23-extensions"
#pragma clang diagnostic ignored "-Wc++26-extensions"
#pragma clang diagnostic ignored "-Wdeprecated-attributes"
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

// By their paths, since a program may bring headers of these names.
#include "/gridkiln/nvrtc_target.h"
#include "/gridkiln/std/assert.h"
#ifdef __NV_BUILTIN_INITIALIZER_LIST
#include "/gridkiln/std/initializer_list"
#endif
#ifdef __NV_BUILTIN_MOVE_FORWARD
#include "/gridkiln/std/move.h"
#endif

#undef NULL
#define NULL 0
// Programs that find none define one that is no constant to Clang.
#define offsetof(type, member) __builtin_offsetof(type, member)

typedef __builtin_va_list va_list;
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define va_end(list) __builtin_va_end(list)

// The runtime's types: the toolkit's own if the few of the stand-in were not enough.
#if defined(__CUDACC_RTC_MINIMAL__)
#elif defined(__GK_WHOLE_RUNTIME)
#define CUDART_VERSION 13000
#include <device_types.h>
#include <driver_types.h>
#include <library_types.h>
#include <surface_types.h>
#include <texture_types.h>
#if defined(__CUDACC_RDC__) || defined(__CUDACC_EWP__)
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <cuda_device_runtime_api.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#endif
#else
#include "/gridkiln/runtime/cuda_runtime.h"
#endif
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
