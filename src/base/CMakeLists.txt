perfconv_layer(base z deflate utf8proc zstd Threads::Threads m)
