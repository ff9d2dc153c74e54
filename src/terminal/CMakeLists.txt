perfconv_layer(terminal converters ncursesw tinfo)
