# Joins the page's markup, style and scripts, and writes them as a C array.
# usage: cmake -DPAGE=index.html "-DSTYLES=a.css;b.css" "-DSCRIPTS=a.js;b.js" -DOUTPUT=page.c -P embed.cmake
cmake_minimum_required(VERSION 3.18)

function(join result)
  set(joined "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

join(style ${STYLES})
join(script ${SCRIPTS})

file(READ ${PAGE} page)
string(REPLACE "<style></style>" "<style>\n${style}</style>" page "${page}")
string(REPLACE "<script></script>" "<script>\n${script}</script>" page "${page}")

string(HEX "${page}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "const unsigned char html_page[] = {${bytes}0};\n")
