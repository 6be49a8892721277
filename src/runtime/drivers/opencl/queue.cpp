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

void Command::wait() {
  _cl_event *const awaited = handle();
  const Result result = context.api.waitForEvents.call(1, &awaited);
  if (result == errorInWaitList)
    isDone();
  else
    context.check(result, context.api.waitForEvents.symbol);
}

bool Command::isDone() {
  // The status counts down to zero, or is an error.
  const auto status = context.query<Result>(context.api.getEventInfo, handle(), eventStatus);
  if (status < 0 && !failureNoted.exchange(true)) context.noteFault(status);
  return status <= 0;
}

std::uint64_t Command::endNanoseconds() const {
  return context.query<std::uint64_t>(context.api.getEventTime, handle(), profilingEnd);
}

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

void Queue::wait() {
  if (const auto command = lastCommand()) command->wait();
  // Other libraries may have queued more.
  if (isShared) context.call(context.api.finish, handle());
}

bool Queue::isDone() {
  const auto command = lastCommand();
  return !command || command->isDone();
}

std::shared_ptr<Command> Queue::lastCommand() {
  const std::lock_guard lock(mutex);
  return last;
}

} // namespace gridkiln::opencl
