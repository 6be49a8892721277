// Every synchronization, of a stream, an event or a device, goes through here.
#pragma once

#include "runtime/state.h"

namespace gridkiln::runtime {

/// Waits for `work`, then throws the device's fault if it has one.
void synchronize(Device::State &device, driver::Waitable &work);
bool poll(Device::State &device, driver::Waitable &work);
std::future<void> synchronizeAsync(Device::State &device, std::shared_ptr<driver::Waitable> work);

/// For destructors: leaves any fault or failure for the next synchronization to report.
void waitQuietly(driver::Waitable &work) noexcept;

} // namespace gridkiln::runtime
