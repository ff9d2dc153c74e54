perfconv_layer(io base z deflate zstd)
