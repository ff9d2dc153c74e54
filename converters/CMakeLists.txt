perfconv_layer(converters profile proto)
