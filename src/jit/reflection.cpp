#include "jit/reflection.h"

#include <llvm/ADT/StringExtras.h>

namespace gridkiln {

struct Reflection::State {
  Job job;
  PassCallback addPasses;
};

namespace {

std::string irAfter(std::string_view stage, Job job, const PassCallback &addPasses) {
  std::optional<std::string> text;
  job.cache = false;
  job.hooks.afterStage = [&](std::string_view reached, const std::function<std::string()> &ir) {
    if (reached == stage) text = ir();
  };
  try {
    compile(job, addPasses);
  } catch (const Error &) {
    if (!text) throw;
  }
  if (!text) throw Error(ErrorKind::Input, "the job ended before the stage '" + std::string(stage) + "'");
  return std::move(*text);
}

} // namespace

Reflection jit::reflect(Job job, PassCallback addPasses) {
  return Reflection(std::make_shared<const Reflection::State>(std::move(job), std::move(addPasses)));
}

Reflection::Reflection(Job job) : Reflection(jit::reflect(std::move(job), nullptr)) {}

const Job &Reflection::job() const { return state->job; }

std::string Reflection::code(std::string_view stage, std::string_view target) const {
  Job job = state->job;
  if (!target.empty() && target != job.target) {
    job.target = target;
    job.options.ptxVersion = 0;
  }
  for (const auto &[name, format] :
       {std::pair("llvm", Format::Llvm), std::pair("asm", Format::Assembly), std::pair("obj", Format::Object)}) {
    if (stage != name) continue;
    job.options.format = format;
    return compile(job, state->addPasses).code;
  }
  if (stage != "source" && !llvm::is_contained(stages(), stage))
    throw Error(ErrorKind::Usage, "no stage is named '" + std::string(stage) + "'", {},
                "the stages are source, " + llvm::join(stages(), ", ") + ", llvm, asm, obj");
  job.options.format = stage == "source" ? Format::SourceIr : Format::Llvm;
  return irAfter(stage == "source" ? "load" : stage, std::move(job), state->addPasses);
}

} // namespace gridkiln
