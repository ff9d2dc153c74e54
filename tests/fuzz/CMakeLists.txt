# With PERFCONV_FUZZ each target is a libFuzzer program, for scripts/fuzz, and its test replays the seeds and
# every input that once made it fail. Without it the targets are only compiled.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
add_library(fuzz_support STATIC EXCLUDE_FROM_ALL fuzz.c)
target_link_libraries(fuzz_support PUBLIC pipeline)
target_compile_definitions(fuzz_support PUBLIC FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")

if(NOT PERFCONV_FUZZ)
  target_sources(fuzz_support PRIVATE ${sources})
  add_dependencies(tests fuzz_support)
  return()
endif()

add_custom_target(fuzzers)
add_dependencies(tests fuzzers)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} fuzz_support -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
  add_test(NAME fuzz/${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py
           ${name} ${CMAKE_CURRENT_BINARY_DIR}/seeds/${name} --replay $<TARGET_FILE:${name}>)
endforeach()
