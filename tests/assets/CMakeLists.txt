foreach(name backgrounds in_nestopia maps sprites)
  add_executable(test_assets_${name} ${name}.c fixture.c)
  target_link_libraries(test_assets_${name} PRIVATE test_support)
  add_test(NAME assets/${name} COMMAND test_assets_${name})
endforeach()

# Prints how one file is read, for checks on files from elsewhere.
add_executable(read_asset read_asset.c)
target_link_libraries(read_asset PRIVATE nespc_core)
