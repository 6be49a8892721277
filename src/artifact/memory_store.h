#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace gridkiln::artifact {

using SharedBytes = std::shared_ptr<const std::string>;

/// Bytes by key, up to a size; the least recently used go first.
class MemoryStore {
public:
  explicit MemoryStore(std::size_t capacity) : capacity(capacity) {}

  /// Null if there are none.
  SharedBytes read(const std::string &key);
  void write(const std::string &key, SharedBytes bytes);

private:
  struct Item {
    std::string key;
    SharedBytes bytes;
  };

  void remove(std::list<Item>::iterator item);

  const std::size_t capacity;
  std::mutex mutex;
  std::size_t used = 0;
  std::list<Item> newestFirst;
  std::unordered_map<std::string_view, std::list<Item>::iterator> byKey;
};

} // namespace gridkiln::artifact
