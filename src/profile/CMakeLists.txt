perfconv_layer(profile io findings)
