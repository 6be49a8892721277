#include "targets/cpu/image_writer.h"

#include "gridkiln/error.h"
#include "runtime/drivers/cpu/abi.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <set>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

template <typename T> T checked(Expected<T> value) {
  if (!value) throw Error(ErrorKind::Input, "cannot read the generated object: " + toString(value.takeError()));
  return std::move(*value);
}

template <typename T> void appendBytes(std::string &image, const T &value) {
  image.append(reinterpret_cast<const char *>(&value), sizeof value);
}

void checkImports(const object::ObjectFile &file) {
  for (const object::SymbolRef &symbol : file.symbols()) {
    const StringRef name = checked(symbol.getName());
    if ((checked(symbol.getFlags()) & object::SymbolRef::SF_Undefined) && !name.empty() && !findImport(name))
      throw Error(ErrorKind::Input,
                  "the CPU device does not support an operation that needs the routine '" + name.str() + "'");
  }
}

/// DWARF's lines and inlining records, resolved now so that the runtime needs no reader for them.
struct LineTable {
  void read(const object::ObjectFile &file) {
    const auto text = find_if(file.sections(), [](const object::SectionRef &section) { return section.isText(); });
    const std::unique_ptr<DWARFContext> dwarf = DWARFContext::create(file);
    std::set<std::uint32_t> addresses;
    for (const auto &unit : dwarf->compile_units())
      if (const DWARFDebugLine::LineTable *table = dwarf->getLineTableForUnit(unit.get()))
        for (const DWARFDebugLine::Row &row : table->Rows) addresses.insert(row.Address.Address);

    const DILineInfoSpecifier wanted(DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, DINameKind::ShortName);
    for (const std::uint32_t address : addresses) {
      const DIInliningInfo chain = dwarf->getInliningInfoForAddress({address, text->getIndex()}, wanted);
      for (unsigned i = 0; i < chain.getNumberOfFrames(); ++i) {
        const DILineInfo &frame = chain.getFrame(i);
        rows.push_back({address, offsetOf(frame.FunctionName), offsetOf(frame.FileName), frame.Line, frame.Column});
      }
      if (chain.getNumberOfFrames() == 0) rows.push_back({address, 0, 0, 0, 0});
    }
  }

  std::uint32_t offsetOf(StringRef name) {
    const auto [entry, isNew] = offsets.try_emplace(name, names.size());
    if (isNew) names += name.str() + '\0';
    return entry->second;
  }

  std::vector<LineRow> rows;
  std::string names;
  StringMap<std::uint32_t> offsets;
};

} // namespace

std::string makeImage(std::string object, std::uint32_t processorLevel, bool withLines) {
  LineTable lines;
  {
    const auto file = checked(object::ObjectFile::createELFObjectFile({object, "object"}));
    checkImports(*file);
    if (withLines) lines.read(*file);
  }
  const ImageFooter footer = {
      .objectBytes = object.size(), .lineBytes = lines.rows.size() * sizeof(LineRow), .processorLevel = processorLevel};
  for (const LineRow &row : lines.rows) appendBytes(object, row);
  object += lines.names;
  appendBytes(object, footer);
  return object;
}

} // namespace gridkiln::cpu
