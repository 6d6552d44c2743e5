file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(random_programs ${sources})
target_link_libraries(random_programs PRIVATE test_support)
add_test(NAME random/programs COMMAND random_programs --stop 3 1 200)

file(GLOB regressions CONFIGURE_DEPENDS regressions/*.nsp)
add_test(NAME random/regressions COMMAND random_programs --shrink 0 ${regressions})
