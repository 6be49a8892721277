#include "runtime/drivers/opencl/queue.h"

namespace gridkiln::opencl {
namespace {

_cl_command_queue *createQueue(Context &context) {
  const Flags properties[] = {queueProperties, queueProfiling, 0};
  Result result = success;
  _cl_command_queue *queue = context.api.createQueue.call(context.handle(), context.device, properties, &result);
  context.check(result, context.api.createQueue.symbol);
  return queue;
}

} // namespace

Queue::Queue(Context &context)
    : context(context), queue(createQueue(context), context.api.releaseQueue.call), isShared(false) {}

Queue::Queue(Context &context, _cl_command_queue *foreign)
    : context(context), queue(foreign, [](_cl_command_queue *) { return success; }), isShared(true) {
  if (!foreign || context.query<_cl_context *>(context.api.getQueueInfo, foreign, queueContext) != context.handle())
    throw Error(ErrorKind::Usage, "the queue does not belong to the context of " + context.id(), {},
                "ask the queue of any of the device's streams for its CL_QUEUE_CONTEXT");
  if (context.query<Flags>(context.api.getQueueInfo, foreign, queueProperties) & queueOutOfOrder)
    throw Error(ErrorKind::Usage, "cannot wrap a queue that runs out of order");
}

/// It counts down to zero, or is an error.
Result Queue::statusOf(const Command &command) const {
  return context.query<Result>(context.api.getEventInfo, command.get(), eventStatus);
}

void Queue::retire() {
  for (; !pending.empty(); pending.pop_front()) {
    const Result status = statusOf(pending.front());
    if (status > 0) return;
    if (status < 0) context.noteFault(status);
  }
}

void Queue::wait(const Command &command) {
  _cl_event *const event = command.get();
  if (const Result result = context.api.waitForEvents.call(1, &event); result != errorInWaitList)
    context.check(result, context.api.waitForEvents.symbol);
  const std::lock_guard lock(mutex);
  retire();
}

bool Queue::isDone(const Command &command) {
  const bool done = statusOf(command) <= 0;
  const std::lock_guard lock(mutex);
  retire();
  return done;
}

void Queue::wait() {
  if (isShared) context.call(context.api.finish, queue.get());
  std::unique_lock lock(mutex);
  if (pending.empty()) return;
  const Command last = pending.back();
  lock.unlock();
  wait(last);
}

bool Queue::isDone() {
  const std::lock_guard lock(mutex);
  retire();
  return pending.empty();
}

} // namespace gridkiln::opencl
