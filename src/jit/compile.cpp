#include "compiler/driver.h"
#include "frontend/frontend.h"
#include "targets/registry.h"

namespace gridkiln {

Artifact compile(const Job &job, const PassCallback &addPasses) {
  return compiler::runJob(job, targetFamilies(), frontend::readCuda, addPasses);
}

Artifact compile(const Job &job) { return compile(job, nullptr); }

} // namespace gridkiln
