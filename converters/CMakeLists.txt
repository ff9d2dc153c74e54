perfconv_layer(converters views trace proto)

# The HTML writer carries its page inside the program. The scripts share one scope, and run in this order.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/html/page)
set(scripts profile.js frames.js lens.js canvas.js panels.js app.js)
list(TRANSFORM scripts PREPEND ${page}/)
add_custom_command(OUTPUT html_page.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page}/index.html -DSTYLE=${page}/style.css "-DSCRIPTS=${scripts}"
          -DOUTPUT=html_page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/html/embed.cmake
  DEPENDS html/embed.cmake ${page}/index.html ${page}/style.css ${scripts} VERBATIM)
target_sources(converters PRIVATE html_page.c)
