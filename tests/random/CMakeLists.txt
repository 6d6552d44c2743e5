file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|self_test)\\.c$")
add_library(random_checker STATIC ${sources})
target_link_libraries(random_checker PUBLIC test_support)

add_executable(random_programs main.c)
target_link_libraries(random_programs PRIVATE random_checker)
add_test(NAME random/programs COMMAND random_programs --stop 3 1 150)

file(GLOB regressions CONFIGURE_DEPENDS regressions/*.nsp)
add_test(NAME random/regressions COMMAND random_programs --shrink 0 ${regressions})

add_executable(random_self_test self_test.c)
target_link_libraries(random_self_test PRIVATE random_checker)
add_test(NAME random/self_test COMMAND random_self_test)
