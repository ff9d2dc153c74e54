perfconv_layer(views profile)
