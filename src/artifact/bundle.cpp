// A bundle's file. docs/bundles.md specifies it.
#include "gridkiln/bundle.h"

#include "artifact/envelope.h"
#include "artifact/fields.h"
#include "support/files.h"

namespace gridkiln {
namespace {

/// Raised only by a change that a new field cannot express.
constexpr std::uint32_t formatVersion = 1;
constexpr std::size_t maxBundleBytes = std::size_t{2} << 30;
constexpr std::string_view signature = "\x89GKB\r\n\x1a\n";

struct Contents {
  std::uint32_t version;
  std::vector<Artifact> variants;
};

} // namespace

template <>
inline constexpr std::tuple artifact::fields<Contents> = {
    Field{"version", &Contents::version},
    Field{"variants", &Contents::variants},
};

namespace {

/// It comes first, so that it can be read whatever a later version does with the rest.
void checkVersion(std::string_view encoded) {
  if (artifact::takeChunk(encoded) != "version") throw artifact::Unreadable{"has no version"};
  const auto version = artifact::decodeNumber<std::uint32_t>(artifact::takeChunk(encoded));
  if (version > formatVersion)
    throw artifact::Unreadable{"has version " + std::to_string(version) + ", and this release reads up to " +
                                   std::to_string(formatVersion),
                               true};
}

} // namespace

// A transfer as text changes the signature's second half, which makes a damaged bundle and not another kind of file.
bool Bundle::isBundle(std::string_view bytes) { return bytes.starts_with(signature.substr(0, 4)); }

Bundle Bundle::fromBytes(std::string_view bytes, const std::string &name) try {
  if (!isBundle(bytes))
    throw Error(ErrorKind::Input, "this is not a Gridkiln bundle", {name}, "make one with `gridkiln bundle`");
  const std::string_view encoded = artifact::unseal(signature, bytes);
  checkVersion(encoded);
  Contents contents = {};
  artifact::decode(encoded, contents);
  return {std::move(contents.variants)};
} catch (const artifact::Unreadable &problem) {
  if (problem.isNewer)
    throw Error(ErrorKind::Input, "the bundle is from a newer Gridkiln: it " + problem.cause, {name},
                "update Gridkiln, or make the bundle again with this release");
  throw Error(ErrorKind::Input, "the bundle is damaged: it " + problem.cause, {name});
}

Bundle Bundle::fromFile(const std::filesystem::path &path) {
  return fromBytes(support::readFile(path, maxBundleBytes), path.string());
}

std::string Bundle::toBytes() const { return artifact::seal(signature, Contents{formatVersion, variants}); }

void Bundle::save(const std::filesystem::path &path) const { support::writeFile(path, toBytes()); }

} // namespace gridkiln
