perfconv_layer(compare views)
