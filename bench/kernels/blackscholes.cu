// European call and put prices; single-precision expf, logf, sqrtf and division.
static __device__ float normal_cdf(float d) {
  const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  const float poly =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * expf(-0.5f * d * d) * poly;
  return d > 0.0f ? 1.0f - tail : tail;
}

extern "C" __global__ void blackscholes(int n, float rate, float vol, const float *__restrict__ spot,
                                        const float *__restrict__ strike, const float *__restrict__ years,
                                        float *__restrict__ call, float *__restrict__ put) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float s = spot[i], x = strike[i], t = years[i];
  const float spread = vol * sqrtf(t);
  const float d1 = (logf(s / x) + (rate + 0.5f * vol * vol) * t) / spread;
  const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  const float discounted = x * expf(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}
