add_library(runtime_rig STATIC rig.c art.c)
target_link_libraries(runtime_rig PUBLIC test_support)

foreach(name metasprites pool geometry background publishing footprint)
  add_executable(test_runtime_${name} ${name}.c)
  target_link_libraries(test_runtime_${name} PRIVATE runtime_rig)
  add_test(NAME runtime/${name} COMMAND test_runtime_${name})
endforeach()

add_executable(runtime_figures figures.c)
target_link_libraries(runtime_figures PRIVATE runtime_rig)
