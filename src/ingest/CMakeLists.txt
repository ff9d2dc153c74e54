perfconv_layer(ingest base proto)
