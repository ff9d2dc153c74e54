perfconv_layer(base z zstd Threads::Threads m)
