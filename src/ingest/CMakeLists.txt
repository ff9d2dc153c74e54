perfconv_layer(ingest base)
