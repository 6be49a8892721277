#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/drivers/opencl/context.h"

#include <deque>

namespace gridkiln::opencl {

/// A command that was queued, as its event.
using Command = std::shared_ptr<_cl_event>;

/// A command queue that runs in order. A command that fails is left for `Context::takeFault`.
class Queue {
public:
  explicit Queue(Context &context);
  /// One that is not ours to release.
  Queue(Context &context, _cl_command_queue *foreign);

  /// The handle, for a library that may queue work of its own.
  _cl_command_queue *share() {
    isShared = true;
    return queue.get();
  }

  /// Queues a command and sends it to the device. `arguments` are those between the queue and the events.
  template <class Signature, class... Arguments>
  Command submit(const Entry<Signature> &entry, _cl_event *after, Arguments... arguments) {
    _cl_event *event = nullptr;
    const std::lock_guard lock(mutex);
    retire();
    context.call(entry, queue.get(), arguments..., after ? 1 : 0, after ? &after : nullptr, &event);
    pending.emplace_back(event, context.api.releaseEvent.call);
    context.call(context.api.flush, queue.get());
    return pending.back();
  }

  void wait(const Command &command);
  bool isDone(const Command &command);
  void wait();
  bool isDone();

  Context &context;

private:
  Result statusOf(const Command &command) const;
  /// Forgets the commands that have ended.
  void retire();

  Owned<_cl_command_queue> queue;
  std::atomic<bool> isShared;
  std::mutex mutex;
  /// OpenCL tells whether a command is done or failed, but neither of a queue.
  std::deque<Command> pending;
};

} // namespace gridkiln::opencl
