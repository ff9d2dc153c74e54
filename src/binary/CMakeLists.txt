perfconv_layer(binary base dw elf lzma iberty ${CMAKE_DL_LIBS})
