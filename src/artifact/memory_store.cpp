#include "artifact/memory_store.h"

namespace gridkiln::artifact {
namespace {

std::size_t footprint(const SharedBytes &bytes) {
  constexpr std::size_t keyAndNodes = 320;
  return bytes->capacity() + keyAndNodes;
}

} // namespace

SharedBytes MemoryStore::read(const std::string &key) {
  const std::lock_guard lock(mutex);
  const auto found = byKey.find(key);
  if (found == byKey.end()) return nullptr;
  newestFirst.splice(newestFirst.begin(), newestFirst, found->second);
  return found->second->bytes;
}

void MemoryStore::write(const std::string &key, SharedBytes bytes) {
  const std::size_t size = footprint(bytes);
  if (size > capacity) return;
  const std::lock_guard lock(mutex);
  if (const auto old = byKey.find(key); old != byKey.end()) remove(old->second);
  while (used + size > capacity) remove(std::prev(newestFirst.end()));
  newestFirst.push_front({key, std::move(bytes)});
  used += size;
  byKey.emplace(newestFirst.front().key, newestFirst.begin());
}

void MemoryStore::remove(std::list<Item>::iterator item) {
  used -= footprint(item->bytes);
  byKey.erase(item->key);
  newestFirst.erase(item);
}

} // namespace gridkiln::artifact
