// A tuning loop compiles one source with many values of macros that its headers never mention. So an entry is kept
// under a key without the defines, and serves every job whose defines differ only in such macros. A job that it does
// not suit gets an entry of its own, under a key with the defines.
#include "frontend/header_cache.h"

#include "artifact/digest.h"
#include "artifact/disk_store.h"
#include "artifact/envelope.h"
#include "artifact/fields.h"
#include "compiler/build_id.h"
#include "frontend/files.h"
#include "frontend/setting.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/TimeProfiler.h>

#include <list>
#include <mutex>

using namespace llvm;

namespace gridkiln {

template <> inline bool artifact::isEnumerator(frontend::Status status) {
  return status == frontend::Status::Done || status == frontend::Status::NeedsHost;
}

template <>
inline constexpr std::tuple artifact::fields<frontend::Outcome> = {
    Field{"status", &frontend::Outcome::status},
    Field{"diagnostics", &frontend::Outcome::diagnostics},
    Field{"dependencies", &frontend::Outcome::dependencies},
};

template <>
inline constexpr std::tuple artifact::fields<frontend::PrecompiledHeader> = {
    Field{"outcome", &frontend::PrecompiledHeader::outcome},
    Field{"key", &frontend::PrecompiledHeader::key},
    Field{"bytes", &frontend::PrecompiledHeader::bytes},
    Field{"defines", &frontend::PrecompiledHeader::defines},
    Field{"usedDefines", &frontend::PrecompiledHeader::usedDefines},
    Field{"identifiers", &frontend::PrecompiledHeader::identifiers},
};

namespace frontend {
namespace {

constexpr std::string_view signature = "\x89GKH\r\n\x1a\n";
constexpr std::size_t memoryBytes = 256 << 20;

class Memory {
public:
  HeaderCache::Entry read(const std::string &key) {
    const std::scoped_lock lock(mutex);
    const auto found = find_if(newestFirst, [&](const HeaderCache::Entry &entry) { return entry->key == key; });
    if (found == newestFirst.end()) return nullptr;
    newestFirst.splice(newestFirst.begin(), newestFirst, found);
    return *found;
  }

  void write(const HeaderCache::Entry &entry) {
    const std::scoped_lock lock(mutex);
    std::size_t bytes = entry->bytes.size();
    newestFirst.remove_if([&](const HeaderCache::Entry &kept) {
      return kept->key == entry->key || (bytes += std::max<std::size_t>(kept->bytes.size(), 1 << 20)) > memoryBytes;
    });
    newestFirst.push_front(entry);
  }

private:
  std::mutex mutex;
  std::list<HeaderCache::Entry> newestFirst;
};

Memory &memory() {
  // Never destroyed: other threads may be compiling while the process ends.
  static Memory &kept = *new Memory;
  return kept;
}

bool isCurrent(const PrecompiledHeader &entry) { return all_of(entry.outcome.dependencies, artifact::isUnchanged); }

} // namespace

HeaderCache::HeaderCache(const Setting &setting, const Source &source, const LeadingIncludes &leading, bool usesDisk)
    : setting(setting), leading(leading), usesDisk(usesDisk && !compiler::buildId().empty()) {
  const bool onlyAngled =
      all_of(split(leading.text, '\n'), [](StringRef line) { return line.empty() || line.ends_with('>'); });
  fileName = std::filesystem::path(onlyAngled ? "" : source.name).replace_filename("<leading includes>");
}

std::string HeaderCache::key(bool withDefines) const {
  const CudaOptions &options = setting.options;
  std::string inputs;
  const auto add = [&](const auto &...values) { (artifact::encodeChunk(inputs, values), ...); };
  add(signature, compiler::buildId(), fileName, leading.text, setting.architecture, setting.hosted, setting.userFolders,
      setting.systemFolders, setting.narrowFloats, options.standard, options.defaultDevice, options.fuseMultiplyAdd,
      options.asNvrtc, withDefines);
  if (withDefines) add(options.defines);
  for (const Source &header : options.headers) add(header.name, header.bytes);
  return artifact::digest(inputs);
}

HeaderCache::Entry HeaderCache::read(const std::string &key) const try {
  if (Entry entry = memory().read(key); entry && isCurrent(*entry)) return entry;
  const auto disk = usesDisk ? artifact::DiskStore::fromEnvironment() : std::nullopt;
  const std::optional<std::string> stored = disk ? disk->read(key) : std::nullopt;
  if (!stored) return nullptr;
  const auto entry = std::make_shared<PrecompiledHeader>();
  artifact::decode(artifact::unseal(signature, *stored), *entry);
  if (entry->key != key || !isCurrent(*entry)) return nullptr;
  memory().write(entry);
  return entry;
} catch (const artifact::Unreadable &) {
  return nullptr;
}

bool HeaderCache::suitsDefines(const PrecompiledHeader &entry) const {
  const std::vector<std::string> &wanted = setting.options.defines;
  const auto definitionsOf = [](const std::vector<std::string> &defines, StringRef define) {
    return filter_to_vector(defines, [&](StringRef other) { return macroName(other) == macroName(define); });
  };
  const auto isSame = [&](StringRef define) {
    return definitionsOf(wanted, define) == definitionsOf(entry.defines, define);
  };
  const auto isKnownOrUnseen = [&](StringRef define) {
    return !definitionsOf(entry.defines, define).empty() ||
           !std::ranges::binary_search(entry.identifiers, hashIdentifier(macroName(define)));
  };
  return all_of(entry.usedDefines, isSame) && all_of(wanted, isKnownOrUnseen);
}

HeaderCache::Entry HeaderCache::find() const {
  const TimeTraceScope scope("find precompiled headers");
  const Entry shared = read(key(/*withDefines=*/false));
  return !shared || suitsDefines(*shared) ? shared : read(key(/*withDefines=*/true));
}

HeaderCache::Entry HeaderCache::build() const {
  const auto entry = std::make_shared<PrecompiledHeader>(precompile(
      setting, {.name = fileName,
                .text = leading.text,
                .directives = ("#include \"" + embeddedFolder + "prelude.h\"\n").str() + openingDirectives(setting)}));
  if (entry->outcome.status == Status::Failed) return entry;
  entry->key = key(/*withDefines=*/read(key(false)) != nullptr);
  memory().write(entry);
  if (const auto disk = usesDisk ? artifact::DiskStore::fromEnvironment() : std::nullopt)
    disk->write(entry->key, artifact::seal(signature, *entry));
  return entry;
}

std::string HeaderCache::redefine(const PrecompiledHeader &entry) const {
  std::string text;
  const auto isUnused = [&](const std::string &define) { return !is_contained(entry.usedDefines, define); };
  for (const std::string &define : make_filter_range(entry.defines, isUnused))
    text += ("#undef " + macroName(define) + "\n").str();
  return text + defineMacros(filter_to_vector(setting.options.defines, isUnused));
}

} // namespace frontend
} // namespace gridkiln
