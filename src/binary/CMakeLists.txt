# A static libdw brings along its reader of compressed kernels, which needs zlib and bzip2 after it.
perfconv_layer(binary io findings dw elf lzma $<$<BOOL:${PERFCONV_STATIC}>:bz2> z iberty ${CMAKE_DL_LIBS})
