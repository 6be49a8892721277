find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS gridkiln/*.cpp)
add_executable(gridkiln ${sources}
  $<TARGET_OBJECTS:gridkiln-compiler-objects> $<TARGET_OBJECTS:gridkiln-device-objects>)
target_link_libraries(gridkiln PRIVATE
  gridkiln-runtime-objects gridkiln-llvm-headers CLI11::CLI11 ${GRIDKILN_LLVM_LIBRARIES})
target_compile_definitions(gridkiln PRIVATE GRIDKILN_VERSION="${PROJECT_VERSION}")
# Start-up is a large part of a small compile: leave the loader no relocations and few libraries.
if(NOT GRIDKILN_SANITIZE)
  target_link_options(gridkiln PRIVATE -no-pie -static-libstdc++ -static-libgcc)
endif()
