find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS gridkiln/*.cpp)
add_executable(gridkiln ${sources}
  $<TARGET_OBJECTS:gridkiln-compiler-objects> $<TARGET_OBJECTS:gridkiln-device-objects>)
target_link_libraries(gridkiln PRIVATE
  gridkiln-runtime-objects CLI11::CLI11 nlohmann_json::nlohmann_json ${GRIDKILN_LLVM_LIBRARIES})
target_compile_definitions(gridkiln PRIVATE GRIDKILN_VERSION="${PROJECT_VERSION}")
target_precompile_headers(gridkiln PRIVATE <CLI/CLI.hpp>)
# The commands are glue around large header-only libraries.
target_compile_options(gridkiln PRIVATE -O1)
# Start-up is a large part of a small compile: leave the loader no relocations and few libraries.
if(NOT GRIDKILN_SANITIZE)
  target_link_options(gridkiln PRIVATE -no-pie -static-libstdc++ -static-libgcc)
endif()
