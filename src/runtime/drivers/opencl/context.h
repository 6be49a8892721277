#pragma once

#include "runtime/drivers/opencl/capabilities.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>

namespace gridkiln::opencl {

/// An OpenCL object that is released with its owner.
template <class Object> using Owned = std::unique_ptr<Object, Result (*)(Object *)>;

/// A context of one device. It is made at first use and never released.
class Context {
public:
  Context(const Api &api, _cl_platform_id *platform, _cl_device_id *device, const std::string &id)
      : api(api), device(device), capabilities(api, device, id), platform(platform) {}

  const std::string &id() const { return capabilities.properties.id; }
  _cl_context *handle();

  /// Calls OpenCL and throws if it fails.
  template <class... Parameters>
  void call(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) const {
    check(entry.call(arguments...), entry.symbol);
  }
  template <class T, class Signature, class... Subject>
  T query(const Entry<Signature> &entry, Subject... subject) const {
    T value = {};
    call(entry, subject..., sizeof(T), &value, nullptr); // NOLINT(bugprone-sizeof-expression)
    return value;
  }
  void check(Result result, const char *symbol) const;

  /// Keeps the first failure of queued work for `takeFault`.
  void noteFault(Result result);
  std::optional<Error> takeFault();

  const Api &api;
  _cl_device_id *const device;
  const Capabilities capabilities;

private:
  _cl_platform_id *const platform;
  std::mutex creating;
  _cl_context *created = nullptr;
  std::atomic<Result> fault = success;
};

} // namespace gridkiln::opencl
