#include "gridkiln/bundle.h"
#include "runtime/state.h"

#include <map>

namespace gridkiln {

Module Bundle::load(Device device) const {
  const driver::Device &driver = *runtime::Access::state(device)->driver;
  std::multimap<unsigned, const Artifact *, std::greater<>> bestFirst;
  std::string held;
  for (const Artifact &variant : variants) {
    if (const std::optional<unsigned> rank = driver.rank(variant)) bestFirst.emplace(*rank, &variant);
    held += (held.empty() ? "" : ", ") + variant.target + (variant.format == Format::Object ? "" : " as text");
  }

  // Only the driver can tell that a variant is too new for it.
  std::vector<Diagnostic> refusals;
  for (const auto &[rank, variant] : bestFirst) {
    try {
      return {device, *variant};
    } catch (const Error &error) {
      if (error.kind() != ErrorKind::Input) throw;
      refusals.insert(refusals.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }
  const DeviceProperties &properties = device.properties();
  refusals.push_back({.message = "the bundle has no code that runs on " + properties.id + "; it holds " +
                                 (held.empty() ? "nothing" : held),
                      .hint = "make it again with the target " + properties.target});
  throw Error(ErrorKind::Input, std::move(refusals));
}

} // namespace gridkiln
