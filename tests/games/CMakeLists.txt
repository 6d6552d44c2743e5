# Each game's play tests win it, lose it and pause it.
file(GLOB games CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/games/*/main.nsp)
foreach(game ${games})
  get_filename_component(folder ${game} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  add_test(NAME games/${name} COMMAND nespc test ${folder})
endforeach()
