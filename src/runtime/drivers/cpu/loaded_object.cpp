// Memory holds a jump slot for each symbol, the code, the constants, and then the variables. The host's functions may
// lie anywhere, so calls reach them through the slots, which also serve as the global offset table.
#include "runtime/drivers/cpu/loaded_object.h"

#include "gridkiln/error.h"
#include "runtime/drivers/cpu/abi.h"

#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace gridkiln::cpu {
namespace {

struct JumpSlot {
  std::array<std::uint8_t, 8> code = {0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc}; // jmp *target(%rip)
  std::uintptr_t target = 0;
};

constexpr std::size_t reach = std::size_t{1} << 31; // Of a 32-bit displacement.

void require(bool condition) {
  if (!condition) throw Error(ErrorKind::Input, "the CPU image is damaged");
}

} // namespace

class Linker {
public:
  Linker(std::string_view elf, LoadedObject &loaded) : elf(elf), loaded(loaded) {}

  void run() {
    const Elf64_Ehdr header = read<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
    require(elf.starts_with(ELFMAG) && header.e_type == ET_REL && header.e_machine == EM_X86_64);
    sections = read<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    require(table != sections.end() && table->sh_link < sections.size());
    symbols = read<Elf64_Sym>(table->sh_offset, table->sh_size);
    names = bytes(sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
    require(header.e_shstrndx < sections.size());
    sectionNames = bytes(sections[header.e_shstrndx].sh_offset, sections[header.e_shstrndx].sh_size);

    placeSections();
    bindSymbols();
    for (const Elf64_Shdr &section : sections)
      if (section.sh_type == SHT_RELA && isLoaded(section.sh_info))
        for (const Elf64_Rela &relocation : read<Elf64_Rela>(section.sh_offset, section.sh_size))
          relocate(sections[section.sh_info], relocation);
    if (mprotect(base, readOnlyBytes, PROT_READ | PROT_EXEC) != 0)
      throw Error(ErrorKind::Unavailable, "this process may not make memory executable, which the CPU device needs");
  }

private:
  std::string_view bytes(std::uint64_t offset, std::uint64_t size) const {
    require(offset <= elf.size() && size <= elf.size() - offset);
    return elf.substr(offset, size);
  }

  template <typename T> std::vector<T> read(std::uint64_t offset, std::uint64_t size) const {
    const std::string_view source = bytes(offset, size);
    std::vector<T> items(size / sizeof(T));
    source.copy(reinterpret_cast<char *>(items.data()), items.size() * sizeof(T));
    return items;
  }

  bool isLoaded(std::size_t index) const { return index < sections.size() && (sections[index].sh_flags & SHF_ALLOC); }

  /// Constants that hold addresses are marked writable only to be relocated. The kernels' entries are among them, and
  /// the runtime trusts those, so a kernel that overruns a variable must not reach them.
  bool holdsVariables(const Elf64_Shdr &section) const {
    require(section.sh_name < sectionNames.size());
    return (section.sh_flags & SHF_WRITE) && !sectionNames.substr(section.sh_name).starts_with(".data.rel.ro");
  }

  /// Leaves each section's offset in its `sh_addr`.
  void placeSections() {
    std::size_t end = symbols.size() * sizeof(JumpSlot);
    std::size_t alignment = pageBytes;
    for (const bool writable : {false, true}) {
      if (writable) readOnlyBytes = end = roundUp(end, pageBytes);
      for (Elf64_Shdr &section : sections) {
        if (!(section.sh_flags & SHF_ALLOC) || writable != holdsVariables(section)) continue;
        require(section.sh_size < reach && section.sh_addralign < reach);
        alignment = std::max<std::size_t>(alignment, std::bit_ceil(section.sh_addralign));
        section.sh_addr = roundUp(end, std::bit_ceil(section.sh_addralign));
        end = section.sh_addr + section.sh_size;
      }
    }
    require(end < reach);
    const Mapping &memory = loaded.memory.emplace(end + alignment - pageBytes);
    base = reinterpret_cast<std::byte *>(roundUp(reinterpret_cast<std::uintptr_t>(memory.begin()), alignment));
    for (const Elf64_Shdr &section : sections) {
      if ((section.sh_flags & SHF_ALLOC) && section.sh_type != SHT_NOBITS)
        bytes(section.sh_offset, section.sh_size).copy(reinterpret_cast<char *>(base + section.sh_addr), reach);
      if ((section.sh_flags & SHF_ALLOC) && (section.sh_flags & SHF_EXECINSTR) && !loaded.code) {
        loaded.code = base + section.sh_addr;
        loaded.codeBytes = section.sh_size;
      }
    }
  }

  JumpSlot *slot(std::size_t symbol) const { return reinterpret_cast<JumpSlot *>(base) + symbol; }

  void bindSymbols() {
    for (std::size_t i = 1; i < symbols.size(); ++i) {
      const Elf64_Sym &symbol = symbols[i];
      require(symbol.st_name < names.size());
      const std::string_view name = names.substr(symbol.st_name, names.find('\0', symbol.st_name) - symbol.st_name);
      void *address = nullptr;
      if (symbol.st_shndx == SHN_UNDEF) {
        address = findImport(name);
        if (!address && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
          throw Error(ErrorKind::Input, "the CPU image needs '" + std::string(name) + "', which this system lacks");
      } else if (isLoaded(symbol.st_shndx)) {
        address = base + sections[symbol.st_shndx].sh_addr + symbol.st_value;
        if (name.starts_with(exportPrefix)) loaded.exports.emplace(name.substr(exportPrefix.size()), address);
      }
      *slot(i) = {.target = reinterpret_cast<std::uintptr_t>(address)};
    }
  }

  void relocate(const Elf64_Shdr &section, const Elf64_Rela &relocation) const {
    const std::size_t symbol = ELF64_R_SYM(relocation.r_info);
    require(symbol < symbols.size() && relocation.r_offset < section.sh_size);
    std::byte *place = base + section.sh_addr + relocation.r_offset;
    const auto here = reinterpret_cast<std::uintptr_t>(place);
    const auto jump = reinterpret_cast<std::uintptr_t>(slot(symbol));
    const std::uintptr_t target = slot(symbol)->target;
    const auto write = [&](std::uint64_t value, std::size_t size) {
      require(size <= section.sh_size - relocation.r_offset);
      value += relocation.r_addend;
      std::memcpy(place, &value, size);
    };
    switch (ELF64_R_TYPE(relocation.r_info)) {
    case R_X86_64_64:
      return write(target, 8);
    case R_X86_64_32:
    case R_X86_64_32S:
      return write(target, 4);
    case R_X86_64_16:
      return write(target, 2);
    case R_X86_64_8:
      return write(target, 1);
    case R_X86_64_PC64:
      return write(target - here, 8);
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
      return write((symbols[symbol].st_shndx == SHN_UNDEF ? jump : target) - here, 4);
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
      return write(jump + offsetof(JumpSlot, target) - here, 4);
    default:
      require(false);
    }
  }

  std::string_view elf;
  LoadedObject &loaded;
  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;
  std::string_view names, sectionNames;
  std::byte *base = nullptr;
  std::size_t readOnlyBytes = 0;
};

LoadedObject::LoadedObject(std::string_view elf) { Linker(elf, *this).run(); }

void *LoadedObject::find(std::string_view symbol) const {
  const auto found = exports.find(symbol);
  return found == exports.end() ? nullptr : found->second;
}

} // namespace gridkiln::cpu
