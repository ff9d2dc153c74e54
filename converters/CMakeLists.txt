perfconv_layer(converters compare trace proto)

# The HTML writer carries its page inside the program. The scripts share one scope, and run in this order.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/html/page)
set(scripts
  model/functions.js model/profile.js model/format.js model/address.js model/steps.js model/tree.js
  model/selection.js model/costs.js model/lines.js model/graphs.js model/search.js model/lens.js model/colours.js
  model/activity.js model/scene.js
  views/dom.js views/table.js views/heading.js views/toolbar.js views/picker.js views/strip_canvas.js views/strip.js
  views/graph_canvas.js views/details.js views/graph.js views/menu.js views/function_panes.js views/lines_pane.js
  views/dock.js views/keys.js
  app.js)
set(styles theme.css layout.css tables.css overlays.css)
list(TRANSFORM scripts PREPEND ${page}/)
list(TRANSFORM styles PREPEND ${page}/style/)
add_custom_command(OUTPUT html_page.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page}/index.html "-DSTYLES=${styles}" "-DSCRIPTS=${scripts}"
          -DOUTPUT=html_page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/html/embed.cmake
  DEPENDS html/embed.cmake ${page}/index.html ${styles} ${scripts} VERBATIM)
target_sources(converters PRIVATE html_page.c)
