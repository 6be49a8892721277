# Flags and folders common to every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-ffunction-sections;-fdata-sections>")
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,noexecstack)
# Lets ccache serve files that use a precompiled header.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")

if(GRIDKILN_SANITIZE)
  add_compile_options(-fsanitize=${GRIDKILN_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all
                      "$<$<COMPILE_LANGUAGE:CXX>:-O1;-gline-tables-only>")
  # LLVM's inline allocators would poison memory that its libraries, built without the sanitizer, never unpoison.
  add_compile_definitions(__asan_poison_memory_region=__asan_unpoison_memory_region)
  add_link_options(-fsanitize=${GRIDKILN_SANITIZE} -fno-sanitize=vptr)
endif()

find_package(Threads REQUIRED)
