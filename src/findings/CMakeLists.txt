perfconv_layer(findings base)
