// What NVIDIA's driver defines for a kernel, over the services of ROCm's runtime. This has not run on a GPU.
#include <stddef.h>
#include <stdint.h>

extern "C" {

int __gridkiln_send_printf(const char *format, const void *arguments);
__attribute__((address_space(1))) void *__ockl_dm_alloc(uint64_t bytes);
void __ockl_dm_dealloc(uint64_t block);

int vprintf(const char *format, const void *arguments) { return __gridkiln_send_printf(format, arguments); }
void *malloc(size_t bytes) { return (void *)__ockl_dm_alloc(bytes); }
void free(void *block) { __ockl_dm_dealloc(reinterpret_cast<uint64_t>(block)); }

void __assertfail(const char *condition, const char *file, uint32_t line, const char *function, size_t) {
  const struct {
    const char *file;
    uint32_t line;
    const char *function, *condition;
  } arguments = {file, line, function, condition};
  __gridkiln_send_printf("%s:%u: %s: Assertion `%s` failed.\n", &arguments);
  __builtin_trap();
}
}
