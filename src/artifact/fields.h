// The stored form of an artifact. Bundles keep it for good: never change a name here or renumber an enumeration, and
// give a new member a zero or empty value that means "as before". List it in docs/bundles.md too.
#pragma once

#include "artifact/dependency.h"
#include "artifact/encoding.h"
#include "gridkiln/artifact.h"

namespace gridkiln::artifact {

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

template <> inline bool isEnumerator(Format value) {
  switch (value) {
  case Format::Llvm:
  case Format::Assembly:
  case Format::Object:
  case Format::SourceIr:
    return true;
  }
  return false;
}

template <> inline bool isEnumerator(ParameterKind value) {
  switch (value) {
  case ParameterKind::Integer:
  case ParameterKind::Float:
  case ParameterKind::Pointer:
  case ParameterKind::Aggregate:
    return true;
  }
  return false;
}

template <> inline bool isEnumerator(Severity value) {
  switch (value) {
  case Severity::Warning:
  case Severity::Error:
  case Severity::Note:
    return true;
  }
  return false;
}

#pragma GCC diagnostic pop

template <>
inline constexpr std::tuple fields<Dependency> = {
    Field{"path", &Dependency::path},
    Field{"digest", &Dependency::digest},
};

template <>
inline constexpr std::tuple fields<SourceLocation> = {
    Field{"file", &SourceLocation::file},
    Field{"line", &SourceLocation::line},
    Field{"column", &SourceLocation::column},
};

template <>
inline constexpr std::tuple fields<Frame> = {
    Field{"function", &Frame::function},
    Field{"location", &Frame::location},
};

template <>
inline constexpr std::tuple fields<Diagnostic> = {
    Field{"severity", &Diagnostic::severity},     Field{"message", &Diagnostic::message},
    Field{"location", &Diagnostic::location},     Field{"callChain", &Diagnostic::callChain},
    Field{"sourceLine", &Diagnostic::sourceLine}, Field{"hint", &Diagnostic::hint},
};

template <>
inline constexpr std::tuple fields<Parameter> = {
    Field{"name", &Parameter::name},     Field{"type", &Parameter::type}, Field{"kind", &Parameter::kind},
    Field{"offset", &Parameter::offset}, Field{"size", &Parameter::size}, Field{"alignment", &Parameter::alignment},
};

template <>
inline constexpr std::tuple fields<Resources> = {
    Field{"registers", &Resources::registers},
    Field{"stackBytes", &Resources::stackBytes},
    Field{"spillStoreBytes", &Resources::spillStoreBytes},
    Field{"spillLoadBytes", &Resources::spillLoadBytes},
};

template <>
inline constexpr std::tuple fields<LaunchBounds> = {
    Field{"maxThreads", &LaunchBounds::maxThreads},
    Field{"exactBlock", &LaunchBounds::exactBlock},
    Field{"minBlocks", &LaunchBounds::minBlocks},
    Field{"maxRegisters", &LaunchBounds::maxRegisters},
};

template <>
inline constexpr std::tuple fields<Kernel> = {
    Field{"name", &Kernel::name},
    Field{"symbol", &Kernel::symbol},
    Field{"parameters", &Kernel::parameters},
    Field{"bounds", &Kernel::bounds},
    Field{"sharedBytes", &Kernel::sharedBytes},
    Field{"resources", &Kernel::resources},
    Field{"takesState", &Kernel::takesState},
    Field{"takesSeed", &Kernel::takesSeed},
    Field{"vectorLanes", &Kernel::vectorLanes},
    Field{"scalarReason", &Kernel::scalarReason},
};

template <>
inline constexpr std::tuple fields<Global> = {
    Field{"name", &Global::name},
    Field{"symbol", &Global::symbol},
    Field{"size", &Global::size},
};

template <>
inline constexpr std::tuple fields<Artifact> = {
    Field{"target", &Artifact::target},
    Field{"format", &Artifact::format},
    Field{"code", &Artifact::code},
    Field{"kernels", &Artifact::kernels},
    Field{"globals", &Artifact::globals},
    Field{"initializer", &Artifact::initializer},
    Field{"warnings", &Artifact::warnings},
    Field{"loweredNames", &Artifact::loweredNames},
    Field{"launchesKernels", &Artifact::launchesKernels},
};

} // namespace gridkiln::artifact
