// Precompiled leading includes, kept in this process and on disk.
#pragma once

#include "frontend/clang/run.h"

namespace gridkiln::frontend {

class HeaderCache {
public:
  using Entry = std::shared_ptr<const PrecompiledHeader>;

  /// The arguments must outlive it.
  HeaderCache(const Setting &setting, const Source &source, const LeadingIncludes &leading, bool usesDisk);

  /// Null unless one is kept whose files are unchanged, and which the job's defines would not have changed.
  Entry find() const;
  /// Its status tells whether the includes could be precompiled.
  Entry build() const;

  /// Directives that turn the defines which an entry was built with into the job's.
  std::string redefine(const PrecompiledHeader &entry) const;

private:
  std::string key(bool withDefines) const;
  Entry read(const std::string &key) const;
  bool suitsDefines(const PrecompiledHeader &entry) const;

  const Setting &setting;
  const LeadingIncludes &leading;
  const bool usesDisk;
  /// Beside the source, so that `#include "file"` finds the same files.
  std::string fileName;
};

} // namespace gridkiln::frontend
