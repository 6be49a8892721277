#include "jit/launcher.h"

#include "compiler/diagnostics.h"
#include "jit/background.h"
#include "runtime/state.h"

namespace gridkiln {

using jit::LoadedCode;

/// One specialization's variants. They are never dropped: unloading code waits for the device, and values that keep
/// changing would cost a compile at each launch.
class jit::Variants {
public:
  Variants(const KernelSource &kernel, const Specialization &specialization)
      : specialization(specialization), format(kernel.generic.function.kernel(), specialization), kernel(kernel) {}

  /// Null if the generic code is to run. That is also the one to refuse a launch that makes no sense.
  const LoadedCode *choose(const std::shared_ptr<const void> &program, Dim3 block,
                           std::span<const Argument> arguments) {
    KeyFormat::Key key;
    if (!kernel.maySpecialize || !format.read(block, arguments, key)) return nullptr;
    const Variant *variant = find(key);
    if (!variant && !isFull.load(std::memory_order_relaxed) && allows(block)) variant = add(key, program);
    if (!variant) return nullptr;
    const LoadedCode *const code = specialization.background ? variant->code.ifReady() : &load(*variant);
    // A variant may need more registers than the generic code.
    return code && code->variables.obstacle().empty() && driver::volume(block) <= code->function.maxBlockSize()
               ? code
               : nullptr;
  }

  std::size_t readyCount() const {
    std::size_t count = 0;
    for (const Variant *variant = newest; variant; variant = variant->next)
      if (const LoadedCode *code = variant->code.ifReady()) count += code->variables.obstacle().empty();
    return count;
  }

  bool allows(Dim3 block) const {
    const Function &generic = kernel.generic.function;
    const Dim3 limit = generic.device().properties().maxBlock;
    const auto exact = generic.kernel().bounds.exactBlock;
    return block.x <= limit.x && block.y <= limit.y && block.z <= limit.z && driver::volume(block) != 0 &&
           driver::volume(block) <= generic.maxBlockSize() &&
           (exact[0] == 0 || exact == std::array{block.x, block.y, block.z});
  }

  const Specialization specialization;
  const KeyFormat format;

private:
  struct Variant {
    std::string key;
    const Variant *next;
    Lazy<LoadedCode> code = {};
  };

  const Variant *find(llvm::StringRef key) const {
    const Variant *variant = newest.load(std::memory_order_acquire);
    while (variant && variant->key != key) variant = variant->next;
    return variant;
  }

  const Variant *add(llvm::StringRef key, const std::weak_ptr<const void> &program) {
    const std::lock_guard lock(adding);
    if (const Variant *variant = find(key)) return variant;
    if (count == specialization.maxVariants) {
      isFull = true;
      return nullptr;
    }
    const Variant *const variant = newest = &variants.emplace_front(key.str(), newest.load());
    ++count;
    if (specialization.background)
      runInBackground([this, variant, program] {
        try {
          if (const auto alive = program.lock()) load(*variant);
        } catch (...) { // NOLINT(bugprone-empty-catch): the generic code goes on running; observers have the error.
        }
      });
    return variant;
  }

  const LoadedCode &load(const Variant &variant) const {
    return variant.code.get([&] {
      const Module module(kernel.generic.function.device(),
                          kernel.job.compileGuest(kernel.name, format.promises(variant.key)));
      return LoadedCode(module.function(), {module, kernel.home});
    });
  }

  const KernelSource &kernel;
  /// Launches follow these links, so that they need no lock.
  std::atomic<const Variant *> newest = nullptr;
  std::atomic<bool> isFull = false;
  std::mutex adding;
  std::forward_list<Variant> variants;
  std::size_t count = 0;
};

Launcher::State::State(const jit::KernelSource &kernel) : kernel(kernel), generic(*this) {}

Launcher::State::State(const State &generic, const Specialization &specialization)
    : kernel(generic.kernel), generic(generic), variants(std::make_unique<jit::Variants>(kernel, specialization)) {}

Launcher::State::~State() = default;

void Launcher::launchWith(const LaunchConfig &config, std::span<const Argument> arguments) const {
  launchWith(runtime::Access::state(state->kernel.generic.function)->device.defaultStream(), config, arguments);
}

void Launcher::launchWith(const Stream &stream, const LaunchConfig &config, std::span<const Argument> arguments) const {
  const LoadedCode *code = state->variants ? state->variants->choose(state, config.block, arguments) : nullptr;
  if (!code) code = &state->kernel.generic;
  if (!code->connected.load(std::memory_order_acquire)) {
    code->variables.connect();
    code->connected.store(true, std::memory_order_release);
  }
  code->variables.refresh(stream);
  stream.launchWith(code->function, config, arguments);
}

Launcher Launcher::specialize(const Specialization &specialization) const {
  const State &generic = state->generic;
  const std::lock_guard lock(generic.mutex);
  for (const State &known : generic.specializations)
    if (known.variants->specialization == specialization) return Launcher({state, &known});
  return Launcher({state, &generic.specializations.emplace_front(generic, specialization)});
}

std::size_t Launcher::variantCount() const { return state->variants ? state->variants->readyCount() : 0; }

Reflection Launcher::reflect() const { return state->kernel.job.reflect(state->kernel.name); }

Reflection Launcher::reflectWith(const LaunchConfig &config, std::span<const Argument> arguments) const {
  if (!state->variants || !state->kernel.maySpecialize) return reflect();
  jit::KeyFormat::Key key;
  if (!state->variants->allows(config.block) || !state->variants->format.read(config.block, arguments, key))
    throw Error(ErrorKind::Usage, "the block or the arguments do not suit the kernel '" +
                                      compiler::readableName(description().name) + "'");
  return state->kernel.job.reflectGuest(state->kernel.name, state->variants->format.promises(key));
}

const Kernel &Launcher::description() const { return state->kernel.generic.function.kernel(); }
std::uint32_t Launcher::maxBlockSize() const { return state->kernel.generic.function.maxBlockSize(); }
const std::vector<Diagnostic> &Launcher::warnings() const { return state->kernel.warnings; }

LaunchConfig Launcher::suggestLaunch(std::uint32_t sharedBytes) const {
  return state->kernel.generic.function.suggestLaunch(sharedBytes);
}

} // namespace gridkiln
