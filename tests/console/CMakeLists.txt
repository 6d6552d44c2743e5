# The Nestopia core, for support/nestopia.c.
find_library(NESTOPIA_CORE nestopia_libretro.so PATH_SUFFIXES libretro REQUIRED)
find_path(LIBRETRO_INCLUDE libretro.h PATH_SUFFIXES libretro-common REQUIRED)
target_include_directories(test_support SYSTEM PRIVATE ${LIBRETRO_INCLUDE})
# It has no soname and no "lib" prefix, so the linker is given its exact file name.
get_filename_component(core_folder ${NESTOPIA_CORE} DIRECTORY)
target_link_directories(test_support INTERFACE ${core_folder})
target_link_libraries(test_support PRIVATE -l:nestopia_libretro.so)

foreach(name cpu ppu)
  add_executable(test_console_${name} ${name}.c handmade.c)
  target_link_libraries(test_console_${name} PRIVATE test_support)
  add_test(NAME console/${name} COMMAND test_console_${name})
endforeach()

add_executable(console_trace trace.c)
target_link_libraries(console_trace PRIVATE nespc_core)
