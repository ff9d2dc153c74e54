include(GNUInstallDirs)

install(TARGETS perfconv)
install(FILES ${PROJECT_BINARY_DIR}/perf_to_profile TYPE BIN) # a link to perfconv
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

# The man page and the completion are templates, filled in from the tables that the program itself runs on.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_executable(fill_template fill_template.c ${PROJECT_SOURCE_DIR}/src/cli/option_table.c)
  target_link_libraries(fill_template converters)
  foreach(file perfconv.1 perfconv.bash)
    add_custom_command(OUTPUT ${file} DEPENDS fill_template ${file}.in
      COMMAND fill_template ${CMAKE_CURRENT_SOURCE_DIR}/${file}.in ${file} VERBATIM)
  endforeach()
  add_custom_target(manual ALL DEPENDS perfconv.1 perfconv.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfconv.1 perf_to_profile.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfconv.bash RENAME perfconv
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(CPACK_PACKAGE_CONTACT "The perfconv developers" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
if(PERFCONV_STATIC)
  set(CPACK_GENERATOR TGZ)
  string(APPEND CPACK_PACKAGE_FILE_NAME -static)
else()
  set(CPACK_GENERATOR DEB TGZ)
endif()
set(CPACK_PACKAGE_DESCRIPTION
"perfconv turns a perf.data file into pprof, folded stacks, flame graphs,
Chrome traces, speedscope files and reports, with no need for perf.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf, libdebuginfod1, libarchive13")
include(CPack)
