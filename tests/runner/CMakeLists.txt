add_executable(run_programs run_programs.c notes.c)
target_link_libraries(run_programs PRIVATE test_support)

# One test for each folder of ../programs; its loose files share another.
set(root ${PROJECT_SOURCE_DIR}/tests/programs)
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${root} ${root}/*)
foreach(entry ${entries})
  if(IS_DIRECTORY ${root}/${entry})
    add_test(NAME programs/${entry} COMMAND run_programs ${root}/${entry})
  elseif(entry MATCHES "\\.nsp$")
    list(APPEND loose ${root}/${entry})
  endif()
endforeach()
add_test(NAME programs COMMAND run_programs ${loose})
