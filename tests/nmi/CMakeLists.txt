add_executable(nmi nmi.c)
target_link_libraries(nmi PRIVATE test_support)
add_test(NAME nmi/every_instruction COMMAND nmi)
