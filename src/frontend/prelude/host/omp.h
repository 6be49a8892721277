// OpenMP's common functions, so that host code can be read. The real header is private to the host's compiler.
#ifndef __GK_OMP
#define __GK_OMP

typedef struct {
  void *__state;
} omp_lock_t;

extern "C" {
int omp_get_max_threads() noexcept;
int omp_get_num_procs() noexcept;
int omp_get_num_threads() noexcept;
int omp_get_thread_num() noexcept;
int omp_in_parallel() noexcept;
void omp_set_dynamic(int) noexcept;
void omp_set_nested(int) noexcept;
void omp_set_num_threads(int) noexcept;
double omp_get_wtick() noexcept;
double omp_get_wtime() noexcept;

void omp_init_lock(omp_lock_t *) noexcept;
void omp_destroy_lock(omp_lock_t *) noexcept;
void omp_set_lock(omp_lock_t *) noexcept;
void omp_unset_lock(omp_lock_t *) noexcept;
int omp_test_lock(omp_lock_t *) noexcept;
}

#endif
