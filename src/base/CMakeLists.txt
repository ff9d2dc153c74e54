perfconv_layer(base utf8proc Threads::Threads m)
