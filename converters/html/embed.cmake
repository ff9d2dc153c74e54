# Puts into the page the styles and the module that it names, with all that this imports, and writes it as a C array.
# usage: cmake -DPAGE=FOLDER -DOUTPUT=page.c -P embed.cmake
#
# A module in an offline file cannot import another, so each becomes a function that returns its exports. These forms
# are understood, at the start of a line:
#     import { a, b } from "./other.js";
#     export function, export async function, export class, export const
cmake_minimum_required(VERSION 3.18)

# Appends a module to `script`, after those that it imports. Further arguments are the modules that led to it.
function(link_module path)
  if(path IN_LIST ARGN)
    message(FATAL_ERROR "The page's modules import each other in a circle: ${ARGN};${path}")
  endif()
  string(FIND "${script}" "\nmodules[\"${path}\"] =" linked)
  if(linked GREATER -1)
    return()
  endif()
  file(READ ${PAGE}/${path} text)
  get_filename_component(folder ${PAGE}/${path} DIRECTORY)
  while(text MATCHES "\nimport ({[A-Za-z0-9_, \n]+}) from \"([^\"]+)\"")
    get_filename_component(imported ${folder}/${CMAKE_MATCH_2} ABSOLUTE)
    file(RELATIVE_PATH imported ${PAGE} ${imported})
    string(REPLACE "${CMAKE_MATCH_0}" "\nconst ${CMAKE_MATCH_1} = modules[\"${imported}\"]" text "${text}")
    link_module(${imported} ${ARGN} ${path})
  endwhile()

  set(export "\nexport (function|async function|class|const) ([A-Za-z0-9_]+)")
  string(REGEX MATCHALL "${export}" names "${text}")
  list(TRANSFORM names REPLACE "${export}" "\\2")
  list(JOIN names ", " names)
  string(REGEX REPLACE "${export}" "\n\\1 \\2" text "${text}")
  if(text MATCHES "\n((import|export) [^\n]*)")
    message(FATAL_ERROR "${path}: embed.cmake does not understand this form: ${CMAKE_MATCH_1}")
  endif()
  # Types are for tsc alone.
  string(REGEX REPLACE "\n/\\*\\* @import [^\n]*" "" text "${text}")
  set(script "${script}\nmodules[\"${path}\"] = (() => {\n${text}return { ${names} };\n})();\n" PARENT_SCOPE)
endfunction()

file(READ ${PAGE}/index.html page)
while(page MATCHES "<link rel=\"stylesheet\" href=\"([^\"]+)\">")
  file(READ ${PAGE}/${CMAKE_MATCH_1} style)
  string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${style}</style>" page "${page}")
endwhile()

string(REGEX MATCH "<script type=\"module\" src=\"([^\"]+)\">" tag "${page}")
set(script "\"use strict\";\nconst modules = {};\n")
link_module(${CMAKE_MATCH_1})
string(REPLACE "${tag}" "<script>\n${script}" page "${page}")

string(HEX "${page}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "const unsigned char html_page[] = {${bytes}0};\n")
