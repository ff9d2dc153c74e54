# A static libdw brings along its reader of compressed kernels.
perfconv_layer(binary base dw elf lzma $<$<BOOL:${PERFCONV_STATIC}>:bz2> iberty ${CMAKE_DL_LIBS})
