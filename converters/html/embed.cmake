# Joins the page's markup, style and scripts, and writes them as a C array.
# usage: cmake -DPAGE=index.html -DSTYLE=style.css "-DSCRIPTS=a.js;b.js" -DOUTPUT=page.c -P embed.cmake
cmake_minimum_required(VERSION 3.18)

file(READ ${STYLE} style)
set(script "")
foreach(path IN LISTS SCRIPTS)
  file(READ ${path} text)
  string(APPEND script "${text}")
endforeach()

file(READ ${PAGE} page)
string(REPLACE "<style></style>" "<style>\n${style}</style>" page "${page}")
string(REPLACE "<script></script>" "<script>\n${script}</script>" page "${page}")

string(HEX "${page}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "const unsigned char html_page[] = {${bytes}0};\n")
