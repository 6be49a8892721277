#include "targets/gcn/code_object.h"

#include "compiler/external_tool.h"
#include "targets/gcn/rocm.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

using namespace llvm;

namespace gridkiln::gcn {
namespace {

/// The note that tells the runtime about each kernel; empty if there is none.
StringRef metadataOf(StringRef object) {
  const auto file = expectedToOptional(object::ELF64LEFile::create(object));
  const auto sections = file ? expectedToOptional(file->sections()) : std::nullopt;
  StringRef metadata;
  for (const auto &section : sections.value_or(object::ELF64LEFile::Elf_Shdr_Range())) {
    if (section.sh_type != ELF::SHT_NOTE) continue;
    llvm::Error error = llvm::Error::success();
    for (const auto &note : file->notes(section, error))
      if (note.getType() == ELF::NT_AMDGPU_METADATA) metadata = note.getDescAsStringRef(section.sh_addralign);
    consumeError(std::move(error));
  }
  return metadata;
}

void readResources(Artifact &artifact) {
  msgpack::Document document;
  if (!document.readFromBlob(metadataOf(artifact.code), /*Multi=*/false) || !document.getRoot().isMap()) return;
  StringMap<Kernel *> kernels;
  for (Kernel &kernel : artifact.kernels) kernels[kernel.symbol] = &kernel;
  for (msgpack::DocNode &node : document.getRoot().getMap()["amdhsa.kernels"].getArray(/*Convert=*/true)) {
    msgpack::MapDocNode &entry = node.getMap(/*Convert=*/true);
    Kernel *const kernel = entry[".name"].isString() ? kernels.lookup(entry[".name"].getString()) : nullptr;
    if (!kernel) continue;
    const auto number = [&](StringRef key) -> std::uint32_t {
      return entry[key].getKind() == msgpack::Type::UInt ? entry[key].getUInt() : 0;
    };
    const std::uint32_t spilledBytes = 4 * number(".vgpr_spill_count");
    kernel->resources = {.registers = number(".vgpr_count"),
                         .stackBytes = number(".private_segment_fixed_size"),
                         .spillStoreBytes = spilledBytes,
                         .spillLoadBytes = spilledBytes};
    kernel->sharedBytes = number(".group_segment_fixed_size");
  }
}

} // namespace

// A child process, since LLD's driver resets LLVM's global options and is not made for several threads.
void linkCodeObject(compiler::Compilation &compilation) {
  Artifact &artifact = compilation.artifact;
  const std::filesystem::path linker = requireLinker();
  compiler::ToolResult result =
      compiler::runTool(linker, {"-shared", "--no-undefined", "--threads=1"}, "kernel.o", artifact.code);
  if (!result.failure.empty() && StringRef(result.log).contains("unknown abi version"))
    throw Error(ErrorKind::Unavailable, "'" + linker.string() + "' is too old for this version of code object", {},
                linkerHint);
  if (!result.failure.empty())
    throw Error(ErrorKind::Input,
                "'" + linker.string() + "' failed (" + result.failure + "):\n" + StringRef(result.log).trim().str(),
                {compilation.job.source.name});
  artifact.code = std::move(result.output);
  readResources(artifact);
}

} // namespace gridkiln::gcn
