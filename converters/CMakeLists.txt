perfconv_layer(converters compare trace proto)

# The HTML writer carries its page inside the program.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/html/page)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT html_page.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=html_page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/html/embed.cmake
  DEPENDS html/embed.cmake ${page_sources} VERBATIM)
target_sources(converters PRIVATE html_page.c)
