perfconv_layer(resolve profile ingest binary capstone)
