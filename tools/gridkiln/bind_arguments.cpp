// A struct takes several ARGs, and the command line does not say how many. Its type may not either: Rust passes
// `{u8, f64, [f32; 3], i16}` as `[4 x i64]`. So each parameter offers the ways that the next ARGs could fill it, the
// likeliest first, and we take the first combination that uses them all.
#include "bind_arguments.h"

#include "artifact/parameter_fields.h"

#include <algorithm>
#include <set>

namespace gridkiln::cli {
namespace {

using artifact::fieldsOf;
using Field = artifact::ParameterField;

using Arguments = std::span<const RunArgument>;

/// The first `count` ARGs fill a parameter, at these offsets.
struct Fit {
  std::shared_ptr<const std::vector<std::size_t>> offsets;
  std::size_t count;
};

std::size_t roundUp(std::size_t value, std::size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

/// An address and an integer stand for each other, and a 16-bit float may be given by its bits.
bool suits(const Field &field, const RunArgument &argument) {
  if (argument.value().size() != field.size) return false;
  return argument.isFloat() == (field.kind == ParameterKind::Float) || (field.size == 2 && !argument.isFloat());
}

std::optional<Fit> fitFieldByField(std::span<const Field> fields, Arguments arguments) {
  if (fields.empty() || fields.size() > arguments.size()) return std::nullopt;
  const auto offsets = std::make_shared<std::vector<std::size_t>>();
  for (const Field &field : fields) {
    if (!suits(field, arguments[offsets->size()])) return std::nullopt;
    offsets->push_back(field.offset);
  }
  return Fit{offsets, fields.size()};
}

/// Longest first. Integers in the type may be padding or hide anything, but each float and pointer needs its own ARG.
std::vector<Fit> fitsAsC(const Parameter &parameter, std::span<const Field> fields, Arguments arguments) {
  std::vector<Fit> fits;
  const auto offsets = std::make_shared<std::vector<std::size_t>>();
  const auto isTyped = [](const Field &field) { return field.kind != ParameterKind::Integer; };
  auto typed = std::ranges::find_if(fields, isTyped);
  std::size_t end = 0;
  std::size_t alignment = parameter.alignment;
  for (const RunArgument &argument : arguments) {
    const std::size_t size = argument.value().size();
    const std::size_t offset = roundUp(end, size);
    end = offset + size;
    if (end > parameter.size) break;
    if (typed != fields.end() && typed->offset < end) {
      if (typed->offset != offset || !suits(*typed, argument)) break;
      typed = std::find_if(typed + 1, fields.end(), isTyped);
    }
    offsets->push_back(offset);
    alignment = std::max(alignment, size);
    if (typed == fields.end() && roundUp(end, alignment) >= parameter.size) fits.push_back({offsets, offsets->size()});
  }
  std::ranges::reverse(fits);
  return fits;
}

class Binder {
public:
  Binder(const Kernel &kernel, Arguments arguments) : kernel(kernel), arguments(arguments) {
    for (const Parameter &parameter : kernel.parameters) {
      // No one ARG is as wide as an i128.
      const bool single = parameter.kind != ParameterKind::Aggregate && parameter.size <= 8;
      shapes.push_back(
          {single, single ? std::vector<Field>{{parameter.kind, 0, parameter.size}} : fieldsOf(parameter)});
    }
  }

  /// Depth first, with a stack of its own: a kernel may have thousands of parameters.
  std::vector<Placement> bind() {
    std::vector<Step> path = {stepAt(0, 0)};
    while (!path.empty()) {
      Step &step = path.back();
      if (path.size() > shapes.size() && step.first == arguments.size()) return placements(path);
      if (step.tried == step.fits.size()) {
        if (!furthest || path.size() - 1 > furthest->first) furthest = {path.size() - 1, step.first};
        path.pop_back();
        continue;
      }
      const std::size_t next = step.first + step.fits[step.tried++].count;
      if (visited.emplace(path.size(), next).second) path.push_back(stepAt(path.size(), next));
    }
    throw Error(ErrorKind::Usage, explain(furthest->first, furthest->second), {}, signature());
  }

private:
  struct Shape {
    bool single;
    std::vector<Field> fields;
  };

  struct Step {
    std::size_t first; ///< The parameter's first ARG.
    std::vector<Fit> fits = {};
    std::size_t tried = 0;
  };

  Step stepAt(std::size_t index, std::size_t first) const {
    if (index == shapes.size()) return {first};
    if (kernel.parameters[index].size == 0) return {first, {Fit{nullptr, 0}}};
    Step step = {first};
    const Arguments rest = arguments.subspan(first);
    if (!shapes[index].single) step.fits = fitsAsC(kernel.parameters[index], shapes[index].fields, rest);
    if (const auto exact = fitFieldByField(shapes[index].fields, rest)) step.fits.insert(step.fits.begin(), *exact);
    return step;
  }

  static std::vector<Placement> placements(std::span<const Step> path) {
    std::vector<Placement> result;
    for (std::size_t index = 0; index + 1 < path.size(); ++index) {
      const Fit &fit = path[index].fits[path[index].tried - 1];
      for (std::size_t part = 0; part < fit.count; ++part) result.push_back({index, (*fit.offsets)[part]});
    }
    return result;
  }

  std::string explain(std::size_t index, std::size_t first) const {
    const std::string ofKernel = " of kernel '" + kernel.name + "'";
    if (index == shapes.size())
      return "too many ARGs: " + arguments[first].describe() + " is past the last parameter" + ofKernel;
    const Parameter &parameter = kernel.parameters[index];
    const std::string named = "parameter " + std::to_string(index) +
                              (parameter.name.empty() ? "" : " '" + parameter.name + "'") + ofKernel + ", which is " +
                              parameter.type + " (" + std::to_string(parameter.size) + " bytes)";
    if (first == arguments.size()) return "too few ARGs: none is left for " + named;
    if (shapes[index].single) return arguments[first].describe() + " does not match " + named;
    return "the ARGs from " + arguments[first].describe() + " on do not fill " + named;
  }

  std::string signature() const {
    std::string types;
    for (const Parameter &parameter : kernel.parameters) types += (types.empty() ? "" : ", ") + parameter.type;
    return "the kernel takes (" + types + ")";
  }

  const Kernel &kernel;
  Arguments arguments;
  std::vector<Shape> shapes;
  /// Pairs of a parameter and its first ARG.
  std::set<std::pair<std::size_t, std::size_t>> visited;
  std::optional<std::pair<std::size_t, std::size_t>> furthest;
};

} // namespace

std::vector<Placement> bindArguments(const Kernel &kernel, std::span<const RunArgument> arguments) {
  return Binder(kernel, arguments).bind();
}

} // namespace gridkiln::cli
