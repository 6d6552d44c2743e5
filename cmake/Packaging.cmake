# `cmake --install build`, and `cpack --config build/CPackConfig.cmake` for a .deb and a tarball.
include(GNUInstallDirs)

set(described ${PROJECT_BINARY_DIR}/described)
file(MAKE_DIRECTORY ${described})
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-DNESPC=$<TARGET_FILE:nespc>\"
                              -P \"${CMAKE_CURRENT_LIST_DIR}/describe.cmake\"
                              WORKING_DIRECTORY \"${described}\" COMMAND_ERROR_IS_FATAL ANY)")

install(TARGETS nespc)
install(FILES ${described}/nespc.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${described}/nespc DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${described}/_nespc DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${described}/nespc.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs editors examples TYPE DOC REGEX "\\.(nes|dbg|asm|cfg|actual\\.png)$" EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The nespc project")
set(CPACK_PACKAGE_DESCRIPTION "nespc compiles NES Pascal, with its art and music, to NES ROMs. It also tests,
profiles and takes screenshots of them on a built-in console.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME nespc-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cc65, fceux | nestopia")
include(CPack)
