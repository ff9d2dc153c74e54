# A static libdw brings along its reader of compressed kernels.
perfconv_layer(binary io findings dw elf lzma $<$<BOOL:${PERFCONV_STATIC}>:bz2> iberty ${CMAKE_DL_LIBS})
