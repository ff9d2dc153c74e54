perfconv_layer(converters profile)
