# Built only on request, with clang. README.md gives the commands.
option(NESPC_FUZZ "Build the libFuzzer target for the front end" OFF)
if(NESPC_FUZZ)
  target_compile_options(nespc_core PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_front front.c)
  target_link_libraries(fuzz_front PRIVATE nespc_core)
  target_link_options(fuzz_front PRIVATE -fsanitize=fuzzer)
else()
  # Keeps the file compiling, and gives clang-tidy its flags.
  add_library(fuzz_front_object OBJECT front.c)
  target_link_libraries(fuzz_front_object PRIVATE nespc_core)
endif()
