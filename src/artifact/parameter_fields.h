#pragma once

#include "gridkiln/artifact.h"

namespace gridkiln::artifact {

/// A scalar inside a parameter.
struct ParameterField {
  ParameterKind kind;
  std::uint64_t offset;
  std::uint64_t size;
};

/// The scalars in a parameter, laid out as C would. Empty if its type is not spelled out, or if that layout does not
/// come to the parameter's size.
GRIDKILN_API std::vector<ParameterField> fieldsOf(const Parameter &parameter);

} // namespace gridkiln::artifact
