#include "compiler/extract_bitcode.h"

#include "gridkiln/error.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TimeProfiler.h>

#include <map>
#include <mutex>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr std::size_t maxKeptExtracts = 128;

/// In a context of its own, so that a job is the same whether or not its extract was kept.
std::string extract(MemoryBufferRef bitcode, ArrayRef<std::string> names) {
  const TimeTraceScope scope("extract bitcode");
  const auto check = [&](llvm::Error error) {
    if (error)
      throw Error(ErrorKind::Unavailable, "cannot read this device library: " + toString(std::move(error)),
                  {bitcode.getBufferIdentifier().str()});
  };
  LLVMContext context;
  context.setDiscardValueNames(true);
  auto loaded = getLazyBitcodeModule(bitcode, context, /*ShouldLazyLoadMetadata=*/true);
  check(loaded.takeError());
  std::unique_ptr<Module> library = std::move(*loaded);
  SmallVector<GlobalValue *> wanted;
  for (const std::string &name : names)
    if (GlobalValue *offered = library->getNamedValue(name); offered && !offered->isDeclaration())
      wanted.push_back(offered);

  Module part("", context);
  const auto linkToo = [](GlobalValue &dependency, const IRMover::ValueAdder &add) { add(dependency); };
  check(IRMover(part).move(std::move(library), wanted, linkToo, /*IsPerformingImport=*/false));
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(part);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

} // namespace

MemoryBufferRef mapLibrary(const std::filesystem::path &path) {
  static std::mutex mutex;
  static std::map<std::pair<std::filesystem::path, std::filesystem::file_time_type>, std::unique_ptr<MemoryBuffer>>
      files;
  std::error_code ignored;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<MemoryBuffer> &file = files[{path, std::filesystem::last_write_time(path, ignored)}];
  if (!file) {
    auto opened = MemoryBuffer::getFile(path.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!opened) throw Error(ErrorKind::Unavailable, "cannot read: " + opened.getError().message(), {path.string()});
    file = std::move(*opened);
  }
  return *file;
}

std::shared_ptr<const std::string> extractBitcode(MemoryBufferRef library, std::vector<std::string> names) {
  static std::mutex mutex;
  static std::map<std::pair<const char *, std::vector<std::string>>, std::shared_ptr<const std::string>> kept;
  llvm::sort(names);
  const std::pair key(library.getBufferStart(), std::move(names));
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = kept.find(key); found != kept.end()) return found->second;
  }
  auto bytes = std::make_shared<const std::string>(extract(library, key.second));
  const std::scoped_lock lock(mutex);
  if (kept.size() == maxKeptExtracts) kept.clear();
  return kept[key] = std::move(bytes);
}

} // namespace gridkiln::compiler
