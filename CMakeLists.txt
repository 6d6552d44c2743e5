cmake_minimum_required(VERSION 3.20)
project(nespc VERSION 0.1.0 DESCRIPTION "A compiler from NES Pascal to NES ROMs" LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard against miscompiles, so release builds keep them.
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(NESPC_WERROR "Treat warnings as errors" OFF)
option(NESPC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(NESPC_TESTS "Build the tests, which need cmocka" OFF)

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -ffp-contract=off
                    $<$<BOOL:${NESPC_WERROR}>:-Werror>)
add_compile_definitions(_XOPEN_SOURCE=700)
if(NESPC_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET jansson expat libpng zlib libzstd)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} runtime/* docs/errors/* templates/*)
add_executable(embed cmake/embed.c)
add_custom_command(OUTPUT embedded_files.c
                   COMMAND embed ${PROJECT_BINARY_DIR}/embedded_files.c ${embedded_files}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                   DEPENDS embed ${embedded_files})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$")
add_library(nespc_core STATIC ${sources} embedded_files.c)
target_include_directories(nespc_core PUBLIC src)
target_compile_definitions(nespc_core PUBLIC NESPC_VERSION="${PROJECT_VERSION}")
target_link_libraries(nespc_core PUBLIC PkgConfig::LIBRARIES m)

add_executable(nespc src/cli/main.c)
target_link_libraries(nespc PRIVATE nespc_core)

add_executable(measure EXCLUDE_FROM_ALL bench/measure.c)
target_link_libraries(measure PRIVATE nespc_core)

if(NESPC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Packaging.cmake)
