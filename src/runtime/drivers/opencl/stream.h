#pragma once

#include "runtime/drivers/opencl/variables.h"

namespace gridkiln::opencl {

class Stream final : public driver::Stream {
public:
  Stream(Context &context, Variables &variables)
      : api(context.api), variables(variables), queue(std::make_shared<Queue>(context)) {}
  Stream(Context &context, Variables &variables, _cl_command_queue *foreign)
      : api(context.api), variables(variables), queue(std::make_shared<Queue>(context, foreign)) {}

  void *nativeHandle() const override { return queue->share(); }
  void launch(const driver::Function &function, const LaunchConfig &config,
              std::span<const std::byte> arguments) override;
  void copy(void *to, const void *from, std::size_t bytes) override;
  void fill(void *to, std::uint32_t value, unsigned width, std::size_t count) override;
  std::unique_ptr<driver::Event> record() override;
  void waitFor(const driver::Event &event) override;
  void wait() override { queue->wait(); }
  bool isDone() override { return queue->isDone(); }

private:
  const Api &api;
  Variables &variables;
  const std::shared_ptr<Queue> queue; ///< Its events may outlive the stream.
};

} // namespace gridkiln::opencl
