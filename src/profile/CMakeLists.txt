perfconv_layer(profile base)
