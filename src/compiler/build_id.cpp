#include "compiler/build_id.h"

#include "artifact/digest.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Program.h>

#include <link.h>

#include <span>

namespace gridkiln::compiler {
namespace {

std::string_view findIdNote(const char *notes, const Elf64_Phdr &segment) {
  const std::uint64_t alignment = segment.p_align == 8 ? 8 : 4;
  for (std::size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment.p_memsz;) {
    const auto &note = *reinterpret_cast<const Elf64_Nhdr *>(notes + at);
    const char *const owner = notes + at + sizeof note;
    const std::size_t content = llvm::alignTo(at + sizeof note + note.n_namesz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && std::string_view(owner, 3) == "GNU")
      return {notes + content, note.n_descsz};
    at = llvm::alignTo(content + note.n_descsz, alignment);
  }
  return {};
}

/// Read from memory, since the file may have been replaced since it was loaded.
template <class Function> std::string_view idOfFileWith(Function *function) {
  struct Search {
    std::uintptr_t address;
    std::string_view id;
  } search = {reinterpret_cast<std::uintptr_t>(function), {}};
  const auto visit = [](dl_phdr_info *file, std::size_t, void *data) {
    auto &search = *static_cast<Search *>(data);
    const std::span segments(file->dlpi_phdr, file->dlpi_phnum);
    const auto holdsIt = [&](const Elf64_Phdr &segment) {
      return segment.p_type == PT_LOAD && search.address - file->dlpi_addr - segment.p_vaddr < segment.p_memsz;
    };
    if (std::ranges::none_of(segments, holdsIt)) return 0;
    for (const Elf64_Phdr &segment : segments)
      if (segment.p_type == PT_NOTE && search.id.empty())
        search.id = findIdNote(reinterpret_cast<const char *>(file->dlpi_addr + segment.p_vaddr), segment);
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.id;
}

std::string readBuildId() {
  std::string all;
  for (const std::string_view id :
       {idOfFileWith(readBuildId), idOfFileWith(artifact::digest), idOfFileWith(llvm::sys::findProgramByName)}) {
    if (id.empty()) return {};
    all += id;
  }
  return all;
}

} // namespace

const std::string &buildId() {
  static const std::string &id = *new std::string(readBuildId());
  return id;
}

} // namespace gridkiln::compiler
