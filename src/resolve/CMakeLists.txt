perfconv_layer(resolve profile)
