perfconv_layer(record base)
