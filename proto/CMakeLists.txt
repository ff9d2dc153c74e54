find_program(PROTOC_C protoc-c REQUIRED)
foreach(name profile simpleperf)
  add_custom_command(OUTPUT ${name}.pb-c.c ${name}.pb-c.h DEPENDS ${name}.proto
    COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. ${name}.proto VERBATIM)
endforeach()
add_library(proto STATIC profile.pb-c.c simpleperf.pb-c.c)
target_include_directories(proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(proto PUBLIC protobuf-c)
