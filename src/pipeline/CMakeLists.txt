perfconv_layer(pipeline converters)
