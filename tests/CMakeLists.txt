find_library(CMOCKA cmocka)
find_package(Python3 COMPONENTS Interpreter)
if(NOT CMOCKA OR NOT Python3_FOUND)
  message(STATUS "Tests are left out: they need cmocka and Python 3")
  return()
endif()

# The tests are not part of the default build: `cmake --build build --target tests` adds them.
add_custom_target(tests)
file(GLOB support CONFIGURE_DEPENDS unit/support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support})
target_link_libraries(test_support PUBLIC pipeline ${CMOCKA})
target_compile_definitions(test_support PUBLIC FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")

file(GLOB units CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${units})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} test_support)
  add_dependencies(tests ${name})
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# What was found may be a version manager's script, which takes longer to start than many a test does to run.
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import sys; print(sys.executable, end='')" OUTPUT_VARIABLE PYTHON)
configure_file(e2e/discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)

add_subdirectory(fuzz)
