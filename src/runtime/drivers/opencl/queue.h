#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/drivers/opencl/context.h"

namespace gridkiln::opencl {

/// One command that was queued.
class Command {
public:
  Command(Context &context, _cl_event *handle) : context(context), event(handle, context.api.releaseEvent.call) {}

  _cl_event *handle() const { return event.get(); }
  /// Both leave a failure of the command for `Context::takeFault`, once.
  void wait();
  bool isDone();
  std::uint64_t endNanoseconds() const;

private:
  Context &context;
  Owned<_cl_event> event;
  std::atomic<bool> failureNoted = false;
};

/// A command queue that runs in order.
class Queue {
public:
  explicit Queue(Context &context);
  /// One that is not ours to release.
  Queue(Context &context, _cl_command_queue *foreign);

  _cl_command_queue *handle() const { return queue.get(); }
  /// The handle, for a library that may queue work of its own.
  _cl_command_queue *share() const {
    isShared = true;
    return handle();
  }

  /// Queues a command and sends it to the device. `arguments` are those between the queue and the events.
  template <class Signature, class... Arguments>
  std::shared_ptr<Command> submit(const Entry<Signature> &entry, const Command *after, Arguments... arguments) {
    _cl_event *const awaited = after ? after->handle() : nullptr;
    _cl_event *event = nullptr;
    const std::lock_guard lock(mutex);
    context.call(entry, handle(), arguments..., after ? 1 : 0, after ? &awaited : nullptr, &event);
    last = std::make_shared<Command>(context, event);
    context.call(context.api.flush, handle());
    return last;
  }

  void wait();
  bool isDone();

private:
  std::shared_ptr<Command> lastCommand();

  Context &context;
  Owned<_cl_command_queue> queue;
  mutable std::atomic<bool> isShared;
  std::mutex mutex;
  std::shared_ptr<Command> last; ///< OpenCL can be asked whether a command is done, but not whether a queue is.
};

} // namespace gridkiln::opencl
