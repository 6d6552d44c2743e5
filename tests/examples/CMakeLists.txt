# Each example's own play tests.
file(GLOB play_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/main.test)
foreach(play_test ${play_tests})
  get_filename_component(folder ${play_test} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  add_test(NAME examples/${name} COMMAND nespc test ${folder})
endforeach()
