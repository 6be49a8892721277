// One step of the 3-D Euler equations on a periodic grid in double precision: WENO5 reconstruction,
// an HLLC flux with a two-rarefaction pressure estimate (pow), and a sinusoidal body force (sin, cos, exp).
constexpr int kVars = 5; // density, three momenta, energy
constexpr double kGamma = 1.4;

struct State {
  double q[kVars];
};

static __device__ __forceinline__ double square(double x) { return x * x; }

static __device__ __forceinline__ double weno5(double a, double b, double c, double d, double e) {
  const double s0 = 13.0 / 12.0 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c);
  const double s1 = 13.0 / 12.0 * square(b - 2 * c + d) + 0.25 * square(b - d);
  const double s2 = 13.0 / 12.0 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e);
  const double w0 = 0.1 / square(1e-6 + s0), w1 = 0.6 / square(1e-6 + s1), w2 = 0.3 / square(1e-6 + s2);
  return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (-b + 5 * c + 2 * d) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}

static __device__ __forceinline__ double pressure(const State &s) {
  return (kGamma - 1) * (s.q[4] - 0.5 * (square(s.q[1]) + square(s.q[2]) + square(s.q[3])) / s.q[0]);
}

static __device__ __forceinline__ double shock_factor(double star, double p) {
  return star <= p ? 1.0 : sqrt(1 + (kGamma + 1) / (2 * kGamma) * (star / p - 1));
}

template <int Axis> static __device__ __forceinline__ State hllc(const State &l, const State &r) {
  constexpr double z = (kGamma - 1) / (2 * kGamma);
  const double ul = l.q[1 + Axis] / l.q[0], ur = r.q[1 + Axis] / r.q[0];
  const double pl = fmax(pressure(l), 1e-12), pr = fmax(pressure(r), 1e-12);
  const double cl = sqrt(kGamma * pl / l.q[0]), cr = sqrt(kGamma * pr / r.q[0]);
  const double star =
      pow(fmax(cl + cr - 0.5 * (kGamma - 1) * (ur - ul), 0.0) / (cl / pow(pl, z) + cr / pow(pr, z)), 1 / z);
  const double sl = ul - cl * shock_factor(star, pl), sr = ur + cr * shock_factor(star, pr);
  const double ml = l.q[0] * (sl - ul), mr = r.q[0] * (sr - ur);
  const double contact = (pr - pl + ml * ul - mr * ur) / (ml - mr);
  const bool left = contact >= 0;
  State s, f;
#pragma unroll
  for (int v = 0; v < kVars; ++v) s.q[v] = left ? l.q[v] : r.q[v];
  const double u = left ? ul : ur, p = left ? pl : pr, wave = left ? sl : sr;
#pragma unroll
  for (int v = 0; v < kVars; ++v) f.q[v] = s.q[v] * u;
  f.q[1 + Axis] += p;
  f.q[4] += p * u;
  if (left ? wave < 0 : wave > 0) {
    const double scale = (wave - u) / (wave - contact);
    State mid;
#pragma unroll
    for (int v = 0; v < kVars; ++v) mid.q[v] = scale * s.q[v];
    mid.q[1 + Axis] = mid.q[0] * contact;
    mid.q[4] += scale * (contact - u) * (s.q[0] * contact + p / (wave - u));
#pragma unroll
    for (int v = 0; v < kVars; ++v) f.q[v] += wave * (mid.q[v] - s.q[v]);
  }
  return f;
}

// Adds the flux difference along one axis to `change`.
template <int Axis>
static __device__ __forceinline__ void sweep(const double *in, int n, int cell, int coord, int stride, State &change) {
  State lo_l, lo_r, hi_l, hi_r;
#pragma unroll
  for (int v = 0; v < kVars; ++v) {
    double w[7];
#pragma unroll
    for (int o = 0; o < 7; ++o) w[o] = in[v * n * n * n + cell + ((coord + o - 3 + n) % n - coord) * stride];
    lo_l.q[v] = weno5(w[0], w[1], w[2], w[3], w[4]);
    lo_r.q[v] = weno5(w[5], w[4], w[3], w[2], w[1]);
    hi_l.q[v] = weno5(w[1], w[2], w[3], w[4], w[5]);
    hi_r.q[v] = weno5(w[6], w[5], w[4], w[3], w[2]);
  }
  const State lo = hllc<Axis>(lo_l, lo_r), hi = hllc<Axis>(hi_l, hi_r);
#pragma unroll
  for (int v = 0; v < kVars; ++v) change.q[v] += (lo.q[v] - hi.q[v]) * n;
}

extern "C" __global__ void flux(int n, double time, double dt, const double *__restrict__ in,
                                double *__restrict__ out) {
  const int cells = n * n * n, cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const int x = cell % n, y = cell / n % n, z = cell / (n * n);
  State change = {};
  sweep<0>(in, n, cell, x, 1, change);
  sweep<1>(in, n, cell, y, n, change);
  sweep<2>(in, n, cell, z, n * n, change);
  const double k = 6.283185307179586 / n, force = in[cell] * exp(-0.1 * time);
  change.q[1] += force * (sin(k * z + time) + cos(k * y));
  change.q[2] += force * (sin(k * x + time) + cos(k * z));
  change.q[3] += force * (sin(k * y + time) + cos(k * x));
#pragma unroll
  for (int v = 0; v < kVars; ++v) out[v * cells + cell] = in[v * cells + cell] + dt * change.q[v];
}
