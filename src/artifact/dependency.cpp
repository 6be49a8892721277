#include "artifact/dependency.h"

#include "artifact/digest.h"
#include "gridkiln/error.h"
#include "support/files.h"

#include <sys/stat.h>

namespace gridkiln::artifact {

std::string stampOf(const std::string &path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  std::string stamp;
  for (const std::int64_t part : {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
                                  status.st_ctim.tv_sec, status.st_ctim.tv_nsec})
    stamp += "@" + std::to_string(part);
  return stamp;
}

bool isUnchanged(const Dependency &dependency) try {
  const std::string stamp = stampOf(dependency.path);
  if (stamp.empty() || dependency.digest.empty() || dependency.digest.starts_with('@'))
    return stamp == dependency.digest;
  return digest(support::readFile(dependency.path, SIZE_MAX)) == dependency.digest;
} catch (const Error &) {
  return false;
}

} // namespace gridkiln::artifact
