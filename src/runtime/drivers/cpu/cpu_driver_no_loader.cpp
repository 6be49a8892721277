// Temporary: lets the runtime link until the CPU's loader lands, whose definitions override these. Then delete this.
#include "gridkiln/error.h"
#include "runtime/drivers/cpu/image.h"

namespace gridkiln::cpu {

struct Image::State {};

[[gnu::weak]] Image::Image(std::string_view) { throw Error(ErrorKind::Unavailable, "this build has no CPU loader"); }
[[gnu::weak]] Image::~Image() = default;
[[gnu::weak]] void *Image::find(std::string_view) const { return nullptr; }
[[gnu::weak]] void Image::run(const Launch &) const {}
[[gnu::weak]] unsigned workerLimit() { return 1; }

} // namespace gridkiln::cpu
