#include "runtime/drivers/opencl/spirv_interface.h"

#include "gridkiln/error.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>
#include <span>
#include <unordered_map>

namespace gridkiln::opencl {
namespace {

using Word = std::uint32_t;

constexpr Word magic = 0x07230203;
constexpr std::size_t headerWords = 5;

enum Opcode : Word {
  OpEntryPoint = 15,
  OpCapability = 17,
  OpTypeBool = 20,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpTypeVector = 23,
  OpTypeArray = 28,
  OpTypeStruct = 30,
  OpTypePointer = 32,
  OpTypeForwardPointer = 39,
  OpConstant = 43,
  OpFunction = 54,
  OpFunctionParameter = 55,
  OpFunctionEnd = 56,
  OpDecorate = 71,
};
constexpr Word workgroupStorage = 4, functionStorage = 7, packedDecoration = 10;

constexpr std::pair<Word, const char *> featureOfCapability[] = {
    {9, "fp16"}, {10, "fp64"}, {12, "atomic64"}, {38, "generic"}};

[[noreturn]] void refuse(const std::string &cause) {
  throw Error(ErrorKind::Input, "the artifact's code is not valid SPIR-V: " + cause);
}

struct Instruction {
  Word operator[](std::size_t index) const {
    if (index >= operands.size()) refuse("an instruction lacks an operand");
    return operands[index];
  }
  std::string text(std::size_t index) const {
    (void)(*this)[index];
    const auto *start = reinterpret_cast<const char *>(operands.data() + index);
    return {start, strnlen(start, (operands.size() - index) * sizeof(Word))};
  }

  Word opcode;
  std::span<const Word> operands;
};

/// Laid out as OpenCL C does.
struct Type {
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  ArgumentType asArgument = {ArgumentType::Value, size};
};

std::uint64_t roundUp(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

Type scalarOrVector(std::uint64_t size) { return {size, std::max<std::uint64_t>(size, 1)}; }

class Reader {
public:
  void read(const Instruction &words) {
    switch (words.opcode) {
    case OpCapability:
      for (const auto &[capability, feature] : featureOfCapability)
        if (words[0] == capability) result.features.emplace_back(feature);
      break;
    case OpEntryPoint:
      entries.emplace(words[1], words.text(2));
      break;
    case OpDecorate:
      if (words[1] == packedDecoration) packed.insert(words[0]);
      break;
    case OpConstant:
      constants[words[1]] = words[2];
      break;
    case OpFunction:
      function = words[1];
      inFunction = true;
      arguments.clear();
      break;
    case OpFunctionParameter:
      arguments.push_back(types[words[0]].asArgument);
      break;
    case OpFunctionEnd:
      for (auto [entry, end] = entries.equal_range(function); entry != end; ++entry)
        result.kernels[entry->second] = arguments;
      inFunction = false;
      break;
    default:
      readType(words);
    }
  }

  SpirvInterface finish() {
    if (inFunction || result.kernels.size() != entries.size()) refuse("it ends early");
    return std::move(result);
  }

private:
  void readType(const Instruction &words) {
    switch (words.opcode) {
    case OpTypeBool:
      types[words[0]] = scalarOrVector(1);
      break;
    case OpTypeInt:
    case OpTypeFloat:
      types[words[0]] = scalarOrVector(words[1] / 8);
      break;
    case OpTypeVector:
      types[words[0]] = scalarOrVector(types[words[1]].size * std::bit_ceil(std::uint64_t{words[2]}));
      break;
    case OpTypeArray:
      types[words[0]] = {types[words[1]].size * constants[words[2]], types[words[1]].alignment};
      break;
    case OpTypeStruct:
      types[words[0]] = structOf(words.operands.subspan(1), packed.contains(words[0]));
      break;
    case OpTypeForwardPointer:
      types[words[0]] = scalarOrVector(8);
      break;
    case OpTypePointer:
      // A pointer to private memory is how an aggregate is passed by value.
      types[words[0]] = {
          8, 8,
          words[1] == functionStorage
              ? ArgumentType{ArgumentType::Value, types[words[2]].size}
              : ArgumentType{words[1] == workgroupStorage ? ArgumentType::Shared : ArgumentType::Address, 8}};
      break;
    default:
      break;
    }
  }

  Type structOf(std::span<const Word> fields, bool isPacked) {
    std::uint64_t size = 0, alignment = 1;
    for (const Word id : fields) {
      const Type field = types[id];
      size = (isPacked ? size : roundUp(size, field.alignment)) + field.size;
      if (!isPacked) alignment = std::max(alignment, field.alignment);
    }
    return {roundUp(size, alignment), alignment};
  }

  SpirvInterface result;
  std::multimap<Word, std::string> entries;
  std::unordered_map<Word, Type> types;
  std::unordered_map<Word, Word> constants;
  std::set<Word> packed;
  Word function = 0;
  bool inFunction = false;
  std::vector<ArgumentType> arguments;
};

} // namespace

unsigned spirvVersionOf(std::string_view code) {
  Word header[headerWords] = {};
  if (code.size() >= sizeof header) std::memcpy(header, code.data(), sizeof header);
  return header[0] == magic ? 10 * (header[1] >> 16 & 0xff) + (header[1] >> 8 & 0xff) : 0;
}

SpirvInterface readInterface(std::string_view code) {
  if (spirvVersionOf(code) == 0) refuse("it has no header");
  if (code.size() % sizeof(Word) != 0) refuse("it ends early");
  std::vector<Word> words(code.size() / sizeof(Word));
  std::memcpy(words.data(), code.data(), code.size());
  Reader reader;
  for (std::span<const Word> rest = std::span(words).subspan(headerWords); !rest.empty();) {
    const std::size_t count = rest[0] >> 16;
    if (count == 0 || count > rest.size()) refuse(count == 0 ? "an instruction has no length" : "it ends early");
    reader.read({rest[0] & 0xffff, rest.subspan(1, count - 1)});
    rest = rest.subspan(count);
  }
  return reader.finish();
}

} // namespace gridkiln::opencl
