pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC PROJECT_DIR="${PROJECT_SOURCE_DIR}" NESPC_PATH="${PROJECT_BINARY_DIR}/nespc")
target_link_libraries(test_support PUBLIC nespc_core PkgConfig::CMOCKA)

# Each unit/NAME.c is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND test_${name})
endforeach()

# Any other suite is a folder with its own CMakeLists.txt.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
