perfconv_layer(resolve profile ingest arch binary)
