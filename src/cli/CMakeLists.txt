file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(perfconv ${sources})
target_link_libraries(perfconv pipeline record terminal)
set_target_properties(perfconv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET perfconv POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink perfconv ${PROJECT_BINARY_DIR}/perf_to_profile)
