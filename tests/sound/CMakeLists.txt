add_library(sound_rig STATIC model.c rig.c random_module.c)
target_link_libraries(sound_rig PUBLIC test_support)

foreach(name reader player audio)
  add_executable(test_sound_${name} ${name}.c)
  target_link_libraries(test_sound_${name} PRIVATE sound_rig)
  add_test(NAME sound/${name} COMMAND test_sound_${name})
endforeach()

add_executable(sound_figures figures.c)
target_link_libraries(sound_figures PRIVATE sound_rig)
