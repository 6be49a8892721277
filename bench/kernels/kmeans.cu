// Assigns each point to its nearest centre; the dimension is known only at run time.
extern "C" __global__ void kmeans(int points, int centres, int dimension, const float *__restrict__ data,
                                  const float *__restrict__ means, int *labels, unsigned *changes) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= points) return;
  int best = 0;
  float nearest = 3.4e38f;
  for (int c = 0; c < centres; ++c) {
    float distance = 0;
    for (int d = 0; d < dimension; ++d) {
      const float delta = data[d * points + p] - means[c * dimension + d];
      distance += delta * delta;
    }
    if (distance < nearest) nearest = distance, best = c;
  }
  if (labels[p] != best) atomicAdd(changes, 1u);
  labels[p] = best;
}
