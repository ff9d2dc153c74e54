perfconv_layer(record io findings arch)
